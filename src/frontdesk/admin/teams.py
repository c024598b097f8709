"""Feature switches, usage and the audit log, which all surfaces share."""

from collections.abc import Mapping
from typing import Any, Literal

from frontdesk.core import limits
from frontdesk.core.actor import ADMIN, Actor
from frontdesk.core.admin import AuditPage, Features, UsageReport
from frontdesk.core.errors import Forbidden
from frontdesk.core.wire import now_ms
from frontdesk.store import teams, usage
from frontdesk.store.database import Database

Feature = Literal["operatorChat", "agentChat", "concierge"]
_NAMES = {"operatorChat": "Operator chat", "agentChat": "Agent chat", "concierge": "The concierge"}


class Teams:
    """Nothing is cached, so a change holds in every worker as soon as it is stored."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def require(self, actor: Actor, feature: Feature) -> dict[str, Any]:
        """Refuse if `feature` is off. Otherwise returns all the team's settings, by JSON name."""
        settings = await self._database.peek(teams.settings, actor.team)
        if not settings.get(feature, True):
            raise Forbidden(f"{_NAMES[feature]} is switched off in Settings.", "FEATURE_DISABLED")
        return settings

    async def change(self, actor: Actor, values: Mapping[str, Any]) -> dict[str, Any]:
        actor.require(ADMIN)
        return await self._database.write(teams.change, actor, values)

    async def features(self, actor: Actor) -> Features:
        return Features.model_validate(await self._database.peek(teams.settings, actor.team))

    async def set_features(self, actor: Actor, features: Features) -> Features:
        settings = await self.change(actor, features.model_dump(exclude_unset=True))
        return Features.model_validate(settings)

    async def record(self, actor: Actor, action: str, *details: Mapping[str, Any]) -> None:
        """Add an audit entry for each of `details`, in one transaction."""
        await self._database.write(teams.record, actor, action, details)

    async def audit(self, actor: Actor, limit: int | None, before: int | None) -> AuditPage:
        actor.require(ADMIN)
        return await self._database.read(teams.audit, actor.team, limits.page_size(limit), before)

    async def usage(self, actor: Actor, days: int) -> UsageReport:
        actor.require(ADMIN)
        since = now_ms() - (days - 1) * usage.DAY_MS
        return UsageReport(usage=await self._database.read(usage.report, actor.team, since))
