"""A team's settings, audit log, users and usage, which all surfaces share."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

from frontdesk.core import access, limits
from frontdesk.core.actor import OWNER, Actor
from frontdesk.core.admin import AuditPage, Feature, Features, TeamSettings, UsageReport, UserList
from frontdesk.core.errors import Forbidden, StoreError
from frontdesk.core.redaction import Redactor
from frontdesk.core.view import View
from frontdesk.core.wire import now_ms
from frontdesk.store import audit, teams, usage, users
from frontdesk.store.database import Database
from frontdesk.store.records import Run
from frontdesk.store.usage import Tokens

Edit = Callable[[TeamSettings], tuple[Mapping[str, Any], Mapping[str, Any]]]
"""From the settings as they are: the values to store, by JSON name, and how to audit that."""

_NAMES: dict[Feature, str] = {
    "operator_chat": "Operator chat",
    "agent_chat": "Agent chat",
    "concierge": "The concierge",
    "mcp": "MCP",
}
_WITH_OWN_CHATS = ("concierge", "agent_chat")
_ID_IS_TAKEN = (
    f"The id {OWNER.id} has the chats of whoever runs this server. Sign in with another id."
)


class Teams:
    """Nothing is cached, so a change holds in every worker as soon as it is stored."""

    def __init__(
        self, database: Database, redact: Redactor, on_change: Callable[[str], object]
    ) -> None:
        self._database = database
        self._redact = redact
        self._on_change = on_change
        self._counting: set[asyncio.Task[None]] = set()

    async def settings(self, team: str) -> TeamSettings:
        return await self._database.peek(teams.settings, team)

    async def require(self, actor: Actor, feature: Feature) -> TeamSettings:
        """The team's settings, unless `feature` is off or `actor` may have no chats."""
        settings = await self.settings(actor.team)
        if not getattr(settings, feature):
            raise Forbidden(f"{_NAMES[feature]} is switched off in Settings.", "FEATURE_DISABLED")
        may_share = feature in _WITH_OWN_CHATS and _is_owners_namesake(actor)
        if may_share and await self._database.read(users.has_sent_with_all_roles, OWNER):
            raise Forbidden(_ID_IS_TAKEN)
        return settings

    async def change(self, actor: Actor, edit: Edit) -> TeamSettings:
        access.require(actor, "administer")
        changed = await self._database.write(self._change, actor, edit)
        self._on_change(actor.team)
        return changed

    async def features(self, actor: Actor) -> Features:
        access.require(actor, "administer")
        return _features(await self.settings(actor.team))

    async def set_features(self, actor: Actor, features: Features) -> Features:
        values = features.model_dump(exclude_unset=True)
        return _features(await self.change(actor, lambda _: (values, values)))

    async def record(
        self,
        actor: Actor,
        action: str,
        *details: Mapping[str, Any],
        conversation_id: str | None = None,
        after: Collection[str] = (),
    ) -> None:
        """Add an audit entry for each of `details`, in one transaction.

        Their arguments go when that conversation does. `after` names the grants whose data a
        model had seen when it wrote them: admins see them as they would an answer.
        """
        if conversation_id is None:
            await self._database.write(audit.record, actor, action, details)
        else:
            within = conversation_id, after
            await self._database.write(audit.record_within, actor, action, details, *within)

    async def audit(
        self, actor: Actor, view: View, limit: int | None, before: int | None
    ) -> AuditPage:
        access.require(actor, "administer")
        return await self._database.read(self._audit, actor, view, limits.page_size(limit), before)

    async def usage(self, actor: Actor, days: int) -> UsageReport:
        access.require(actor, "administer")
        await self.counted()
        since = now_ms() - (days - 1) * usage.DAY_MS
        return await self._database.read(usage.report, actor.team, since)

    def count_later(self, run: Run, reported: Awaitable[Tokens]) -> None:
        """Add the tokens of a run that ends before they are known."""

        async def count() -> None:
            whose = run.team, run.user_id, run.created_at
            with suppress(StoreError):  # The database has logged it.
                await self._database.write(usage.count_tokens, *whose, await reported)

        counting = asyncio.create_task(count())
        self._counting.add(counting)
        counting.add_done_callback(self._counting.discard)

    async def counted(self) -> None:
        """Wait for all that `count_later` has been given."""
        if self._counting:
            await asyncio.wait(self._counting)

    async def users(self, actor: Actor, part: str, limit: int | None) -> UserList:
        access.require(actor, "administer")
        size = limits.page_size(limit)
        return UserList(users=await self._database.read(users.matching, actor.team, part, size))

    async def names(self) -> Sequence[str]:
        return await self._database.read(teams.names)

    def _change(self, connection: Connection, actor: Actor, edit: Edit) -> TeamSettings:
        values, detail = edit(teams.lock(connection, actor.team))
        teams.put(connection, actor.team, values)
        if detail:
            masked = self._redact.everywhere(dict(detail))
            audit.record(connection, actor, "settings.change", [masked])
        return teams.settings(connection, actor.team)

    def _audit(
        self, connection: Connection, actor: Actor, view: View, limit: int, before: int | None
    ) -> AuditPage:
        """Masked again, for secrets that were not known as such when an entry was made."""
        page = audit.page(connection, actor, view, limit, before)
        entries = [
            entry.model_copy(update={"detail": self._redact.everywhere(entry.detail)})
            for entry in page.entries
        ]
        return AuditPage(entries=entries, next_cursor=page.next_cursor)


def _features(settings: TeamSettings) -> Features:
    return Features.model_validate(settings.model_dump())


def _is_owners_namesake(actor: Actor) -> bool:
    has_same_id = actor.id == OWNER.id and actor.team == OWNER.team
    return has_same_id and not all(role in actor.roles for role in OWNER.roles)
