"""A query as a typed value, from the JSON that a model wrote."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits

_PARTS = ("select", "where", "having", "order", "limit", "offset", "distinct", "then")
_HINTS = {
    "group": "With an aggregate in select, rows are grouped by the other selects.",
    "order": "Use order.",
    "join": "Follow a link by its name, as in customer.name.",
}
_MOST_ROWS = 10**12


class Query(NamedTuple):
    select: tuple[str, ...] = ("*",)
    where: str | None = None
    having: str | None = None
    order: tuple[str, ...] = ()
    limit: int | None = None
    offset: int = 0
    distinct: bool = False


def read_queries(arguments: Mapping[str, Any]) -> list[Query]:
    """The query, and each of its `then`s."""
    queries: list[Query] = []
    given: Any = arguments
    while not queries or given:
        if len(queries) == limits.STEPS:
            raise BadArguments(f"A query may have at most {limits.STEPS - 1} thens.")
        given = _object(given)
        queries.append(_query(given))
        given = given.get("then")
    texts = (text or "" for q in queries for text in (*q.select, *q.order, q.where, q.having))
    if sum(map(len, texts)) > limits.QUERY_CHARS:
        raise BadArguments(f"A query may have at most {limits.QUERY_CHARS} characters.")
    return queries


def _object(given: Any) -> Mapping[str, Any]:
    if isinstance(given, str) and len(given) <= limits.QUERY_CHARS:
        try:  # Some models write a nested object as text.
            given = json.loads(given)
        except ValueError, RecursionError:
            given = None
    if not isinstance(given, Mapping):
        raise BadArguments('then must be a query, such as {"select": ["avg(total)"]}.')
    return given


def _query(given: Mapping[str, Any]) -> Query:
    for key, value in given.items():
        if key not in _PARTS and value is not None:
            hint = next((hint for start, hint in _HINTS.items() if key.startswith(start)), "")
            parts = ", ".join(_PARTS)
            raise BadArguments(f"A query has no {key[:40]}. Its parts are {parts}. {hint}".strip())
    distinct = given.get("distinct")
    if not isinstance(distinct, bool | None):
        raise BadArguments("distinct must be true or false.")
    return Query(
        select=_formulas(given, "select") or ("*",),
        where=_condition(given, "where"),
        having=_condition(given, "having"),
        order=_formulas(given, "order"),
        limit=_count(given, "limit"),
        offset=_count(given, "offset") or 0,
        distinct=bool(distinct),
    )


def _formulas(given: Mapping[str, Any], part: str) -> tuple[str, ...]:
    value = given.get(part)
    formulas = [value] if isinstance(value, str) else [] if value is None else value
    if isinstance(formulas, list | tuple) and len(formulas) > limits.COLUMNS:
        raise BadArguments(f"{part} may have at most {limits.COLUMNS} formulas.")
    if not isinstance(formulas, list | tuple) or not all(isinstance(f, str) for f in formulas):
        raise BadArguments(f"{part} must be a list of formulas, each as text.")
    return tuple(formula for formula in formulas if formula.strip())


def _condition(given: Mapping[str, Any], part: str) -> str | None:
    value = given.get(part)
    if not isinstance(value, str | None):
        raise BadArguments(f"{part} must be one formula, as text. Join conditions with and.")
    return value if value and value.strip() else None


def _count(given: Mapping[str, Any], part: str) -> int | None:
    value = given.get(part)
    if value is None:
        return None
    if type(value) not in (int, float) or not 0 <= value < 1e30 or value != int(value):
        raise BadArguments(f"{part} must be a whole number, 0 or more.")
    return min(int(value), _MOST_ROWS)
