"""One clock on which all model streams are read.

Waking the event loop costs far more than parsing a token. So a socket that has just given text
is left unread until the next tick: its tokens gather in the kernel, and one wake-up then serves
several tokens of every stream.
"""

import asyncio
from weakref import WeakKeyDictionary

TICK_SECONDS = 0.04

_resting: WeakKeyDictionary[asyncio.AbstractEventLoop, set[asyncio.Transport]]
_resting = WeakKeyDictionary()


def rest(loop: asyncio.AbstractEventLoop, transport: asyncio.Transport) -> None:
    """Stop reading `transport` until the next tick."""
    waiting = _resting.get(loop)
    if waiting is None:
        waiting = set()
        _resting[loop] = waiting
        loop.call_later(TICK_SECONDS, _tick, loop)
    transport.pause_reading()
    waiting.add(transport)


def _tick(loop: asyncio.AbstractEventLoop) -> None:
    for transport in _resting.pop(loop):
        if not transport.is_closing():
            transport.resume_reading()
