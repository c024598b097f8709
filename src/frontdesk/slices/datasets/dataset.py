"""How a host declares a dataset. Nothing here touches the database."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args
from zoneinfo import available_timezones

from frontdesk.core.reads import ColumnType, Format
from frontdesk.slices.contract import Role, Slice, SliceContext
from frontdesk.slices.query.shape import QUERY_SCHEMA
from frontdesk.slices.sql.databases import Address, address_of
from frontdesk.slices.sql.statements import ACTOR_NAMES, names_in, split
from frontdesk.slices.tables import Table
lazy from frontdesk.slices.datasets.view import Datasets

Rows = Callable[[SliceContext], Any]
"""Returns a SQLAlchemy select or a Django queryset."""
Names = str | Sequence[str]


@dataclass(frozen=True, slots=True)
class Field:
    """What the host says of a field or a measure. Without `role`, the dataset's is enough.

    `type` is for a column whose database does not tell it, such as dates kept as text in SQLite.
    `formula` makes it a measure.
    """

    description: str | None = None
    role: Role = field(default=None, hash=False, kw_only=True)
    format: Format | None = field(default=None, kw_only=True)
    type: ColumnType | None = field(default=None, kw_only=True)
    formula: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.format not in (None, *get_args(Format)):
            raise ValueError("format must be money, percent or id")
        if self.type not in (None, *get_args(ColumnType)):
            raise ValueError(f"type must be one of {', '.join(get_args(ColumnType))}")


class Link(NamedTuple):
    """From `columns` to the one row of `target` that has the same values in `target_columns`."""

    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Dataset(Slice):
    address: Address | None = field(repr=False)
    """None for a Django queryset, which knows its own."""
    sql: str | Rows
    links: Mapping[str, Link]
    fields: Mapping[str, Field]
    """Measures too."""
    stored_zone: str | None
    max_rows: int
    seconds: float


def sql_dataset(
    id: str,
    *,
    database: str | os.PathLike[str] | Any = None,
    sql: str | Rows,
    description: str,
    links: Mapping[str, tuple[Names, Names]] | None = None,
    measures: Mapping[str, str | Field] | None = None,
    fields: Mapping[str, str | Field] | None = None,
    label: str | None = None,
    href: str | None = None,
    role: Role = None,
    stored_zone: str | None = "UTC",
    max_rows: int = 10_000,
    seconds: float = 10,
) -> Dataset:
    """`sql` gives the rows and columns that exist for a user. The model only narrows and sums."""
    address = None if database is None else address_of(id, database)
    if not callable(sql):
        _check_statement(id, sql, address)
    if stored_zone not in (None, "UTC") and stored_zone not in available_timezones():
        raise ValueError(f"{id}: stored_zone must be a name such as Europe/Paris, or None")
    described = {name: _field(each) for name, each in (fields or {}).items()}
    described |= {name: _measure(id, name, each) for name, each in (measures or {}).items()}

    def read(ctx: SliceContext, **query: Any) -> Table:
        return Datasets({id: dataset}, ctx).run(id, query)

    dataset = Dataset(
        id,
        label or id.replace("_", " ").capitalize(),
        href,
        description,
        role,
        QUERY_SCHEMA,
        read,
        field_roles={name: each.role for name, each in described.items() if each.role is not None},
        address=address,
        sql=sql,
        links={name: _link(id, name, ends) for name, ends in (links or {}).items()},
        fields=described,
        stored_zone=stored_zone,
        max_rows=max_rows,
        seconds=seconds,
    )
    return dataset


def _check_statement(id: str, sql: str, address: Address | None) -> None:
    if not isinstance(sql, str):
        raise TypeError(f"{id}: sql must be text, or a function of ctx")
    if address is None:
        raise ValueError(f"{id}: a statement needs its database")
    unknown = sorted(names_in(split(sql, address[0])).difference(ACTOR_NAMES))
    if unknown:
        raise ValueError(f"{id}: a dataset binds only {', '.join(ACTOR_NAMES)}, not {unknown[0]}")


def _field(given: str | Field) -> Field:
    return Field(given) if isinstance(given, str) else given


def _measure(id: str, name: str, given: str | Field) -> Field:
    measure = Field(formula=given) if isinstance(given, str) else given
    if not measure.formula:
        raise ValueError(f"{id}: the measure {name} needs a formula")
    return measure


def _link(id: str, name: str, ends: tuple[Names, Names]) -> Link:
    problem = f'{id}: the link {name} must be like ("customer_id", "customers.id")'
    if isinstance(ends, str) or len(ends) != 2:
        raise ValueError(problem)
    columns, far = ((end,) if isinstance(end, str) else tuple(end) for end in ends)
    parts = [each.partition(".") for each in far]
    targets = {target for target, _, _ in parts}
    target_columns = tuple(column for _, _, column in parts)
    if len(targets) != 1 or len(columns) != len(far) or not all(target_columns):
        raise ValueError(problem)
    return Link(columns, targets.pop(), target_columns)
