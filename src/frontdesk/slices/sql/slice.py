"""A slice from one fixed SQL statement. The database enforces read-only and the deadline."""

import inspect
import os
import time
from collections.abc import Mapping
from typing import Any

from frontdesk.slices.contract import Role, Slice, SliceContext, define_slice
from frontdesk.slices.sql.databases import address_of, database_at
from frontdesk.slices.sql.sessions import COUNTED_ROWS
from frontdesk.slices.sql.statements import ACTOR_NAMES, actor_values, names_in, split, with_values
from frontdesk.slices.tables import ChartHint, Table
from frontdesk.slices.zones import zone


def sql_slice(
    id: str,
    *,
    database: str | os.PathLike[str],
    sql: str,
    description: str,
    parameters: Mapping[str, Any] | None = None,
    label: str | None = None,
    href: str | None = None,
    role: Role = None,
    chart: ChartHint | None = None,
    max_rows: int = 500,
    seconds: float = 10,
) -> Slice:
    """`database` is a SQLite file, or a postgresql:// or mysql:// URL.

    `parameters` maps each `:name` in `sql` to a type, or to (type, default). `:actor_id`,
    `:actor_team` and `:actor_scope` are bound from the user. The model gives values, never SQL.
    """
    parameters = parameters or {}
    kind, address = address_of(id, database)
    statement = split(sql, kind)
    _check_parameters(id, names_in(statement), set(parameters))

    def read(ctx: SliceContext, **arguments: Any) -> Table:
        bound = with_values(statement, arguments | actor_values(ctx.actor))
        deadline = time.monotonic() + seconds
        with database_at(kind, address).session(str(zone(ctx.time_zone)), deadline) as session:
            columns, rows, more = session.fetch_first(*session.spelled(bound), max_rows)
        total = len(rows) + more if more < COUNTED_ROWS else None
        return Table(
            rows, columns=columns, chart=chart, total=total, partial=more > 0, max_rows=max_rows
        )

    context = inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    named = [_parameter(name, hint) for name, hint in parameters.items()]
    read.__dict__["__signature__"] = inspect.Signature([context, *named])
    read.__name__ = id
    return define_slice(read, label=label, href=href, description=description, role=role)


def _check_parameters(id: str, in_statement: set[str], declared: set[str]) -> None:
    reserved = sorted(declared & {*ACTOR_NAMES, "ctx"})
    if reserved:
        raise ValueError(f"{id}: {reserved} cannot be given by the model")
    unmatched = sorted(in_statement.difference(ACTOR_NAMES) ^ declared)
    if unmatched:
        raise ValueError(f"{id}: {unmatched} must be both in the statement and in parameters")


def _parameter(name: str, hint: Any) -> inspect.Parameter:
    kind, default = hint if isinstance(hint, tuple) else (hint, inspect.Parameter.empty)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
