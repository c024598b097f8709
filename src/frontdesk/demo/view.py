"""What a page is asked to show: for whom, and of which period, stores and products."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Engine, Select, Subquery
from starlette.datastructures import QueryParams

from frontdesk import SliceContext
from frontdesk.demo.records import products

PERIODS = ("7", "30", "90")
LISTS = ("store", "product", "category")


class Period(NamedTuple):
    """Both days are included. None is an open end."""

    first: date | None = None
    last: date | None = None

    @classmethod
    def between(cls, first: object, last: object) -> Period:
        """What is no date is an open end."""
        return cls(_day(first), _day(last))

    @classmethod
    def asked_for(cls, query: QueryParams, today: date, unit: str) -> Period:
        """By default, the last month or the last 30 days that have ended."""
        given = cls.between(query.get("from"), query.get("to"))
        if any(given) or query.get("days") == "all":
            return given
        if unit == "month":
            last = today.replace(day=1) - timedelta(1)
            return cls(last.replace(day=1), last)
        days = query["days"] if query.get("days") in PERIODS else "30"
        return cls(today - timedelta(int(days)), today - timedelta(1))

    def __str__(self) -> str:
        first, last = (day and f"{day:%B} {day.day}, {day.year}" for day in self)
        if first and last:
            return first if first == last else f"{first} to {last}"
        if first or last:
            return f"Since {first}" if first else f"Until {last}"
        return "All time"


class Rows(NamedTuple):
    columns: list[str]
    values: list[tuple[Any, ...]]

    def column(self, name: str) -> list[Any]:
        return [row[self.columns.index(name)] for row in self.values]


@dataclass(frozen=True)
class View:
    database: Engine
    context: SliceContext
    period: Period
    chosen: dict[str, list[str]]
    """For some of `LISTS`, the names that the page is narrowed to."""

    def narrowed(self, rows: Select[Any], day: str | None = None) -> Subquery:
        """`rows` under the page's filters, with their product's name and category."""
        if "product_id" in rows.selected_columns:
            rows = rows.join(products, products.c.id == rows.selected_columns.product_id)
            rows = rows.add_columns(products.c.name.label("product"), products.c.category)
        columns = rows.selected_columns
        conditions: list[ColumnElement[bool]] = [
            columns[name].in_(values) for name, values in self.chosen.items() if name in columns
        ]
        if day and self.period.first:
            conditions.append(columns[day] >= self.period.first)
        if day and self.period.last:
            conditions.append(columns[day] <= self.period.last)
        return rows.where(*conditions).subquery()

    def fetch(self, query: Select[Any]) -> Rows:
        with self.database.connect() as connection:
            result = connection.execute(query)
            return Rows(list(result.keys()), [tuple(row) for row in result])


def _day(text: object) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(text)[:10])
    return None
