"""What the databases spell alike. One `Spelling` serves one statement."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from itertools import count
from typing import Any, ClassVar

from sqlalchemy import BindParameter, Dialect
from sqlalchemy.types import NullType

from frontdesk.slices.query.calendar import Span, moved
from frontdesk.slices.query.dialects.fragments import Sql, fill, listed
from frontdesk.slices.query.documents import path_of
from frontdesk.slices.query.nodes import Call, Direction, Node, Ref, Value, is_call
from frontdesk.slices.query.relations import Column, Stored, Type
from frontdesk.slices.sql.statements import Bound, Statement
from frontdesk.slices.zones import zone

Spell = Callable[[Node], Sql]

KEY_BYTES = 32
"""Binary data up to this long is shown in hex, since it may be a key such as a UUID."""

NUMBER = "^ *[-+]?([0-9]{1,30}([.][0-9]*)?|[.][0-9]+) *$"
"""The text that a cast reads as a number."""

_UNTYPED = NullType()
_SIGNS = {"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SIGNS |= {"add": "+", "subtract": "-", "multiply": "*"}
_SAME_NAME = ("abs", "sign", "sqrt", "ln", "log10", "exp", "floor", "ceil", "lower", "upper")

TEMPLATES = {
    **{op: f"({{0}} {sign} {{1}})" for op, sign in _SIGNS.items()},
    **{op: f"{op}({{0}})" for op in _SAME_NAME},
    "same": "{0}",
    "count_truth": "{0}",
    "not": "(NOT {0})",
    "is_null": "({0} IS NULL)",
    "not_null": "({0} IS NOT NULL)",
    "negate": "(- {0})",
    "nullif": "NULLIF({0}, {1})",
    "divide": "({0} / NULLIF({1}, 0))",
    "modulo": "mod({0}, NULLIF({1}, 0))",
    "power": "power({0}, {1})",
    "length": "char_length({0})",
    "replace": "replace({0}, {1}, {2})",
    "position": "instr({0}, {1})",
    "substr": "substr({0}, {1}, {2})",
    "substr_from": "substr({0}, {1})",
}


class Spelling:
    """A call is spelled by the method `op_<name>` if there is one, else by its template."""

    dialect: ClassVar[Dialect]
    templates: ClassVar[dict[str, str]]
    fence: ClassVar[str]
    """Ends a subquery so that no outer condition is tried on rows that it leaves out."""
    correlates: ClassVar[bool] = False
    """Whether EXISTS is planned as a join, and so is quick without an index."""
    has_percentile: ClassVar[bool] = False
    nulls_are_least: ClassVar[bool] = True
    """As its indexes have them."""

    def __init__(self, users_zone: tzinfo, fenced: bool = False) -> None:
        self.zone = users_zone
        self.fenced = fenced
        self._numbers = count()

    def new_name(self) -> str:
        return f"t{next(self._numbers)}"

    def bind(self, value: Any) -> Sql:
        return (BindParameter(f"v{next(self._numbers)}", value, type_=_UNTYPED),)

    def statement(self, statement: Statement) -> Sql:
        """A host's. It may end in a comment."""
        named = {each.name: self.bind(each.value) for each in statement if isinstance(each, Bound)}
        parts = (named[each.name][0] if isinstance(each, Bound) else each for each in statement)
        sql = (*parts, "\n")
        return fill(f"SELECT * FROM ({{0}}) AS scoped {self.fence}", sql) if self.fenced else sql

    def name(self, table: str, column: Column) -> Sql:
        mark = self.dialect.identifier_preparer.initial_quote
        return (f"{table}.{mark}{column.sql_name.replace(mark, mark * 2)}{mark}",)

    def column(self, raw: Sql, column: Column) -> Sql:
        """As the plain form of its type."""
        return raw

    def stored(self, node: Node, spell: Spell, *forms: Stored) -> Sql:
        """A column as it is held, if that is in one of these forms and the rows still have it."""
        if isinstance(node, Ref) and node.column.stored in forms:
            return spell(replace(node, raw=True))
        return ()

    def value(self, value: Any, type: Type) -> Sql:
        if isinstance(value, Span):
            return self.value(value.total_seconds(), "float")
        if type == "datetime" and value:
            value = moved(value, UTC, UTC)
        return self.bind(value)

    def fetched(self, value: Any, type: Type) -> Any:
        """The reverse of `value`, for a type that is held in a form of our own."""
        return value

    def call(self, node: Call, spell: Spell) -> Sql:
        method = getattr(self, f"op_{node.op}", None)
        sql: Sql = method(node, spell) if method else self.by_template(node, spell)
        return sql

    def by_template(self, node: Call, spell: Spell) -> Sql:
        return fill(self.templates[node.op], *map(spell, node.args))

    def op_and(self, node: Call, spell: Spell) -> Sql:
        return _balanced(list(map(spell, node.args)), " AND ")

    def op_or(self, node: Call, spell: Spell) -> Sql:
        return _balanced(list(map(spell, node.args)), " OR ")

    def op_in(self, node: Call, spell: Spell) -> Sql:
        return fill("({0} IN ({1}))", spell(node.args[0]), listed(map(spell, node.args[1:])))

    def op_coalesce(self, node: Call, spell: Spell) -> Sql:
        return fill("COALESCE({0})", listed(map(spell, node.args)))

    def op_concat(self, node: Call, spell: Spell) -> Sql:
        return fill("({0})", listed(map(spell, node.args), " || "))

    def op_case(self, node: Call, spell: Spell) -> Sql:
        args = list(map(spell, node.args))
        pairs = zip(args[::2], args[1::2], strict=False)
        parts = [fill("WHEN {0} THEN {1}", *pair) for pair in pairs]
        parts += [fill("ELSE {0}", args[-1])] if len(args) % 2 else []
        return fill("CASE {0} END", listed(parts, " "))

    def op_pick(self, node: Call, spell: Spell) -> Sql:
        """The first argument is the place, from 1, of one of the others."""
        choices = enumerate(node.args[1:], 1)
        parts = [fill(f"WHEN {place} THEN {{0}}", spell(each)) for place, each in choices]
        return fill("CASE {0} {1} END", spell(node.args[0]), listed(parts, " "))

    def op_greatest(self, node: Call, spell: Spell) -> Sql:
        """Nulls are skipped, so each stands in for the next."""
        args = list(map(spell, node.args))
        turns = (listed(args[index:] + args[:index]) for index in range(len(args)))
        options = listed(fill("COALESCE({0})", turn) for turn in turns)
        return fill(self.templates[node.op], options)

    op_least = op_greatest

    def op_parse_number(self, node: Call, spell: Spell) -> Sql:
        return fill(self.templates[node.op], spell(node.args[0]), self.bind(NUMBER))

    def at_path(self, template: str, member: Call, spell: Spell) -> Sql:
        """The template takes a document and a path. JSON's text may have escaped its keys."""
        paths = dict.fromkeys((path_of(member), path_of(member, ascii_only=True)))
        tries = [fill(template, spell(member.args[0]), self.bind(path)) for path in paths]
        return fill("COALESCE({0})", listed(tries)) if tries[1:] else tries[0]

    def op_instant(self, node: Call, spell: Spell) -> Sql:
        shown, source = self.zoned(node)
        if isinstance(shown, Value):
            return self.value(shown.value and moved(shown.value, source, UTC), "datetime")
        return self.between_zones(shown, source, UTC, spell)

    def op_wall(self, node: Call, spell: Spell) -> Sql:
        return self.between_zones(*self.moved_by(node), self.zone, spell)

    def moved_by(self, wall: Node) -> tuple[Node, tzinfo]:
        """What a call of `wall` moves to the user's clock, and from which zone."""
        (moment,) = wall.args
        return self.zoned(moment) if is_call(moment, "instant") else (moment, UTC)

    def zoned(self, instant: Node) -> tuple[Node, tzinfo]:
        shown, name = instant.args
        assert isinstance(name, Value)
        return shown, zone(name.value) if name.value else self.zone

    def between_zones(self, node: Node, source: tzinfo, target: tzinfo, spell: Spell) -> Sql:
        """Where an instant is held as its time in UTC."""
        raise NotImplementedError

    def ordered(self, sql: Sql, type: Type) -> Sql:
        """Text goes by code point."""
        return sql

    def order_term(self, sql: Sql, type: Type, direction: Direction) -> Sql:
        way = "DESC" if direction.descending else "ASC"
        nulls = "FIRST" if direction.nulls_first else "LAST"
        return fill(f"{{0}} {way} NULLS {nulls}", self.ordered(sql, type))

    def matching(self, key: Sql, key_column: Column, other: Sql, other_column: Column) -> Sql:
        """A link's two ends, compared as keys are with one another, so that one at most fits."""
        if key_column.type == "text" and other_column.type not in ("text", "null"):
            other = fill(self.templates["to_text"], other)  # As numbers, '1' would be '01'.
        return fill("{0} = {1}", key, other)  # SQLite takes the collation of the left.

    def groups_as_matched(self, key: Column, other: Column) -> bool:
        """Whether the values of `other` that match one key also fall into one group."""
        return key.type == other.type != "text"

    def is_costly(self, sql: Sql) -> bool:
        """Whether it must not be worked out again at each place where a later layer uses it."""
        return False

    def groups_raw(self, column: Column) -> bool:
        """Whether its values are equal as stored just when they are equal in their plain form."""
        return False

    def no_order(self, op: str) -> Sql:
        """What a window is ordered by when the formula gives nothing."""
        return ()

    def equals_any(self, raw: Sql, column: Column, texts: Sequence[str]) -> tuple[Sql, bool] | None:
        """A test that an index on the column can serve, and whether it is enough alone."""
        return None

    def aggregate(
        self, op: str, operand: Node, sql: Sql, distinct: bool, detail: Any = None, over: Sql = ()
    ) -> Sql:
        places = self.summed_places(operand) if op == "sum" and not distinct else None
        if places is not None:
            # Whole ten-thousandths add up exactly, and leave a rest only of finer values.
            units = f"round({{0}} * 1e{places})"
            rest = f"{{0}} - {units} / 1e{places}"
            return fill(f"(sum({units}){{1}} / 1e{places} + sum({rest}){{1}})", sql, over)
        if op in ("min", "max"):
            sql = self.ordered(sql, operand.type)
        function = "sum" if op == "plain_sum" else op
        return fill(f"{function}({'DISTINCT ' * distinct}{{0}}){{1}}", sql, over)

    def joined(self, sql: Sql, separator: str, distinct: bool, place: Sql | None) -> Sql:
        """string_agg, in the order of `place`, or else of the text."""
        raise NotImplementedError

    def summed_places(self, operand: Node) -> int | None:
        """For a sum of floats, which would otherwise gather noise."""
        return 4 if operand.type == "float" else None


def _balanced(parts: list[Sql], between: str) -> Sql:
    """SQLite takes a chain of at most 1,000."""
    while len(parts) > 100:
        groups = (parts[start : start + 100] for start in range(0, len(parts), 100))
        parts = [fill("({0})", listed(group, between)) for group in groups]
    return fill("({0})", listed(parts, between))
