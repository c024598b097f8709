"""The gateway's faults in our own words. No message holds its text, its address or its secret.

GatewayError
├── Refused    it answered no, so nothing was done
└── NoAnswer   the request may or may not have arrived
"""

import re
import ssl
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any

from frontdesk.core.errors import Code, GatewayError
from frontdesk.core.events import Failed
from frontdesk.models.errors import ModelRefused

UNREADABLE = (ValueError, TypeError, KeyError, AttributeError, RecursionError)
UNREACHABLE = "The OpenClaw gateway cannot be reached. Check that it is running."
MALFORMED = "The gateway's answer was not understood. Check that baseUrl points at OpenClaw."
UNTRUSTED = (
    "The gateway's TLS certificate is not trusted. Set caFile in its connection settings to a copy "
    "of it: OpenClaw keeps its own in gateway/tls/gateway-cert.pem in its state folder."
)
REFUSED_FILE = "An attachment was refused for its type or size."
TOO_LARGE = "The message is too large with its files. Send fewer at once."
ARCHIVED = "This session is archived in OpenClaw. Restore it there."
SCOPE_UPGRADE = "scope-upgrade"
ANOTHERS_RUN = "unauthorized"
"""All that the gateway says when it will not stop a run of another device."""
_BAD_SECRET = (
    "The gateway refused Frontdesk's token. Set OPENCLAW_AUTH_TOKEN, or authToken in "
    "openclaw/config.json, to the gateway's own token."
)
_NO_SCOPES = (
    "The gateway did not grant Frontdesk the scopes operator.read and operator.write. "
    "Approve them on the gateway's machine: see `openclaw devices list`."
)
_REQUEST_ID = re.compile(r"[0-9A-Za-z-]{8,64}")
_MODEL_STATUSES = {
    402: re.compile(r"\b402\b|billing|credit|insufficient[ _](quota|balance)", re.IGNORECASE),
    429: re.compile(r"\b429\b|rate.?limit|too many requests", re.IGNORECASE),
}


class Refused(GatewayError):
    """`reason` is the gateway's own code for why. `retry_in` is set if it asks for a retry."""

    reason = ""
    retry_in: float | None = None


class NoAnswer(GatewayError):
    code: Code = "OPENCLAW_UNREACHABLE"


def reads_answers[**P, T](
    method: Callable[P, Coroutine[Any, Any, T]],
) -> Callable[P, Coroutine[Any, Any, T]]:
    """An answer of another shape is the gateway's fault, and not an error of ours."""

    @wraps(method)
    async def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await method(*args, **kwargs)
        except UNREADABLE as error:
            raise Refused(MALFORMED) from error

    return guarded


def timed_out(milliseconds: int) -> NoAnswer:
    return NoAnswer(f"The gateway did not answer within {milliseconds} ms.", "OPENCLAW_TIMEOUT")


def from_connection(error: Exception) -> GatewayError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return Refused(UNTRUSTED, "OPENCLAW_UNAUTHORIZED")
    return NoAnswer(UNREACHABLE)


def no_scopes() -> Refused:
    return Refused(_NO_SCOPES, "OPENCLAW_UNAUTHORIZED")


def from_status(status: int, absent: str) -> Refused:
    """An HTTP refusal. `absent` is what to say if the path does not exist."""
    if status in (401, 403):
        return Refused(_BAD_SECRET, "OPENCLAW_UNAUTHORIZED")
    if status in (404, 405):
        return Refused(absent, "OPENCLAW_NOT_FOUND")
    if status >= 500:
        return Refused(f"The gateway failed (HTTP {status}). Try again.", "OPENCLAW_UPSTREAM_ERROR")
    return Refused(f"The gateway rejected the request (HTTP {status}).")


def from_frame(error: Any) -> Refused:
    error = error if isinstance(error, dict) else {}
    details = error["details"] if isinstance(error.get("details"), dict) else {}
    reason = str(details.get("code") or details.get("reason") or error.get("code"))
    refused = Refused(*_explain(reason, error, details))
    refused.reason = reason
    if details.get("reason") == SCOPE_UPGRADE:
        refused.reason = SCOPE_UPGRADE
    elif error.get("message") == ANOTHERS_RUN:
        refused.reason = ANOTHERS_RUN
    if error.get("retryable") and error.get("code") == "UNAVAILABLE":
        refused.retry_in = min(float(error.get("retryAfterMs") or 500) / 1000, 5)
    return refused


def _explain(reason: str, error: dict[str, Any], details: dict[str, Any]) -> tuple[str, Code]:
    text = str(error.get("message")).lower()
    if reason == "PAIRING_REQUIRED" or error.get("code") == "NOT_PAIRED":
        request = str(details.get("requestId"))
        fix = (
            f"openclaw devices approve {request if _REQUEST_ID.fullmatch(request) else '--latest'}"
        )
        return (
            f"The gateway waits for pairing. On its machine, run `{fix}`.",
            "OPENCLAW_UNAUTHORIZED",
        )
    if reason == "PROTOCOL_MISMATCH" or "protocol mismatch" in text:
        fix = "Update whichever of OpenClaw and Frontdesk is older."
        return f"The gateway does not speak protocol version 4. {fix}", "OPENCLAW_REQUEST_FAILED"
    if reason == "AUTH_RATE_LIMITED":
        fix = "Check the token, then wait a few minutes."
        return f"The gateway has seen too many failed sign-ins. {fix}", "OPENCLAW_UNAUTHORIZED"
    if "SCOPE" in reason or "missing scope" in text:
        return _NO_SCOPES, "OPENCLAW_UNAUTHORIZED"
    if reason.startswith("AUTH_"):
        return _BAD_SECRET, "OPENCLAW_UNAUTHORIZED"
    if reason.startswith("DEVICE_"):
        fix = "Check that the clocks of both machines are right."
        return f"The gateway refused Frontdesk's device key. {fix}", "OPENCLAW_UNAUTHORIZED"
    if error.get("code") == "UNAVAILABLE":
        return (
            "The gateway is starting or cannot do that now. Try again.",
            "OPENCLAW_UPSTREAM_ERROR",
        )
    if "attachment" in text:
        return REFUSED_FILE, "OPENCLAW_REQUEST_FAILED"
    if "agent" in text and re.search("unknown agent|no longer exists|not found", text):
        return "The gateway has no such agent.", "OPENCLAW_NOT_FOUND"
    if re.search("not found|unknown session|unknown method", text):
        return "The gateway does not have that.", "OPENCLAW_NOT_FOUND"
    if "archived" in text:
        return ARCHIVED, "OPENCLAW_REQUEST_FAILED"
    return "The gateway rejected the request. Its log says why.", "OPENCLAW_REQUEST_FAILED"


def agent_failure(text: str) -> Failed:
    """Why an agent's run failed, told from the gateway's own `text` about it."""
    for status, signs in _MODEL_STATUSES.items():
        if signs.search(text):
            refusal = ModelRefused(status)
            return Failed(code=refusal.code, message=refusal.message)
    if re.search(r"context.?(length|overflow|window)", text, re.IGNORECASE):
        problem = "The conversation is too long for the agent's model. Start a new one."
    elif re.search(r"\b40[13]\b|auth|api key", text, re.IGNORECASE):
        problem = "The agent's model refused OpenClaw's key or sign-in."
    elif re.search("timed? ?out", text, re.IGNORECASE):
        problem = "The agent's model took too long. Try again."
    else:
        problem = "The agent failed while it was answering. Try again."
    return Failed(code="AGENT_FAILED", message=problem)
