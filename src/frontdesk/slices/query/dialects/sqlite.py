"""SQLite. Times are ISO text, with an instant in UTC. A decimal is the float nearest to it."""

from datetime import UTC, tzinfo
from typing import Any, ClassVar

from sqlalchemy.dialects.sqlite.base import SQLiteDialect

from frontdesk.slices.query.conversions import places
from frontdesk.slices.query.dialects.fragments import Sql, fill
from frontdesk.slices.query.dialects.spelling import KEY_BYTES, TEMPLATES, Spell, Spelling
from frontdesk.slices.query.dialects.sqlite_clocks import moved_epoch, moved_text
from frontdesk.slices.query.dialects.sqlite_functions import FUNCTIONS, glob_of
from frontdesk.slices.query.nodes import Call, Node, Ref, Value, is_call, written_value
from frontdesk.slices.query.relations import Column
from frontdesk.slices.zones import zone

_PLACES = {"year": (1, 4), "month": (6, 2), "day": (9, 2)}
_PLACES |= {"hour": (12, 2), "minute": (15, 2), "second": (18, 2)}
_MONTH = "CAST(substr({0}, 6, 2) AS INTEGER)"
_WEEKDAY = "CAST(strftime('%w', {0}) AS INTEGER)"
_MOST_NATIVE_PLACES = 8
_BINARY = (
    "CASE WHEN typeof({0}) <> 'blob' THEN CAST({0} AS TEXT)"
    f" WHEN length({{0}}) <= {KEY_BYTES} THEN lower(hex({{0}}))"
    " ELSE '(' || length({0}) || ' bytes)' END"
)
_JSON_MEMBER = (
    "CASE WHEN json_valid({0}) THEN CASE json_type({0}, {1}) WHEN 'true' THEN 'true'"
    " WHEN 'false' THEN 'false' ELSE CAST(json_extract({0}, {1}) AS TEXT) END END"
)


