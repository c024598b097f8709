"""The gateway's faults in words for an app's customers, who can do nothing about OpenClaw."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from frontdesk.core.errors import Code, GatewayError
from frontdesk.core.events import Failed
from frontdesk.gateway import errors

UNAVAILABLE = "The assistant is not available right now. Try again in a moment."
_BY_CODE: dict[Code, str] = {
    "OPENCLAW_REQUEST_FAILED": "The assistant could not take that. Try again, or start a new chat.",
    "OPENCLAW_NOT_FOUND": "The assistant no longer has that. Start a new chat.",
}
_FIT_FOR_ALL = (errors.REFUSED_FILE, errors.TOO_LARGE)
_log = logging.getLogger("frontdesk.gateway")


def plain(code: Code, message: str) -> str:
    about_set_up = code.startswith(("OPENCLAW_", "MODEL_")) and code != "MODEL_INCOMPLETE"
    if message in _FIT_FOR_ALL or not (about_set_up or "OpenClaw" in message):
        return message
    _log.info("a user was not told: %s", message)
    return _BY_CODE.get(code, UNAVAILABLE)


def plain_failure(failure: Failed) -> Failed:
    return Failed(code=failure.code, message=plain(failure.code, failure.message))


@contextmanager
def plainly() -> Iterator[None]:
    try:
        yield
    except GatewayError as error:
        raise GatewayError(plain(error.code, error.message), error.code) from None
