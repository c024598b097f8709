"""How a model request fails. No message holds upstream text, a URL or a key.

ModelFault
├── ModelRefused      the server said no: by HTTP status, or by an event in the stream
├── ModelUnreachable  no response came
│   └── ModelSilent   nothing came for too long, before or during the reply
└── ModelIncomplete   the stream broke, or the model stopped short
"""

import re
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from frontdesk.core.errors import Code, ModelError
from frontdesk.models.causes import EXPLANATIONS, Cause, cause_of

_REASON = re.compile(r"[a-z][a-z_]{0,63}")
_TOKEN_COUNT = re.compile(r"(?<![\w.-])\d{3,8}(?![\w-])")
_DETAIL_CHARS = 20_000
_YEAR_2100 = 4_102_444_800


class ModelFault(ModelError):
    """`detail` is in the server's or the system's own words. It must be masked, and is only for
    the log and for `doctor`."""

    def __init__(self, cause: Cause, detail: str = "", **blanks: object) -> None:
        explanation = EXPLANATIONS[cause]
        code: Code = explanation.code
        super().__init__(explanation.message.format(**blanks), code)
        self.cause = cause
        self.fix = explanation.fix
        self.detail = detail[:_DETAIL_CHARS]


class ModelUnreachable(ModelFault):
    pass


class ModelSilent(ModelUnreachable):
    pass


class ModelIncomplete(ModelFault):
    pass


class ModelRefused(ModelFault):
    """`http_status` is None for a failure in mid-stream.

    `reason` is the server's own error code, such as "invalid_encrypted_content", or "".
    `retry_after` is how many seconds the server asked us to wait.
    """

    def __init__(
        self, http_status: int | None, body: Any = None, retry_after: float | None = None
    ) -> None:
        fault = _fault(body)
        reasons = (str(fault.get(key)) for key in ("code", "type"))
        self.http_status = http_status
        self.reason = next(filter(_REASON.fullmatch, reasons), "")
        self.retry_after = retry_after
        detail = to_json(fault, fallback=str).decode() if fault else ""
        # A validation error repeats the request, whose text must not decide what the error means.
        words = " ".join(str(fault.get(key) or "") for key in ("code", "type", "message"))
        self._words = words[:_DETAIL_CHARS]
        status = http_status or _status_within(fault)
        super().__init__(
            cause_of(status, self._words),
            detail,
            status=f" (HTTP {http_status})" if http_status else "",
            when=_try_again(fault.get("resets_at")),
        )

    @property
    def share_that_fits(self) -> float | None:
        """Of a request that was too long, where the server gave its length and the limit."""
        counts = sorted({int(digits) for digits in _TOKEN_COUNT.findall(self._words)})
        return counts[-2] / counts[-1] if len(counts) > 1 else None


def _fault(body: Any) -> dict[str, Any]:
    """Errors come flat, as text, in a list, or nested under `error` or `detail`."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        nested = body.get("error") or body.get("detail")
        if isinstance(nested, list):
            return {"problems": nested}
        body = nested or body
    if isinstance(body, str) and body:
        return {"message": body}
    return body if isinstance(body, dict) else {}


def _status_within(fault: dict[str, Any]) -> int | None:
    """Some servers put the status that they would have sent into an error event."""
    code = fault.get("code")
    return code if isinstance(code, int) and 400 <= code < 600 else None


def _try_again(resets_at: Any) -> str:
    if isinstance(resets_at, int | float) and 0 < resets_at < _YEAR_2100:
        return f"It resets at {datetime.fromtimestamp(resets_at, UTC):%Y-%m-%d %H:%M} UTC."
    return "Try again later."
