"""From an answer and its reads to the sources and figures of `Done`."""

from collections.abc import Mapping, Sequence

from frontdesk.core.events import Done
from frontdesk.core.reads import SliceRead
from frontdesk.core.sources import Source


def check(
    answer: str,
    question: str,
    reads: Sequence[SliceRead],
    earlier: Mapping[str, Sequence[SliceRead]] | None = None,
) -> Done:
    """`reads` are this turn's. `earlier` has the recalled turns' by run id, oldest first."""
    sources = {
        (read.id, read.href): Source(
            id=read.id, label=read.label, href=read.href, partial=read.partial
        )
        for read in reads
    }
    return Done(sources=list(sources.values()))
