"""How a model request fails. No message holds upstream text, a URL or a key.

ModelError
├── ModelRefused      the server said no: by HTTP status, or by an event in the stream
├── ModelUnreachable  no response came
│   └── ModelSilent   nothing came for too long, before or during the reply
└── ModelIncomplete   the stream broke, or the model stopped short
"""

import re
from datetime import UTC, datetime
from typing import Any

from frontdesk.core.errors import Code, ModelError

_REASON = re.compile(r"[a-z][a-z_]{0,63}")
_NO_CREDIT = {"insufficient_quota", "billing_hard_limit_reached", "usage_not_included"}
_RATE_LIMITED = {"rate_limit_exceeded", "rate_limit_error"}
_YEAR_2100 = 4_102_444_800


class ModelUnreachable(ModelError):
    code: Code = "MODEL_UNREACHABLE"


class ModelSilent(ModelUnreachable):
    pass


class ModelIncomplete(ModelError):
    code: Code = "MODEL_INCOMPLETE"


class ModelRefused(ModelError):
    """`http_status` is None for a failure in mid-stream.

    `reason` is the server's own error code, such as "invalid_encrypted_content", or "".
    `parameter` is the field of the request that it blames, or "".
    """

    def __init__(self, http_status: int | None, body: Any = None) -> None:
        fault = _fault(body)
        reasons = (str(fault.get(key)) for key in ("code", "type"))
        self.http_status = http_status
        self.reason = next(filter(_REASON.fullmatch, reasons), "")
        self.parameter = str(fault.get("param") or "")
        super().__init__(*_explain(http_status, self.reason, fault.get("resets_at")))


def _fault(body: Any) -> dict[str, Any]:
    """Errors come flat, or nested under `error` or `detail`."""
    if not isinstance(body, dict):
        return {}
    nested = body.get("error") or body.get("detail")
    return nested if isinstance(nested, dict) else body


def _explain(status: int | None, reason: str, resets_at: Any) -> tuple[str, Code]:
    if reason == "usage_limit_reached":
        return f"The model's usage limit is reached. {_try_again(resets_at)}", "MODEL_RATE_LIMITED"
    if status == 402 or reason in _NO_CREDIT:
        return "The model account is out of credit. Check its billing.", "MODEL_RATE_LIMITED"
    if status == 429 or reason in _RATE_LIMITED:
        return "The model is getting too many requests. Try again shortly.", "MODEL_RATE_LIMITED"
    if status in (401, 403):
        return "The model server refused Frontdesk's key or sign-in.", "MODEL_UNAUTHORIZED"
    if reason == "context_length_exceeded":
        return "The conversation is too long for this model. Start a new one.", "MODEL_FAILED"
    if status is None:
        return "The model failed while it was answering. Try again.", "MODEL_FAILED"
    if status >= 500:
        return f"The model server failed (HTTP {status}). Try again.", "MODEL_FAILED"
    advice = "Check the model's name and the server's address."
    return f"The model server rejected the request (HTTP {status}). {advice}", "MODEL_FAILED"


def _try_again(resets_at: Any) -> str:
    if isinstance(resets_at, int | float) and 0 < resets_at < _YEAR_2100:
        return f"It resets at {datetime.fromtimestamp(resets_at, UTC):%Y-%m-%d %H:%M} UTC."
    return "Try again later."
