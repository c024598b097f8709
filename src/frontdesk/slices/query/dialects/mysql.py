"""MySQL and MariaDB. The session is in UTC, and all text gets a binary collation."""

from collections.abc import Sequence
from datetime import UTC, tzinfo
from functools import cache
from typing import Any, ClassVar

from sqlalchemy.dialects.mysql.base import MySQLDialect

from frontdesk.slices.query.calendar import offset_changes
from frontdesk.slices.query.dialects.fragments import Sql, fill, listed
from frontdesk.slices.query.dialects.spelling import KEY_BYTES, TEMPLATES, Spell, Spelling
from frontdesk.slices.query.nodes import Call, Direction, Node
from frontdesk.slices.query.relations import Column, Type

_TYPES: dict[Type, str] = {"date": "DATE", "datetime": "DATETIME(6)", "wall": "DATETIME(6)"}
_NULLS: dict[Type, str] = {"integer": "SIGNED", "boolean": "SIGNED", "decimal": "DECIMAL(1)"}
_NULLS |= {"float": "DOUBLE", "interval": "DOUBLE", **_TYPES}
_MAKE_TEXT = ("to_text", "fixed_text", "decimal_text", "wall_text", "json_member")
_PARTS = ("year", "quarter", "month", "day", "hour", "minute", "second")
_WIDE = "DECIMAL(65, 30)"
_EPOCH = "CAST('1970-01-01' AS DATETIME(6))"
_YEAR_START = "makedate(year({0}), 1)"
_AS_DECIMAL = f"CAST({{0}} AS {_WIDE})"
# As the others do, so that 2.6749999999999994 is 2.675.
_KEEP_15_DIGITS = f"round({_AS_DECIMAL}, 14 - COALESCE(floor(log10(NULLIF(abs({{0}}), 0))), 0))"
_DAY = "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])($|[ T])"
_SECONDS_BEFORE_1970 = 62_167_219_200


