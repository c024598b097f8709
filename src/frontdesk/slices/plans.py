"""A checked call of a function or a dataset, and how to tell what it found."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from frontdesk.slices.access import Access
from frontdesk.slices.arguments import Signature, load_object, without_nulls
from frontdesk.slices.catalog import Entry
from frontdesk.slices.contract import Passages, Result, Slice, SliceContext
from frontdesk.slices.links import fill_link, placeholders
from frontdesk.slices.tables import Table
from frontdesk.slices.wording import arguments_in_words


class Found(NamedTuple):
    result: Result
    href: str | None
    in_words: str
    drew_on: Collection[str]


@dataclass(frozen=True, slots=True)
class Plan:
    id: str
    label: str
    given: dict[str, Any]
    """The arguments that the caller gave, as JSON has them."""
    arguments: dict[str, Any]
    """Those, and the defaults of the rest."""
    call: Callable[[], Any]
    """Blocks, unless `is_async`."""
    found: Callable[[Any], Found] = lambda found: found
    """Takes what `call` gave."""
    is_async: bool = False


def plan_read(entry: Entry, access: Access, arguments: str) -> Plan:
    if entry.signature:
        return _plan_function(entry.slice, entry.signature, access.context, arguments)
    return _plan_query(entry.slice, access, arguments)


def _plan_function(slice: Slice, signature: Signature, context: SliceContext, text: str) -> Plan:
    typed = signature.parse(text)
    arguments = to_jsonable_python(typed, fallback=str)
    named = load_object(text)
    given = {name: value for name, value in arguments.items() if name in named}
    leading = [context] if signature.takes_context else []

    def found(result: Any) -> Found:
        if not (result is None or isinstance(result, str | Table | Passages)):
            raise TypeError(f"A slice returns a str, a Table or None, not {type(result).__name__}")
        href = fill_link(slice.href, arguments)
        drew_on = {slice.id}
        if isinstance(result, Table):
            href = result.href or href
            drew_on |= result.drew_on
        if isinstance(result, Passages):
            best = next((each.href for each in result.passages), None)
            return Found(result, best or href, f"“{result.query}”", drew_on)
        return Found(result, href, arguments_in_words(arguments), drew_on)

    call = partial(slice.read, *leading, **typed)
    is_async = inspect.iscoroutinefunction(slice.read)
    return Plan(slice.id, slice.label, given, arguments, call, found, is_async)


def _plan_query(slice: Slice, access: Access, text: str) -> Plan:
    query = without_nulls(load_object(text))

    def call() -> Found:
        table = access.view.run(slice.id, query)
        bounds = access.view.bounds(slice.id, query) if placeholders(slice.href) else {}
        href = fill_link(slice.href, to_jsonable_python(bounds, fallback=str))
        return Found(table, href, access.view.in_words(slice.id, query), table.drew_on | {slice.id})

    return Plan(slice.id, slice.label, query, query, call)
