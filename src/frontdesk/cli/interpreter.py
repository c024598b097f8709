"""Python's own settings, for processes that are Frontdesk's."""

import gc
import sys


def tune() -> None:
    # Frontdesk makes few cycles, and the default has imports and busy servers collect constantly.
    # A collection stops every stream, so the middle generation is kept small and the full one rare.
    gc.set_threshold(20_000, 1, 40)
    # Beside a busy thread, the event loop waits this long several times in each of its turns.
    sys.setswitchinterval(0.001)


def pause_collecting() -> None:
    """Imports make next to no garbage."""
    gc.disable()


def resume_collecting() -> None:
    gc.freeze()  # A full collection need not walk the code that is loaded.
    gc.enable()
