"""An admin's view of their team."""

from typing import Annotated

from fastapi import Query

from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.core.actor import ADMIN
from frontdesk.core.admin import AuditPage, Features, UsageReport

router = new_router("/api")


@router.get("/admin/features")
async def get_features(caller: Caller) -> Features:
    caller.actor.require(ADMIN)
    return await caller.services.runs.teams.features(caller.actor)


@router.post("/admin/features")
async def set_features(caller: Caller, body: Features) -> Features:
    return await caller.services.runs.teams.set_features(caller.actor, body)


@router.get("/admin/usage")
async def get_usage(caller: Caller, days: Annotated[int, Query(ge=1, le=366)] = 30) -> UsageReport:
    return await caller.services.runs.teams.usage(caller.actor, days)


@router.get("/admin/audit")
async def get_audit(
    caller: Caller,
    limit: int | None = None,
    cursor: Annotated[int | None, Query(ge=0, lt=2**53)] = None,
) -> AuditPage:
    return await caller.services.runs.teams.audit(caller.actor, limit, cursor)
