"""`generate_series`: every day, month or number of a range, to which gaps can be joined."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from itertools import count, islice, takewhile
from typing import Any

from sqlglot import exp

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query.calendar import Clock, Span, add_months
from frontdesk.slices.query.checking import Checker
from frontdesk.slices.query.conversions import as_moment, coerce, day_of
from frontdesk.slices.query.nodes import Node, Value
from frontdesk.slices.query.parsing import CALL, parse_list
from frontdesk.slices.query.relations import Relation
from frontdesk.slices.query.request import Query
from frontdesk.slices.tables import Table

MOST_VALUES = 10_000
_EXAMPLE = "It is like generate_series('2026-01-01', '2026-06-01', interval '1 month') as month."


def series_table(
    queries: Sequence[Query], clock: Clock, constants: Mapping[str, Node], drew_on: Iterable[str]
) -> Table | None:
    first = parse_list(queries[0].select[0])[0]
    tree = first.tree.this if isinstance(first.tree, exp.Cast) else first.tree
    if not (isinstance(tree, exp.Anonymous) and tree.name == f"{CALL}generate_series"):
        return None
    is_alone = list(queries) == [Query(select=queries[0].select[:1])]
    if not is_alone or len(tree.expressions) not in (2, 3):
        raise BadArguments(f"generate_series stands alone in a query. {_EXAMPLE}")
    check = Checker(Relation("Without from, it", ()), clock, constants=constants)
    values = _values(*map(check, tree.expressions))
    if len(values) > MOST_VALUES:
        raise BadArguments(f"A series may have at most {MOST_VALUES} values.")
    columns = [first.alias or "value"]
    return Table(
        [[each] for each in values], columns=columns, max_rows=MOST_VALUES, drew_on=drew_on
    )


def _values(start: Node, end: Node, step: Node | None = None) -> list[Any]:
    if start.type == "integer":
        first, last = map(_written, (start, end))
        stride = _written(step) if step else 1
        if not all(type(each) is int for each in (last, stride)) or stride < 1:
            raise BadArguments(_EXAMPLE)
        return list(islice(range(first, last + 1, stride), MOST_VALUES + 1))
    first, last = (_written(day_of(as_moment(each))) for each in (start, end))
    span = _written(coerce(step, "interval")) if step else Span(days=1)
    if span.seconds or min(span) < 0 or not any(span):
        raise BadArguments(f"The step must be whole days or months, forward. {_EXAMPLE}")
    days = (_after(first, span.times(steps)) for steps in count())
    return list(islice(takewhile(lambda day: day and day <= last, days), MOST_VALUES + 1))


def _after(day: date, span: Span) -> date | None:
    try:
        return add_months(day, span.months) + timedelta(span.days)
    except ValueError, OverflowError:
        return None


def _written(node: Node) -> Any:
    if not isinstance(node, Value) or node.value is None:
        raise BadArguments(f"The ends and the step must be constants. {_EXAMPLE}")
    return node.value
