"""The contract with the host: a slice is one view of its data, and `read` is the only verb."""

import inspect
import re
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from frontdesk.core.actor import Actor
from frontdesk.core.reads import Passage
from frontdesk.slices.arguments import BadArguments as BadArguments
from frontdesk.slices.arguments import Signature
from frontdesk.slices.links import check_template
from frontdesk.slices.tables import Table
from frontdesk.slices.zones import zone


@dataclass(frozen=True, slots=True)
class Passages:
    """What a search of documents found, the best first. `note` is for the model."""

    query: str
    passages: list[Passage]
    note: str | None = None


Result = str | Table | Passages | None
Role = str | Collection[str] | None
"""One role, several of which any will do, or None for every user."""
Read = Callable[..., Result | Awaitable[Result]]

# With `read_` before it, an id fits the 64 characters that providers allow a tool's name.
_ID = re.compile(r"[A-Za-z0-9_-]{1,59}")


@dataclass(frozen=True, slots=True)
class SliceContext:
    """Who asks, and what they are looking at. It holds values only.

    `route` and `filters` come from the browser: use them as defaults, never to grant access.
    """

    actor: Actor
    route: str | None = None
    filters: Mapping[str, Any] = field(default_factory=dict)
    time_zone: str = "UTC"
    today: date = field(default_factory=lambda: datetime.now(UTC).date())


def context_now(
    actor: Actor,
    time_zone: str | None,
    route: str | None = None,
    filters: Mapping[str, Any] | None = None,
) -> SliceContext:
    """With today's date in `time_zone`. An unknown zone is `Invalid`."""
    where = zone(time_zone)
    return SliceContext(actor, route, filters or {}, str(where), datetime.now(where).date())


@dataclass(frozen=True, slots=True)
class Slice:
    """The model sees it as the tool `read_<id>`, if the user has `role`.

    `parameters` is the JSON schema that the model is shown. Calls are checked against the type
    hints of `read`. `field_roles` has those fields of a dataset that need a role of their own.
    """

    id: str
    label: str
    href: str | None
    description: str
    role: Role = field(hash=False)
    parameters: Mapping[str, Any] = field(hash=False)
    read: Read
    field_roles: Mapping[str, Role] = field(default_factory=dict, hash=False, kw_only=True)

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise ValueError(f"The slice id {self.id!r} must be 1 to 59 of A-Z, a-z, 0-9, _ and -")
        check_role(self.id, self.role)
        for name, role in self.field_roles.items():
            check_role(f"{self.id}.{name}", role)
        check_template(self.href)


def check_role(whose: str, role: Role) -> None:
    if role is None:
        return
    names = [role] if isinstance(role, str) else role
    listed = isinstance(names, Collection) and not isinstance(names, Mapping)
    if not (listed and names and all(isinstance(name, str) and name for name in names)):
        raise ValueError(f"{whose}: role must be a name, a list of names, or None for every user")


def role_names(role: Role) -> list[str]:
    return [role] if isinstance(role, str) else sorted(role or ())


def holds(actor: Actor, role: Role) -> bool:
    return role is None or any(name in actor.roles for name in role_names(role))


def define_slice(
    read: Read,
    *,
    id: str | None = None,
    label: str | None = None,
    href: str | None = None,
    description: str | None = None,
    role: Role = None,
) -> Slice:
    """A slice from a typed function: its name, its docstring and its type hints."""
    id = id or getattr(read, "__name__", "")
    label = label or id.replace("_", " ").capitalize()
    description = description or inspect.getdoc(read) or label
    return Slice(id, label, href, description, role, Signature(read, SliceContext).schema, read)
