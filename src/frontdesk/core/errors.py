"""Every error that a caller can see. A message is always safe to show.

DeskError
├── Invalid, TooLarge, Unauthenticated, Forbidden, NotFound, Conflict, RateLimited
├── StoreError
├── GatewayError
└── ModelError
SettingsError   (raised at start-up; never sent to a caller)
"""

from typing import Literal

Code = Literal[
    "VALIDATION_ERROR",
    "UNAUTHENTICATED",
    "FORBIDDEN",
    "FEATURE_DISABLED",
    "AGENT_NOT_ALLOWED",
    "NOT_FOUND",
    "METHOD_NOT_ALLOWED",
    "CONFLICT",
    "USER_CHANGED",
    "PAYLOAD_TOO_LARGE",
    "RATE_LIMITED",
    "INTERNAL_ERROR",
    "STORE_UNAVAILABLE",
    "SIGN_IN_UNAVAILABLE",
    "INTERRUPTED",
    "REPLY_TOO_LONG",
    "AGENT_FAILED",
    "MODEL_UNCONFIGURED",
    "MODEL_UNAUTHORIZED",
    "MODEL_RATE_LIMITED",
    "MODEL_UNREACHABLE",
    "MODEL_INCOMPLETE",
    "MODEL_FAILED",
    "OPENCLAW_UNCONFIGURED",
    "OPENCLAW_UNREACHABLE",
    "OPENCLAW_TIMEOUT",
    "OPENCLAW_UNAUTHORIZED",
    "OPENCLAW_NOT_FOUND",
    "OPENCLAW_UPSTREAM_ERROR",
    "OPENCLAW_REQUEST_FAILED",
]

# A code that is not listed is an upstream fault: 502.
_STATUS: dict[Code, int] = {
    "VALIDATION_ERROR": 400,
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "FEATURE_DISABLED": 403,
    "AGENT_NOT_ALLOWED": 403,
    "NOT_FOUND": 404,
    "METHOD_NOT_ALLOWED": 405,
    "CONFLICT": 409,
    "USER_CHANGED": 409,
    "PAYLOAD_TOO_LARGE": 413,
    "RATE_LIMITED": 429,
    "INTERNAL_ERROR": 500,
    "STORE_UNAVAILABLE": 503,
    "SIGN_IN_UNAVAILABLE": 503,
    "INTERRUPTED": 503,
    "MODEL_UNCONFIGURED": 503,
    "OPENCLAW_UNCONFIGURED": 503,
    "OPENCLAW_UPSTREAM_ERROR": 503,
    "OPENCLAW_TIMEOUT": 504,
}


class DeskError(Exception):
    code: Code = "INTERNAL_ERROR"

    def __init__(self, message: str, code: Code | None = None) -> None:
        super().__init__(message)
        self.message = message
        if code:
            self.code = code

    @property
    def status(self) -> int:
        return _STATUS.get(self.code, 502)


class Invalid(DeskError):
    code: Code = "VALIDATION_ERROR"

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field


class TooLarge(DeskError):
    code: Code = "PAYLOAD_TOO_LARGE"


class Unauthenticated(DeskError):
    code: Code = "UNAUTHENTICATED"

    def __init__(self, message: str = "Sign in first.") -> None:
        super().__init__(message)


class Forbidden(DeskError):
    code: Code = "FORBIDDEN"


class NotFound(DeskError):
    """An unknown id, or someone else's: the two must look the same."""

    code: Code = "NOT_FOUND"

    def __init__(self, noun: str) -> None:
        super().__init__(f"No such {noun}.")


class Conflict(DeskError):
    code: Code = "CONFLICT"


class RateLimited(DeskError):
    code: Code = "RATE_LIMITED"

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class StoreError(DeskError):
    code: Code = "STORE_UNAVAILABLE"


class GatewayError(DeskError):
    code: Code = "OPENCLAW_REQUEST_FAILED"


class ModelError(DeskError):
    code: Code = "MODEL_FAILED"


class SettingsError(ValueError):
    """A setting is malformed. The message names it and never repeats its value."""
