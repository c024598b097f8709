"""Who is asking."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

OPERATOR = "desk:operator"
ADMIN = "desk:admin"
AUDITOR = "desk:auditor"
SERVICE = "desk:service"
MAX_ID_CHARS = 256


@dataclass(frozen=True, slots=True)
class Actor:
    """A signed-in user. Everything stored belongs to a `team` and an `id`.

    `scope` is the host's own value. Slices get it untouched, and it is never stored.
    """

    id: str
    name: str | None = None
    email: str | None = None
    roles: Collection[str] = frozenset()
    team: str = "default"
    scope: Any = field(default=None, repr=False, hash=False)

    def __post_init__(self) -> None:
        for name, value in (("id", self.id), ("team", self.team)):
            if not isinstance(value, str) or not 0 < len(value) <= MAX_ID_CHARS or "\0" in value:
                raise ValueError(f"Actor.{name} must be a string of 1 to {MAX_ID_CHARS} characters")
        if isinstance(self.roles, str) or not all(isinstance(role, str) for role in self.roles):
            raise ValueError("Actor.roles must be a collection of strings, such as {'finance'}")
        object.__setattr__(self, "roles", frozenset(self.roles))


OWNER = Actor(id="owner", name="Owner", roles={OPERATOR, ADMIN, AUDITOR, SERVICE})
