"""One SELECT's rows, and the SQL of formulas over them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import CompoundSelect, FromClause, Select, select

from frontdesk.slices.query.casts import cast
from frontdesk.slices.query.dialects.fragments import Expression, Rows, Sql, fill, listed
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.nodes import Call, Direction, Node, Ref, Value, Window, is_constant

Statement = Select[Any] | CompoundSelect[Any]
_AS_AGGREGATES = ("count", "sum", "plain_sum", "min", "max", "var_samp", "var_pop")


class Layer:
    """`known` has the formulas whose values the rows below already hold."""

    def __init__(self, spelling: Spelling, source: FromClause | None) -> None:
        self.spelling = spelling
        self.source = source
        self.known: dict[Node, Sql] = {}
        self.conditions: list[Sql] = []

    @staticmethod
    def over(spelling: Spelling, statement: Statement, nodes: Iterable[Node]) -> Layer:
        """Over a statement whose columns are these formulas."""
        name = spelling.new_name()
        layer = Layer(spelling, Rows(name, (statement,)))
        layer.known = {node: (f"{name}.c{index}",) for index, node in enumerate(nodes)}
        return layer

    def sql(self, node: Node) -> Sql:
        if isinstance(node, Value):
            return self.spelling.value(node.value, node.type)
        known = self.known.get(node) if self.known else None
        return known or self.spell(node)

    def spell(self, node: Node) -> Sql:
        if isinstance(node, Window):
            return self._window(node)
        if isinstance(node, Ref) and node.raw:  # The rows below hold only its plain form.
            return ()
        assert isinstance(node, Call)
        return self.spelling.call(node, self.sql)

    def select(self, columns: Sequence[Sql]) -> Select[Any]:
        """Call it last: spelling a formula may add a join."""
        numbered = enumerate(columns or [("1",)])
        statement = select(*(Expression(sql).label(f"c{index}") for index, sql in numbered))
        if self.source is not None:
            statement = statement.select_from(self.source)
        if self.conditions:
            statement = statement.where(Expression(listed(self.conditions, " AND ")))
        return statement

    def narrowed(self, nodes: Iterable[Node]) -> Layer:
        """A layer above, which knows only these."""
        kept = list(dict.fromkeys(nodes))
        columns = [self.sql(node) for node in kept]
        statement = self.select(columns)
        if any(map(self.spelling.is_costly, columns)):
            statement = statement.suffix_with(self.spelling.fence)
        return Layer.over(self.spelling, statement, kept)

    def order_terms(self, order: Iterable[tuple[Node, Direction]]) -> Sql:
        terms = []
        for node, way in order:
            for key in (cast(node, "decimal"), node) if way.as_number else (node,):
                terms.append(self.spelling.order_term(self.sql(key), key.type, way))
        return listed(terms)

    def with_windows(self, nodes: Sequence[Node]) -> Layer:
        """A layer that knows every window in the formulas. One within another takes two."""
        layer = self
        while any(map(layer._awaits_window, nodes)):
            layer = layer.narrowed(part for node in nodes for part in layer._ready_parts(node))
        return layer

    def _awaits_window(self, node: Node) -> bool:
        if not node.args or node in self.known:
            return isinstance(node, Window) and node not in self.known
        return isinstance(node, Window) or any(map(self._awaits_window, node.args))

    def _ready_parts(self, node: Node) -> Iterator[Node]:
        if node not in self.known and any(map(self._awaits_window, node.args)):
            for each in node.args:
                yield from self._ready_parts(each)
        elif not is_constant(node):
            yield node

    def _window(self, node: Window) -> Sql:
        clauses = []
        if node.partition:
            clauses.append(fill("PARTITION BY {0}", listed(map(self.sql, node.partition))))
        order = self.order_terms(node.order) or self.spelling.no_order(node.op)
        if order:
            clauses.append(fill("ORDER BY {0}", order))
        if node.frame:
            clauses.append((node.frame,))
        over = fill(" OVER ({0})", listed(clauses, " "))
        operands = [self.sql(each) for each in node.operands]
        if node.op in _AS_AGGREGATES:
            operand = node.operands[0]
            return self.spelling.aggregate(node.op, operand, operands[0], False, over=over)
        return fill(f"{node.op}({{0}}){{1}}", listed(operands), over)
