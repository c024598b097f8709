"""Requests and replies that belong to no one surface."""

from datetime import date

from pydantic import ConfigDict

from frontdesk.core.admin import Features
from frontdesk.core.errors import Code
from frontdesk.core.messages import Context
from frontdesk.core.settings import Csrf
from frontdesk.core.wire import Name, Wire


class ErrorReply(Wire):
    error: str
    code: Code
    field: str | None = None
    """With `VALIDATION_ERROR`: the path of the bad value, which `error` starts with."""


class Ok(Wire):
    ok: bool = True


class Stopping(Ok):
    stopping: bool
    """False if the run had already ended. Its `stopped` event comes once upstream confirms."""


class Me(Wire):
    """What a page needs before it draws anything."""

    id: str
    name: str | None
    team: str
    admin: bool
    auditor: bool
    can_sign_out: bool
    """Frontdesk's own cookie signed this user in, and not a host, a proxy or a bearer token."""
    csrf: Csrf | None
    features: Features
    """What this user can use: switched on, set up by the host, and allowed by their roles."""
    suggestions: list[str]
    contexts: list[Context]
    """The apps and repositories that the operator's picker offers."""
    notice: str | None
    """A line that every page shows, such as "Answers come from a stand-in model"."""
    message_chars: int


class Erasure(Wire):
    # A mistyped `userId` must not erase the whole team.
    model_config = ConfigDict(extra="forbid")

    before: date
    """From 00:00 UTC of this day on, everything stays."""
    user_id: Name | None = None
    """Without it, every user of the team."""


class PluginCaller(Wire):
    """What a plugin's token stands for."""

    plugin: str
    team: str
    auditor: bool
    teams: list[str]
    """For Kitchen: the teams that have conversations or saved settings."""
