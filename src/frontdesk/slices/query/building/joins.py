"""A relation's rows, joined to only those links that the formulas turn out to need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from frontdesk.slices.query.aggregates import far_keys, near_keys
from frontdesk.slices.query.building.layers import Layer, Statement
from frontdesk.slices.query.building.shortcuts import is_whole_table
from frontdesk.slices.query.dialects.fragments import Expression, Rows, Sql, fill, listed
from frontdesk.slices.query.dialects.spelling import Spelling
from frontdesk.slices.query.names import relation_at
from frontdesk.slices.query.nodes import (
    Aggregate,
    Call,
    Node,
    Own,
    Ref,
    RowNumber,
    Value,
    conjuncts,
    contains,
    is_call,
    not_null,
    paths_in,
)
from frontdesk.slices.query.relations import (
    Column,
    Path,
    Relation,
    fans_out,
    shared_start,
    starts_with,
)


@dataclass(frozen=True, slots=True)
class Scope:
    """The rows at `start`, a path from `root`, that meet the conditions."""

    spelling: Spelling
    root: Relation
    rows_of: Callable[[Relation], Sql]
    group: Callable[[Scope, Sequence[Node], Sequence[Aggregate]], Statement]
    start: Path = ()
    conditions: Sequence[Node] = ()

    def moved(self, start: Path, conditions: Sequence[Node]) -> Scope:
        return Scope(self.spelling, self.root, self.rows_of, self.group, start, conditions)


class Joined(Layer):
    """Every join is a left join to a dataset's own statement, so no row is lost to a scope.

    `wanted` has formulas that will be asked for, so that their own aggregates can share a pass.
    `numbered` is a path whose rows get a `RowNumber`. `only` narrows the rows joined at a path.
    """

    def __init__(
        self,
        scope: Scope,
        *,
        wanted: Sequence[Node] = (),
        numbered: Path | None = None,
        only: dict[Path, list[Node]] | None = None,
        outer: Joined | None = None,
    ) -> None:
        super().__init__(scope.spelling, None)
        self._scope = scope
        self._wanted = [*scope.conditions, *wanted]
        self._numbered = numbered
        self._only = only or {}
        self._outer = outer
        self._names: dict[Path, str] = {}
        self.source = self._rows(scope.start)
        self.conditions = [self.sql(each) for each in scope.conditions]

    def spell(self, node: Node) -> Sql:
        if isinstance(node, Ref):
            raw = self._raw(node.path, node.column)
            return raw if node.raw else self.spelling.column(raw, node.column)
        if isinstance(node, RowNumber):
            return (f"{self._name(node.path)}.frontdesk_row",)
        if isinstance(node, Own):
            return self._own(node)
        if isinstance(node, Call) and node.op == "exists":
            return self._exists(node)
        if isinstance(node, Call) and node.op in ("eq", "in"):
            return self._equality(node)
        return super().spell(node)

    def _raw(self, path: Path, column: Column) -> Sql:
        return self.spelling.name(self._name(path), column)

    def _name(self, path: Path) -> str:
        if self._outer and not starts_with(path, self._scope.start):
            return self._outer._name(path)
        if path not in self._names:
            self._name(path[:-1])
            rows = self._rows(path)
            self._join(rows, [self._link(path), *map(self.sql, self._only.get(path, ()))])
        return self._names[path]

    def _rows(self, path: Path) -> Rows:
        sql = self._scope.rows_of(relation_at(self._scope.root, path))
        if path == self._numbered:
            template = "SELECT n.*, row_number() OVER () AS frontdesk_row FROM ({0}) AS n"
            sql = fill(template, sql)
        self._names[path] = self.spelling.new_name()
        return Rows(self._names[path], sql)

    def _join(self, rows: Rows, conditions: Sequence[Sql]) -> None:
        assert self.source is not None
        self.source = self.source.outerjoin(rows, Expression(listed(conditions, " AND ")))

    def _link(self, path: Path) -> Sql:
        near = near_keys(path)
        far = far_keys(path)
        pairs = zip(near, far, strict=True) if path[-1].many else zip(far, near, strict=True)
        return listed((self._matching(key, end, self.sql(end)) for key, end in pairs), " AND ")

    def _matching(self, key: Ref, other: Ref, other_sql: Sql) -> Sql:
        return self.spelling.matching(self.sql(key), key.column, other_sql, other.column)

    def _equality(self, node: Call) -> Sql:
        """Made plain, a column of text may no longer fit its index."""
        subject, *options = node.args
        texts = [each.value for each in options if isinstance(each, Value) and each.value]
        if not isinstance(subject, Ref) or subject.type != "text" or len(texts) < len(options):
            return super().spell(node)
        raw = self._raw(subject.path, subject.column)
        quick = self.spelling.equals_any(raw, subject.column, texts)
        if quick is None:
            return super().spell(node)
        sql, is_enough = quick
        return sql if is_enough else fill("({0} AND {1})", sql, super().spell(node))

    def _exists(self, node: Call) -> Sql:
        (count,) = node.args
        assert isinstance(count, Own)
        aggregate = count.aggregate
        if not self.spelling.correlates or len(count.entries) > 1 or contains(aggregate, Own):
            return fill("({0} > 0)", self.sql(count))
        (entry,) = count.entries
        conditions = conjuncts(aggregate.condition)
        if aggregate.operand != far_keys(entry)[0]:
            conditions += [not_null(aggregate.operand), not_null(far_keys(aggregate.grain)[0])]
        within = Joined(self._scope.moved(entry, conditions), outer=self)
        within.conditions.append(within._link(entry))
        return fill("EXISTS ({0})", (within.select([]),))

    def _own(self, node: Own) -> Sql:
        """Worked out for all rows in one pass, and joined. A subquery would run for each row."""
        found = (each for wanted in self._wanted for each in _totalled(wanted, self.spelling))
        alike = [each for each in found if (each.entries, each.outer) == (node.entries, node.outer)]
        together = list(dict.fromkeys([node, *alike]))
        aggregates = [each.aggregate for each in together]
        scope, near, keys = self._pass_for(node)
        statement = scope.group(scope, keys, aggregates)
        totals = Layer.over(self.spelling, statement, [*keys, *aggregates])
        matches = [self._matching(a, b, totals.sql(b)) for a, b in zip(near, keys, strict=False)]
        same_as = self.spelling.templates["same_as"]
        matches += [fill(same_as, self.sql(key), totals.sql(key)) for key in keys[len(near) :]]
        assert isinstance(totals.source, Rows)
        self._join(totals.source, matches)
        for each in together:
            template = "COALESCE({0}, 0)" if each.aggregate.op == "count" else "{0}"
            self.known[each] = fill(template, totals.sql(each.aggregate))
        return self.known[node]

    def _pass_for(self, node: Own) -> tuple[Scope, list[Ref], list[Ref]]:
        """The rows to group, our columns that equal the first keys, and the keys.

        A further key is a field of ours, and matches even where it is null.
        """
        anchors = [entry[:-1] for entry in node.entries]
        near = list(dict.fromkeys(key for entry in node.entries for key in near_keys(entry)))
        start = shared_start([*anchors, *(ref.path for ref in node.outer)])
        conditions = [each for each in self._scope.conditions if _is_about(each, start)]
        scope = self._scope.moved(start, conditions)
        if len(node.entries) > 1:
            return scope, [], list(dict.fromkeys([*near, *node.outer]))
        if anchors != [start] or any(fans_out(ref.path[len(start) :]) for ref in node.outer):
            return scope, near, list(dict.fromkeys([*near, *node.outer]))
        (entry,) = node.entries
        is_narrowed = conditions or not is_whole_table(relation_at(scope.root, start))
        groups_alike = all(
            map(self.spelling.groups_as_matched, entry[-1].near, entry[-1].far, strict=True)
        )
        if node.outer or is_narrowed or not groups_alike:
            return scope, near, near  # The anchor determines its other fields.
        return scope.moved(entry, ()), near, far_keys(entry)


def _totalled(node: Node, spelling: Spelling) -> Iterator[Own]:
    if isinstance(node, Own):
        yield node
    elif not (spelling.correlates and is_call(node, "exists")):
        for each in node.args:
            yield from _totalled(each, spelling)


def _is_about(condition: Node, start: Path) -> bool:
    """Whether the row at `start` alone decides it."""
    return not contains(condition, Own) and all(
        starts_with(path, start) and not fans_out(path[len(start) :])
        for path in paths_in(condition)
    )