class MySqlSpelling(Spelling):
    dialect = MySQLDialect(paramstyle="pyformat")
    fence = "LIMIT 18446744073709551615"
    collation: ClassVar[str] = "utf8mb4_0900_bin"
    templates: ClassVar = TEMPLATES | {
        **{part: f"{part}({{0}})" for part in _PARTS},
        "week": "week({0}, 3)",
        "dow": "(dayofweek({0}) - 1)",
        "isodow": "(weekday({0}) + 1)",
        "doy": "dayofyear({0})",
        "isoyear": "(yearweek({0}, 3) DIV 100)",
        "start_of_year": _YEAR_START,
        "start_of_quarter": f"({_YEAR_START} + INTERVAL (quarter({{0}}) - 1) QUARTER)",
        "start_of_month": "({0} - INTERVAL (day({0}) - 1) DAY)",
        "start_of_week": "({0} - INTERVAL weekday({0}) DAY)",
        "start_of_hour": "CAST(date_format({0}, '%Y-%m-%d %H:00:00') AS DATETIME(6))",
        "start_of_minute": "CAST(date_format({0}, '%Y-%m-%d %H:%i:00') AS DATETIME(6))",
        "same_as": "({0} <=> {1})",
        "greatest": "greatest({0})",
        "least": "least({0})",
        "to_float": "CAST({0} AS DOUBLE)",
        "to_decimal": _KEEP_15_DIGITS,
        "round": "round({0}, {1})",
        "round_whole": "round({0}, {1})",
        "truncate": "truncate({0}, 0)",
        "to_text": "CAST({0} AS CHAR)",
        "fixed_text": "CAST(round({0}, {1}) AS CHAR)",
        "decimal_text": f"trim(TRAILING '.' FROM trim(TRAILING '0' FROM {_AS_DECIMAL}))",
        "wall_text": "date_format({0}, '%Y-%m-%d %H:%i:%s')",
        "parse_number": f"CAST(CASE WHEN {{0}} REGEXP {{1}} THEN {{0}} END AS {_WIDE})",
        "parse_wall": "CAST(CASE WHEN {0} REGEXP {1} THEN {0} END AS DATETIME(6))",
        "like": "({0} LIKE {1} ESCAPE {2})",
        "ilike": "(lower({0}) LIKE lower({1}) ESCAPE {2})",
        "split_part": (
            "substring_index(substring_index(concat({0}, repeat({1}, {2})), {1}, {2}), {1}, -1)"
        ),
        "trim": "trim(BOTH {1} FROM {0})",
        "ltrim": "trim(LEADING {1} FROM {0})",
        "rtrim": "trim(TRAILING {1} FROM {0})",
        "json_has": "CASE WHEN json_valid({0}) THEN json_contains({0}, {1}) END",
        "to_date": "CAST({0} AS DATE)",
        "to_wall": "CAST({0} AS DATETIME(6))",
        "from_epoch": f"({_EPOCH} + INTERVAL round({{0}} * 1e6) MICROSECOND)",
        "epoch": f"(timestampdiff(MICROSECOND, {_EPOCH}, {{0}}) / 1e6)",
        "days_between": "datediff({0}, {1})",
        "seconds_between": "(timestampdiff(MICROSECOND, {1}, {0}) / 1e6)",
        "add_seconds": "({0} + INTERVAL round({1} * 1e6) MICROSECOND)",
        "add_days": "({0} + INTERVAL ({1}) DAY)",
        "add_months": "({0} + INTERVAL ({1}) MONTH)",
    }

    def _text(self, sql: Sql) -> Sql:
        return fill(f"(CONVERT({{0}} USING utf8mb4) COLLATE {self.collation})", sql)

    def column(self, raw: Sql, column: Column) -> Sql:
        if column.stored == "single":
            return fill("CAST(CAST({0} AS CHAR) AS DOUBLE)", raw)
        if column.stored == "binary":
            size = "concat('(', length({0}), ' bytes)')"
            raw = fill(f"IF(length({{0}}) <= {KEY_BYTES}, lower(hex({{0}})), {size})", raw)
        if column.is_loose:
            return fill("CASE WHEN year({0}) > 0 THEN {0} END", raw)
        if column.type in ("text", "time"):
            return self._text(raw)
        return fill("({0} + 0)", raw) if column.stored else raw

    def value(self, value: Any, type: Type) -> Sql:
        sql = super().value(value, type)
        if type in ("text", "time", "null"):
            return self._text(sql)
        target = (_NULLS if value is None else _TYPES).get(type)
        return fill(f"CAST({{0}} AS {target})", sql) if target else sql

    def call(self, node: Call, spell: Spell) -> Sql:
        sql = super().call(node, spell)
        return self._text(sql) if node.op in _MAKE_TEXT else sql

    def order_term(self, sql: Sql, type: Type, direction: Direction) -> Sql:
        way = "DESC" if direction.descending else "ASC"
        if direction.descending != direction.nulls_first:  # To MySQL, null is least.
            return fill(f"{{0}} {way}", sql)
        return fill(f"{{0}} IS NULL {way}, {{0}} {way}", sql)

    def matching(self, key: Sql, key_column: Column, other: Sql, other_column: Column) -> Sql:
        name = key_column.collation
        if name in (None, other_column.collation):
            return super().matching(key, key_column, other, other_column)
        character_set = str(name).partition("_")[0]
        return fill(f"{{0}} = CONVERT({{1}} USING {character_set}) COLLATE {name}", key, other)

    def equals_any(self, raw: Sql, column: Column, texts: Sequence[str]) -> tuple[Sql, bool] | None:
        # Other text may not fit the column's character set, which is an error.
        if column.stored or not all(text.isascii() for text in texts):
            return None
        return fill("({0} IN ({1}))", raw, listed(map(self.bind, texts))), False

    def _widened(self, node: Call, spell: Spell) -> Sql:
        left, right = map(spell, node.args)
        if node.type == "integer":  # An unsigned column cannot go below zero.
            left = fill("CAST({0} AS DECIMAL(65))", left)
        return fill(self.templates[node.op], left, right)

    op_add = op_subtract = op_multiply = _widened

    def op_divide(self, node: Call, spell: Spell) -> Sql:
        left, right = map(spell, node.args)
        if any(each.type == "decimal" for each in node.args):
            return fill(f"CAST({_AS_DECIMAL} / NULLIF({{1}}, 0) AS DOUBLE)", left, right)
        return fill("(CAST({0} AS DOUBLE) / NULLIF({1}, 0))", left, right)

    def op_concat(self, node: Call, spell: Spell) -> Sql:
        return fill("concat({0})", listed(map(spell, node.args)))

    def op_like(self, node: Call, spell: Spell) -> Sql:
        return fill(self.templates[node.op], *map(spell, node.args), self.bind("\\"))

    op_ilike = op_like

    def op_parse_wall(self, node: Call, spell: Spell) -> Sql:
        return fill(self.templates[node.op], spell(node.args[0]), self.bind(_DAY))

    def op_json_member(self, node: Call, spell: Spell) -> Sql:
        found = "json_unquote(NULLIF(CAST(json_extract({0}, {1}) AS CHAR), 'null'))"
        return self.at_path(f"CASE WHEN json_valid({{0}}) THEN {found} END", node, spell)

    def between_zones(self, node: Node, source: tzinfo, target: tzinfo, spell: Spell) -> Sql:
        sql = spell(node)
        if source == target:
            return sql
        if source is not UTC:
            sql = fill(f"({{0}} - INTERVAL {_offset(source, on_clock=True)} SECOND)", sql)
        if target is not UTC:
            sql = fill(f"({{0}} + INTERVAL {_offset(target, on_clock=False)} SECOND)", sql)
        return sql

    def joined(self, sql: Sql, separator: str, distinct: bool, place: Sql | None) -> Sql:
        template = f"group_concat({'DISTINCT ' * distinct}{{0}} ORDER BY {{2}} SEPARATOR {{1}})"
        return fill(template, sql, self.bind(separator), place or sql)


class MariaDbSpelling(MySqlSpelling):
    collation = "utf8mb4_nopad_bin"

    def no_order(self, op: str) -> Sql:
        needs_one = op in ("rank", "dense_rank", "percent_rank", "cume_dist", "lag", "lead")
        return ("NULL",) if needs_one else ()


@cache
def _offset(zone: tzinfo, on_clock: bool) -> str:
    """A template for a zone's offset at {0}. Few servers have loaded their own tables of zones."""
    first, changes = offset_changes(zone)
    if not changes:
        return f"({first})"
    offsets = [first, *(offset for _, offset in changes)]
    # Like PostgreSQL, take an hour that is missing or repeated as standard time.
    starts = [_SECONDS_BEFORE_1970 + at + offset * on_clock for at, offset in changes]
    place = f"1 + INTERVAL(to_seconds({{0}}), {', '.join(map(str, starts))})"
    return f"(0 + elt({place}, {', '.join(map(str, offsets))}))"
