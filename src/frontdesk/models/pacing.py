"""One clock on which all model streams are read.

Waking the event loop costs far more than parsing a token. So a socket that has just given text
is left unread until the next tick: its tokens gather in the kernel, and one wake-up then serves
several tokens of every stream. The more streams there are, the slower the clock ticks.
"""

import asyncio
from weakref import WeakKeyDictionary

TICK_SECONDS = 0.04
_LONGEST_TICK_SECONDS = 0.1
_SECONDS_FOR_EACH_STREAM = 0.002

_resting: WeakKeyDictionary[asyncio.AbstractEventLoop, set[asyncio.Transport]]
_resting = WeakKeyDictionary()


def rest(loop: asyncio.AbstractEventLoop, transport: asyncio.Transport) -> None:
    """Stop reading `transport` until the next tick."""
    waiting = _resting.get(loop)
    if waiting is None:
        waiting = set()
        _resting[loop] = waiting
        loop.call_later(TICK_SECONDS, _lengthen, loop)
    transport.pause_reading()
    waiting.add(transport)


def _lengthen(loop: asyncio.AbstractEventLoop) -> None:
    tick = min(_LONGEST_TICK_SECONDS, _SECONDS_FOR_EACH_STREAM * len(_resting[loop]))
    if tick > TICK_SECONDS:
        loop.call_later(tick - TICK_SECONDS, _tick, loop)
    else:
        _tick(loop)


def _tick(loop: asyncio.AbstractEventLoop) -> None:
    for transport in _resting.pop(loop):
        if not transport.is_closing():
            transport.resume_reading()
