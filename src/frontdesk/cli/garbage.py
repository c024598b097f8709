"""The garbage collector's settings, for processes that are Frontdesk's own."""

import gc


def collect_seldom() -> None:
    # Frontdesk makes few cycles, and the default has imports and busy servers collect constantly.
    # A collection stops every stream, so the middle generation is kept small and the full one rare.
    gc.set_threshold(20_000, 1, 40)


def pause() -> None:
    """Until `resume`. Imports make next to no garbage."""
    gc.disable()


def resume() -> None:
    gc.freeze()  # A full collection need not walk the code that is loaded.
    gc.enable()
