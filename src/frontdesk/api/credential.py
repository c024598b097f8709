"""A caller's sign-in, for as long as their request, stream or socket lasts."""

import math
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from frontdesk.admin.plugin_tokens import PluginName
from frontdesk.core.actor import Actor
from frontdesk.core.errors import DeskError, Unauthenticated

TRUSTED_SECONDS = 2
"""How long a check of access holds while events are being sent."""
_PLUGIN_ROUTES: dict[PluginName, re.Pattern[str]] = {
    "openclaw": re.compile(
        r"GET /api/plugin|POST /api/rpc/currychat\.[a-z.]+|POST /api/agent-tools/[a-z]+"
    ),
    "kitchen": re.compile(
        r"GET /api/plugin"
        r"|(GET|POST) /api/concierge/config"
        r"|GET /api/concierge/conversations(/\w+(/export)?)?"
        r"|GET /api/files/\w+"
        r"|DELETE /api/concierge/conversations/\w+"
    ),
}


@dataclass(slots=True)
class Credential:
    actor: Actor
    expires_at: float = math.inf
    plugin: PluginName | None = None
    page_session: str | None = None
    """The id in our own cookie, if that is what signed the caller in."""
    ask_again: Callable[[], Awaitable[Actor | None]] | None = None
    _asked_at: float = field(default_factory=time.monotonic, init=False)

    @property
    def fresh(self) -> bool:
        recent = time.monotonic() - self._asked_at < TRUSTED_SECONDS
        return recent and time.time() < self.expires_at

    async def renew(self) -> None:
        """For an open stream or socket: raise if the caller has lost access, and note new roles."""
        asked_at = time.monotonic()
        actor = await self.ask_again() if self.ask_again else self.actor
        if actor is None or (actor.team, actor.id) != (self.actor.team, self.actor.id):
            self.expires_at = 0
        elif asked_at >= self._asked_at:  # A slow answer must not bring back a role.
            self.actor = actor
            self._asked_at = asked_at
        if time.time() >= self.expires_at:
            raise Unauthenticated("Your sign-in has ended.")

    def opens(self, method: str, path: str) -> bool:
        return not self.plugin or bool(_PLUGIN_ROUTES[self.plugin].fullmatch(f"{method} {path}"))

    def require_user(self, expected: str | None) -> None:
        """`expected` is whom the caller shows as signed in: `team/id`, each percent-encoded."""
        if expected is None:
            return
        team, _, user = expected.partition("/")
        if (unquote(team), unquote(user)) != (self.actor.team, self.actor.id):
            raise DeskError("Someone else has signed in since this page opened.", "USER_CHANGED")
