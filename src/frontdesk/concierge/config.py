"""What an admin sets for the team's concierge. It can be set while the concierge is off."""

from typing import Any

from frontdesk.commons import Commons
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.shapes import ConfigChange, ConfigReply, SliceInfo
from frontdesk.core import access
from frontdesk.core.actor import Actor
from frontdesk.core.admin import TeamSettings
from frontdesk.core.errors import Invalid
from frontdesk.slices.contract import Slice, role_names
from frontdesk.store import users


class Config:
    def __init__(self, commons: Commons, destinations: Destinations) -> None:
        self._commons = commons
        self._destinations = destinations

    async def get(self, actor: Actor) -> ConfigReply:
        access.require(actor, "administer")
        return await self._reply(actor, await self._commons.teams.settings(actor.team))

    async def change(self, actor: Actor, change: ConfigChange) -> ConfigReply:
        access.require(actor, "administer")
        ids = [each.id for each in self._commons.catalog]
        for field, named in (
            ("enabledSlices", change.enabled_slices),
            ("switches", change.switches),
        ):
            unknown = set(named or ()).difference(ids)
            if unknown:
                raise Invalid(field, f"there is no slice called {min(unknown)}")
        before = await self._commons.teams.settings(actor.team)
        if change.model and change.model != before.model:
            problem = await self._destinations.problem_with(actor.team, change.model)
            if problem:
                raise Invalid("model", problem)
        changed = await self._commons.teams.change(actor, lambda now: _edit(now, change, ids))
        return await self._reply(actor, changed)

    async def _reply(self, actor: Actor, settings: TeamSettings) -> ConfigReply:
        slices = list(map(slice_info, self._commons.catalog))
        enabled = settings.enabled_slices
        if enabled is not None:  # The host may have removed some since.
            enabled = _switched_on([each.id for each in slices], enabled)
        return ConfigReply(
            persona=settings.persona,
            model=settings.model,
            enabled_slices=enabled,
            default_model=self._destinations.default_model,
            slices=slices,
            team=actor.team,
            users=await self._commons.database.read(users.count, actor.team),
        )


def slice_info(slice: Slice) -> SliceInfo:
    return SliceInfo(
        id=slice.id,
        label=slice.label,
        href=slice.href,
        description=slice.description,
        role=", ".join(role_names(slice.role)) or None,
    )


def _edit(
    now: TeamSettings, change: ConfigChange, ids: list[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values to store, and what the audit log says of them."""
    values = change.model_dump(exclude_unset=True, exclude={"switches"})
    detail = {name: value for name, value in values.items() if name != "enabledSlices"}
    enabled = values.get("enabledSlices", now.enabled_slices)
    if change.switches:
        on = set(_switched_on(ids, enabled))
        enabled = [id for id in ids if change.switches.get(id, id in on)]
        # With all of them on, a slice that the host adds later is on too.
        values["enabledSlices"] = None if enabled == ids else enabled
    before = set(_switched_on(ids, now.enabled_slices))
    after = set(_switched_on(ids, enabled))
    switched = {"slicesOn": sorted(after - before), "slicesOff": sorted(before - after)}
    return values, detail | {name: ids for name, ids in switched.items() if ids}


def _switched_on(ids: list[str], enabled: list[str] | None) -> list[str]:
    on = set(ids if enabled is None else enabled)
    return [id for id in ids if id in on]
