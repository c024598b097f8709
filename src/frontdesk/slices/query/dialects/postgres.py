"""PostgreSQL. The session is in the user's zone, and an instant is a `timestamptz`."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from typing import Any, ClassVar
from uuid import UUID

from sqlalchemy.dialects.postgresql.base import PGDialect

from frontdesk.slices.query.dialects.fragments import Sql, fill, listed
from frontdesk.slices.query.dialects.spelling import KEY_BYTES, TEMPLATES, Spell, Spelling
from frontdesk.slices.query.nodes import Call, Node, Value, is_call
from frontdesk.slices.query.relations import Column, Type

_TYPES: dict[Type, str] = {"text": "text", "time": "text", "null": "text", "boolean": "boolean"}
_TYPES |= {"integer": "bigint", "decimal": "numeric", "float": "float8", "interval": "float8"}
_TYPES |= {"date": "date", "datetime": "timestamptz", "wall": "timestamp"}
_STORED = {
    # Widened directly, a real's 4.1 would be 4.099999904632568.
    "single": "CAST(CAST({0} AS text) AS float8)",
    "binary": (
        f"CASE WHEN octet_length({{0}}) <= {KEY_BYTES} THEN encode({{0}}, 'hex')"
        " ELSE '(' || octet_length({0}) || ' bytes)' END"
    ),
    "array": "CAST(to_jsonb({0}) AS text)",
    "interval": "CAST(EXTRACT(EPOCH FROM {0}) AS float8)",
}
_PARTS = ("year", "quarter", "month", "week", "day", "dow", "isodow", "doy", "isoyear")
_DAY = "([0-9]{3}[1-9]|[1-9][0-9]{3})-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+][0-9:]+)?)?"
_MOMENT = f"^{_DAY}{_TIME}$"


class PostgresSpelling(Spelling):
    dialect = PGDialect(paramstyle="pyformat")  # type: ignore[no-untyped-call]
    fence = "OFFSET 0"
    correlates = True
    has_percentile = True
    nulls_are_least = False
    templates: ClassVar = TEMPLATES | {
        **{part: f"CAST(date_part('{part}', {{0}}) AS integer)" for part in _PARTS},
        **{
            part: f"CAST(floor(date_part('{part}', {{0}})) AS integer)"
            for part in ("hour", "minute", "second")
        },
        **{
            f"start_of_{unit}": f"CAST(date_trunc('{unit}', CAST({{0}} AS timestamp)) AS date)"
            for unit in ("year", "quarter", "month", "week")
        },
        "start_of_hour": "date_trunc('hour', {0})",
        "start_of_minute": "date_trunc('minute', {0})",
        "same_as": "({0} IS NOT DISTINCT FROM {1})",
        "count_truth": "CAST({0} AS integer)",
        "to_float": "CAST({0} AS float8)",
        "to_decimal": "CAST({0} AS numeric)",
        "round": "round(CAST({0} AS numeric), {1})",
        "round_whole": "round(CAST({0} AS numeric), {1})",
        "truncate": "trunc({0})",
        "sign": "CAST(sign({0}) AS integer)",
        "to_text": "CAST({0} AS text)",
        "fixed_text": "CAST(round(CAST({0} AS numeric), {1}) AS text)",
        "decimal_text": "CAST(trim_scale(CAST({0} AS numeric)) AS text)",
        "wall_text": "to_char({0}, 'YYYY-MM-DD HH24:MI:SS')",
        "parse_number": "CAST(CASE WHEN {0} ~ {1} THEN {0} END AS numeric)",
        "parse_wall": "CAST(CAST(CASE WHEN {0} ~ {1} THEN {0} END AS timestamptz) AS timestamp)",
        "like": "({0} LIKE {1})",
        "ilike": "({0} ILIKE {1})",
        "position": "strpos({0}, {1})",
        "substr": "substr({0}, CAST({1} AS integer), CAST({2} AS integer))",
        "substr_from": "substr({0}, CAST({1} AS integer))",
        "split_part": "split_part({0}, {1}, {2})",
        "trim": "btrim({0}, {1})",
        "ltrim": "ltrim({0}, {1})",
        "rtrim": "rtrim({0}, {1})",
        "to_date": "CAST({0} AS date)",
        "to_wall": "CAST({0} AS timestamp)",
        "from_epoch": "to_timestamp({0})",
        "epoch": "date_part('epoch', {0})",
        "days_between": "({0} - {1})",
        "seconds_between": "date_part('epoch', {0} - {1})",
        "add_seconds": "({0} + {1} * interval '1 second')",
    }

    def column(self, raw: Sql, column: Column) -> Sql:
        if not column.stored:
            return raw
        return fill(_STORED.get(column.stored, f"CAST({{0}} AS {_TYPES[column.type]})"), raw)

    def value(self, value: Any, type: Type) -> Sql:
        if value is None or isinstance(value, str):
            return fill(f"CAST({{0}} AS {_TYPES[type]})", self.bind(value))
        return (
            self.bind(value.replace(tzinfo=value.tzinfo or UTC))
            if type == "datetime"
            else super().value(value, type)
        )

    def ordered(self, sql: Sql, type: Type) -> Sql:
        return fill('{0} COLLATE "C"', sql) if type == "text" else sql

    def equals_any(self, raw: Sql, column: Column, texts: Sequence[str]) -> tuple[Sql, bool] | None:
        if column.stored == "padded" and all(text == text.rstrip(" ") for text in texts):
            return fill("({0} IN ({1}))", raw, listed(map(self.bind, texts))), True
        if column.stored == "uuid":
            with suppress(ValueError):
                return fill("({0} IN ({1}))", raw, listed(self.bind(UUID(t)) for t in texts)), True
        return None

    def matching(self, key: Sql, key_column: Column, other: Sql, other_column: Column) -> Sql:
        kinds = {
            (each.type == "text", each.stored == "uuid") for each in (key_column, other_column)
        }
        is_padded_alone = other_column.stored == "padded" and key_column.stored != "padded"
        if len(kinds) > 1 or is_padded_alone:
            return fill("CAST({0} AS text) = CAST({1} AS text)", key, other)
        return fill("{0} = {1}", key, other)

    def groups_as_matched(self, key: Column, other: Column) -> bool:
        return (key.type, key.stored) == (other.type, other.stored)

    def groups_raw(self, column: Column) -> bool:
        return column.stored in ("padded", "uuid")

    def _ordering(self, node: Call, spell: Spell) -> Sql:
        sides = (self.ordered(spell(each), each.type) for each in node.args)
        return fill(self.templates[node.op], *sides)

    op_lt = op_le = op_gt = op_ge = _ordering

    def op_greatest(self, node: Call, spell: Spell) -> Sql:
        options = listed(self.ordered(spell(each), each.type) for each in node.args)
        return self._usual_collation(fill(f"{node.op}({{0}})", options), node.type)

    op_least = op_greatest

    def _usual_collation(self, sql: Sql, type: Type) -> Sql:
        """Under "C", a later lower() would leave accented letters alone."""
        return fill('({0} COLLATE "default")', sql) if type == "text" else sql

    def _widened(self, node: Call, spell: Spell) -> Sql:
        left, right = map(spell, node.args)
        if node.type == "integer":  # The product of two integers may not be one.
            left = fill("CAST({0} AS numeric)", left)
        return fill(self.templates[node.op], left, right)

    op_add = op_subtract = op_multiply = _widened

    def op_divide(self, node: Call, spell: Spell) -> Sql:
        left, right = map(spell, node.args)
        if any(each.type == "decimal" for each in node.args):
            return fill("CAST(CAST({0} AS numeric) / NULLIF({1}, 0) AS float8)", left, right)
        return fill("(CAST({0} AS float8) / NULLIF({1}, 0))", left, right)

    def op_parse_wall(self, node: Call, spell: Spell) -> Sql:
        return fill(self.templates[node.op], spell(node.args[0]), self.bind(_MOMENT))

    def _document(self, node: Node, spell: Spell) -> Sql:
        stored = self.stored(node, spell, "json", "array")
        if stored:
            return fill("to_jsonb({0})", stored)
        return fill("CAST({0} AS jsonb)", spell(node))

    def op_json_member(self, node: Call, spell: Spell) -> Sql:
        document, *steps = node.args
        path = [str(each.value) for each in steps if isinstance(each, Value)]
        return fill(
            "({0} #>> CAST({1} AS text[]))", self._document(document, spell), self.bind(path)
        )

    def op_json_has(self, node: Call, spell: Spell) -> Sql:
        array, item = node.args
        return fill("({0} @> CAST({1} AS jsonb))", self._document(array, spell), spell(item))

    def op_add_days(self, node: Call, spell: Spell) -> Sql:
        amount = "CAST({1} AS integer)" if node.type == "date" else "{1} * interval '1 day'"
        return fill(f"({{0}} + {amount})", *map(spell, node.args))

    def op_add_months(self, node: Call, spell: Spell) -> Sql:
        template = f"CAST({{0}} + {{1}} * interval '1 month' AS {_TYPES[node.type]})"
        return fill(template, *map(spell, node.args))

    def op_instant(self, node: Call, spell: Spell) -> Sql:
        shown, source = self.zoned(node)
        return fill("timezone({1}, {0})", spell(shown), self.value(str(source), "text"))

    def op_wall(self, node: Call, spell: Spell) -> Sql:
        (moment,) = node.args
        if is_call(moment, "instant"):
            shown, source = self.zoned(moment)
            if source == self.zone:
                return spell(shown)
        return fill("CAST({0} AS timestamp)", spell(moment))

    def aggregate(
        self, op: str, operand: Node, sql: Sql, distinct: bool, detail: Any = None, over: Sql = ()
    ) -> Sql:
        if op == "percentile":
            return fill("percentile_cont({1}) WITHIN GROUP (ORDER BY {0})", sql, self.bind(detail))
        total = super().aggregate(op, operand, sql, distinct, detail, over)
        return total if op == "count" else self._usual_collation(total, operand.type)

    def joined(self, sql: Sql, separator: str, distinct: bool, place: Sql | None) -> Sql:
        text = self.ordered(sql, "text")
        template = f"string_agg({'DISTINCT ' * distinct}{{0}}, {{1}} ORDER BY {{2}})"
        total = fill(template, text, self.value(separator, "text"), place or text)
        return self._usual_collation(total, "text")
