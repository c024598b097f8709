"""Session keys. The gateway lower-cases them, and files a bare one under the default agent."""

import re

from frontdesk.core.errors import Invalid
from frontdesk.core.wire import new_id

_FULL = re.compile(r"agent:([^:]+):(.+)")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f]")
_OURS = "frontdesk:"
_SCRATCH = "frontdesk-scratch:"
_OF_NO_AGENT = ("global", "unknown")


def canonical(key: str, default_agent: str, field: str = "sessionKey") -> str:
    key = key.strip().lower()
    if _UNPRINTABLE.search(key):
        raise Invalid(field, "must not hold control characters")
    if key in _OF_NO_AGENT or _FULL.fullmatch(key):
        return key
    return f"agent:{default_agent.lower()}:{key}"


def agent_of(key: str) -> str | None:
    found = _FULL.fullmatch(key)
    return found[1] if found else None


def new_key(agent_id: str, name: str | None = None) -> str:
    return f"agent:{agent_id}:{_OURS}{name or new_id()}".lower()


def is_ours(key: str) -> bool:
    """Whether `new_key` made it."""
    return key.split(":", 2)[-1].startswith(_OURS)


def scratch_key(agent_id: str, name: str) -> str:
    """A session for Frontdesk's own use. No list shows it, and no route opens it."""
    return f"agent:{agent_id}:{_SCRATCH}{name}".lower()


def is_scratch(key: str) -> bool:
    return key.split(":", 2)[-1].startswith(_SCRATCH)
