"""What was learned from a database and is worth keeping for a while: columns, and unique keys."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import TLRUCache

from frontdesk.slices.datasets.sources import Source
from frontdesk.slices.sql.sessions import Database
from frontdesk.slices.sql.statements import Bound

_LEAST_SECONDS = 60
_SECONDS_KEPT_FOR_EACH_SPENT = 3_000

_lock = threading.Lock()
_kept: TLRUCache[Hashable, tuple[float, Any]] = TLRUCache(
    4096, lambda key, entry, now: now + entry[0]
)


def remembered[T](source: Source, what: Hashable, by_user: bool, learn: Callable[[], T]) -> T:
    """What depends on rows is kept for each scope apart. What cost more is kept longer."""
    pieces = (
        (each.name, repr(each.value) if by_user else None) if isinstance(each, Bound) else each
        for each in source.statement
    )
    key = (source.database, what, *pieces)
    with _lock:
        entry = _kept.get(key)
    if entry is None:
        start = time.monotonic()
        learned = learn()
        spent = time.monotonic() - start
        entry = (max(_LEAST_SECONDS, spent * _SECONDS_KEPT_FOR_EACH_SPENT), learned)
        with _lock:
            _kept[key] = entry
    found: T = entry[1]
    return found


def forget(database: Database) -> None:
    """After an error, since the tables may have changed."""
    with _lock:
        for key in [key for key in _kept if key[0] is database]:  # type: ignore[index]
            _kept.pop(key, None)
