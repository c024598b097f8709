"""The tables of one conversation, by the names that a model knows them by: r1, r2 and so on."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from frontdesk.core.reads import COMPUTE, SliceRead
from frontdesk.core.redaction import map_texts
from frontdesk.slices.access import Access
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.plans import Found, Plan
from frontdesk.slices.tables import restored
lazy from frontdesk.slices.query.memory import compute, compute_in_words

_NAME = re.compile(r"\br[0-9]{1,9}\b", re.IGNORECASE)
_LISTED = 10
_LABEL = "Worked out"


class Results:
    """`named` is the highest number in use, for reads that are added only later."""

    def __init__(self, earlier: Iterable[SliceRead], named: int = 0) -> None:
        self._reads: dict[str, SliceRead] = {}
        self._numbers = {named}
        self._drawn_on: set[str] = set()
        self.add(*earlier)

    @property
    def named(self) -> int:
        return max(self._numbers)

    def reserve(self) -> str:
        """Names go by the order of the calls, whichever ends first."""
        number = self.named + 1
        self._numbers.add(number)
        return f"r{number}"

    def release(self, name: str) -> None:
        """Frees a reserved name, unless a table has it."""
        if name not in self._reads:
            self._numbers.discard(int(name[1:]))

    def add(self, *reads: SliceRead) -> None:
        for read in reads:
            self._drawn_on |= read.needs
            if read.result:
                self._reads[read.result] = read
                self._numbers.add(int(read.result[1:]))

    def lacking(self, arguments: dict[str, Any]) -> set[int]:
        """The numbers of the tables that `arguments` names, and that have not been added."""
        return {int(name[1:]) for name in _names_in(arguments) if name not in self._reads}

    def has(self, name: object, access: Access) -> bool:
        return _spelled(name) in self._readable(access)

    def get(self, name: object, access: Access) -> SliceRead:
        """A table whose role was lost looks like one that never was."""
        readable = self._readable(access)
        found = readable.get(_spelled(name))
        if found:
            return found
        newest = ", ".join(sorted(readable, key=lambda name: -int(name[1:]))[:_LISTED])
        choice = f"The newest are {newest}." if newest else "Read one first."
        raise BadArguments(f"from: there is no such table. {choice}")

    def plan(
        self, arguments: dict[str, Any], access: Access, seconds: float
    ) -> tuple[Plan, set[str]]:
        """A query over all rows of the tables that `arguments` names, and the grants it needs."""
        source = self.get(arguments["from"], access) if arguments.get("from") else None
        named = _names_in(arguments)
        reads = {name: read for name, read in self._readable(access).items() if name in named}
        needs = {grant for read in reads.values() for grant in read.needs}
        if not source:  # Its numbers may have been copied from any read.
            needs |= self._drawn_on & access.grants

        def call() -> Found:
            return _computed(reads, source, arguments, access, seconds)._replace(drew_on=needs)

        label = source.label if source else _LABEL
        return Plan(COMPUTE, label, arguments, arguments, call), needs

    def _readable(self, access: Access) -> dict[str, SliceRead]:
        return {
            name: read
            for name, read in self._reads.items()
            if read.table and read.needs <= access.grants
        }


def _spelled(name: object) -> str:
    return str(name).strip().lower()


def _names_in(arguments: dict[str, Any]) -> set[str]:
    """By value: in JSON, the n of a line break would hide a name that follows it."""
    texts: list[str] = []

    def keep(text: str) -> str:
        texts.append(text)
        return text

    map_texts(arguments, keep)
    return {name.lower() for text in texts for name in _NAME.findall(text)}


def _computed(
    reads: Mapping[str, SliceRead],
    source: SliceRead | None,
    arguments: dict[str, Any],
    access: Access,
    seconds: float,
) -> Found:
    tables = {
        name: restored(read.table, partial=read.partial, drew_on=read.needs)
        for name, read in reads.items()
        if read.table
    }
    table = compute(tables, arguments, access.context, seconds)
    words = compute_in_words(tables, arguments, access.context)
    if source and source.in_words:  # A total is of some period, which only its source names.
        words = f"{words} ({source.in_words})"
    return Found(table, source.href if source else None, words, table.drew_on)