class SqliteSpelling(Spelling):
    dialect = SQLiteDialect(paramstyle="named")
    fence = "LIMIT -1 OFFSET 0"
    templates: ClassVar = TEMPLATES | {
        **{
            part: f"CAST(substr({{0}}, {start}, {length}) AS INTEGER)"
            for part, (start, length) in _PLACES.items()
        },
        **{
            name: f"fd_{name}({', '.join(f'{{{index}}}' for index in range(count))})"
            for name, (count, _) in FUNCTIONS.items()
        },
        # Bytes, since the driver fails a function's call on text that is not UTF-8.
        "lower": "fd_lower(CAST({0} AS BLOB))",
        "upper": "fd_upper(CAST({0} AS BLOB))",
        "quarter": f"(({_MONTH} + 2) / 3)",
        "dow": _WEEKDAY,
        "isodow": f"(({_WEEKDAY} + 6) % 7 + 1)",
        "doy": "CAST(strftime('%j', {0}) AS INTEGER)",
        "start_of_year": "(substr({0}, 1, 4) || '-01-01')",
        "start_of_quarter": f"date({{0}}, 'start of month', - (({_MONTH} - 1) % 3) || ' months')",
        "start_of_month": "(substr({0}, 1, 7) || '-01')",
        "start_of_week": "date({0}, '-6 days', 'weekday 1')",
        "start_of_hour": "(substr({0}, 1, 13) || ':00:00')",
        "start_of_minute": "(substr({0}, 1, 16) || ':00')",
        "seldom": "likelihood({0}, 0.001)",
        "same_as": "({0} IS {1})",
        "greatest": "max({0})",
        "least": "min({0})",
        "sign": "sign({0})",
        "to_float": "CAST({0} AS REAL)",
        "round_whole": "fd_round({0}, {1})",
        "truncate": "CAST({0} AS INTEGER)",
        "to_text": "CAST({0} AS TEXT)",
        "wall_text": "substr({0}, 1, 19)",
        "length": "length({0})",
        "trim": "trim({0}, {1})",
        "ltrim": "ltrim({0}, {1})",
        "rtrim": "rtrim({0}, {1})",
        "json_has": (
            "CASE WHEN json_valid({0}) THEN"
            " EXISTS (SELECT 1 FROM json_each({0}) WHERE value = json_extract({1}, '$')) END"
        ),
        "to_date": "substr({0}, 1, 10)",
        "to_wall": "({0} || ' 00:00:00')",
        "days_between": "CAST(julianday({0}) - julianday({1}) AS INTEGER)",
    }

    def column(self, raw: Sql, column: Column) -> Sql:
        if column.stored == "stamp" and column.type == "wall":
            stored_in = zone(column.zone) if column.zone else self.zone
            return self._or_stray(self._from_stamp(raw, stored_in, stored_in), raw, column)
        if column.stored == "stamp":
            day = fill("CASE WHEN {0} GLOB '????-??-??*' THEN substr({0}, 1, 10) END", raw)
            return self._or_stray(day, raw, column)
        if column.is_loose:  # Every number is less than any text.
            return self._or_stray(fill("CASE WHEN {0} < '' THEN {0} END", raw), raw, column)
        if column.stored == "binary":
            return fill(_BINARY, raw)
        if column.stored:
            raw = fill("CAST({0} AS TEXT)", raw)
        return fill("({0} COLLATE BINARY)", raw) if column.type == "text" else raw

    def _or_stray(self, plain: Sql, raw: Sql, column: Column) -> Sql:
        """Where a value has no plain form, `stray` is told of it, and gives null."""
        template = "COALESCE({0}, CASE WHEN {1} <> '' THEN stray({2}, {1}) END)"
        return fill(template, plain, raw, self.bind(column.name))

    def is_costly(self, sql: Sql) -> bool:
        return any(isinstance(part, str) and "fd_" in part for part in sql)

    def _from_stamp(self, raw: Sql, source: tzinfo, target: tzinfo, as_day: bool = False) -> Sql:
        """A stamp is a time in any ISO form. Only an unusual one is left to Python."""
        quick = fill(moved_text(source, target, as_day), raw)
        return fill("COALESCE({0}, {1})", quick, self._in_python(raw, source, target))

    def _in_python(self, sql: Sql, source: tzinfo, target: tzinfo) -> Sql:
        return fill(self.templates["moved"], sql, self.bind(str(source)), self.bind(str(target)))

    def between_zones(
        self, node: Node, source: tzinfo, target: tzinfo, spell: Spell, as_day: bool = False
    ) -> Sql:
        """With `as_day`, only the date need be right."""
        stored = self.stored(node, spell, "stamp")
        if stored and isinstance(node, Ref) and node.type == "wall":
            moment = self._from_stamp(stored, source, target, as_day)
            return self._or_stray(moment, stored, node.column)
        if source == target:
            return spell(node)
        if isinstance(node, Ref):
            return self._from_stamp(spell(node), source, target, as_day)
        slow = self._in_python(spell(node), source, target)
        if not is_call(node, "from_epoch"):
            return slow
        return fill(moved_epoch(target, as_day), spell(node.args[0]), slow)

    def op_from_epoch(self, node: Call, spell: Spell) -> Sql:
        return fill(moved_epoch(UTC), spell(node.args[0]), self.by_template(node, spell))

    def op_to_date(self, node: Call, spell: Spell) -> Sql:
        (shown,) = node.args
        if is_call(shown, "wall") and not isinstance(shown.args[0], Value):
            moment = self.between_zones(*self.moved_by(shown), self.zone, spell, as_day=True)
            return fill(self.templates[node.op], moment)
        return self.by_template(node, spell)

    def op_json_member(self, node: Call, spell: Spell) -> Sql:
        return self.at_path(_JSON_MEMBER, node, spell)

    def op_parse_wall(self, node: Call, spell: Spell) -> Sql:
        name = self.bind(str(self.zone))
        return fill("fd_parse_wall({0}, {1})", spell(node.args[0]), name)

    def _exactly(self, node: Call, spell: Spell) -> Sql:
        """Rounded to its places, a result is again the float nearest to the exact one."""
        args = list(map(spell, node.args))
        if node.type != "decimal":
            return fill(TEMPLATES[node.op], *args)
        if node.scale is None or node.scale > _MOST_NATIVE_PLACES:
            return fill(self.templates[node.op], *args)
        unit = f"1e{node.scale}"
        return fill(f"(round({TEMPLATES[node.op]} * {unit}) / {unit})", *args)

    op_add = op_subtract = op_multiply = _exactly

    def op_divide(self, node: Call, spell: Spell) -> Sql:
        args = list(map(spell, node.args))
        if all(each.type != "decimal" for each in node.args):
            return fill("(CAST({0} AS REAL) / {1})", *args)
        return fill(self.templates["divide"], *args)

    def op_modulo(self, node: Call, spell: Spell) -> Sql:
        template = "({0} % {1})" if node.type == "integer" else self.templates["modulo"]
        return fill(template, *map(spell, node.args))

    def op_like(self, node: Call, spell: Spell) -> Sql:
        """SQLite's own LIKE ignores case, and only that of ASCII."""
        text, pattern = node.args
        written = written_value(pattern)
        if node.op == "like":
            glob = self.bind(glob_of(written)) if written else fill("fd_glob({0})", spell(pattern))
            return fill("({0} GLOB {1})", spell(text), glob)
        if written and written.isascii():
            return fill("({0} LIKE {1} ESCAPE '\\')", spell(text), spell(pattern))
        lowered = (fill(self.templates["lower"], spell(each)) for each in node.args)
        return fill("({0} LIKE {1} ESCAPE '\\')", *lowered)

    op_ilike = op_like

    def aggregate(
        self, op: str, operand: Node, sql: Sql, distinct: bool, detail: Any = None, over: Sql = ()
    ) -> Sql:
        op = f"fd_{op}" if op in ("var_samp", "var_pop") else op
        total = super().aggregate(op, operand, sql, distinct, detail, over)
        is_noisy = op == "sum" and distinct and operand.type == "decimal"
        return fill("fd_to_decimal({0})", total) if is_noisy else total

    def joined(self, sql: Sql, separator: str, distinct: bool, place: Sql | None) -> Sql:
        template = f"fd_string_agg({{0}}, {{1}}, {int(distinct)}, {{2}})"
        return fill(template, sql, self.bind(separator), place or ("0",))

    def summed_places(self, operand: Node) -> int | None:
        if operand.type != "decimal":
            return super().summed_places(operand)
        scale = places(operand)
        return 4 if scale is None else min(scale, _MOST_NATIVE_PLACES)
