"""An admin's view of their team."""

from typing import Annotated

from fastapi import Path, Query, Response

from frontdesk.api import downloads
from frontdesk.api.bodies import new_router
from frontdesk.api.routes.runs import RunId
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Erasure
from frontdesk.core.admin import (
    AuditPage,
    Erased,
    Features,
    Reason,
    ReviewPage,
    UsageReport,
    UserList,
)
from frontdesk.core.reads import SliceRead
from frontdesk.core.wire import Line, Name
from frontdesk.oversight.erasure import erase
from frontdesk.oversight.reviews import Reviews

router = new_router("/api")


@router.get("/admin/features")
async def get_features(caller: Caller) -> Features:
    return await caller.services.commons.teams.features(caller.actor)


@router.post("/admin/features")
async def set_features(caller: Caller, body: Features) -> Features:
    return await caller.services.commons.teams.set_features(caller.actor, body)


@router.get("/admin/usage")
async def get_usage(caller: Caller, days: Annotated[int, Query(ge=1, le=366)] = 30) -> UsageReport:
    return await caller.services.commons.teams.usage(caller.actor, days)


@router.get("/admin/audit")
async def get_audit(
    caller: Caller,
    limit: int | None = None,
    cursor: Annotated[int | None, Query(ge=0, lt=2**53)] = None,
) -> AuditPage:
    commons = caller.services.commons
    view = commons.view(caller.actor, None, await commons.teams.settings(caller.actor.team))
    return await commons.teams.audit(caller.actor, view, limit, cursor)


@router.get("/admin/users")
async def list_users(caller: Caller, q: Line = "", limit: int | None = None) -> UserList:
    return await caller.services.commons.teams.users(caller.actor, q.strip(), limit)


@router.delete("/admin/users/{id:path}")
async def erase_user(caller: Caller, id: Name) -> Erased:
    services = caller.services
    return await erase(services.commons, services.gateways, caller.actor, user_id=id)


@router.post("/admin/erase")
async def erase_before(caller: Caller, body: Erasure) -> Erased:
    services = caller.services
    return await erase(services.commons, services.gateways, caller.actor, body.user_id, body.before)


@router.get("/admin/reviews")
async def list_reviews(
    caller: Caller, kind: Reason | None = None, limit: int | None = None, cursor: Line | None = None
) -> ReviewPage:
    return await Reviews(caller.services.commons).page(caller.actor, kind, limit, cursor)


@router.get("/admin/reviews/{runId}/figures/{index}", response_model=SliceRead)
async def get_figures_read(
    caller: Caller, run_id: RunId, index: Annotated[int, Path(ge=0)]
) -> Response:
    read = await Reviews(caller.services.commons).figure(caller.actor, run_id, index)
    return downloads.with_tables(read)


@router.get("/admin/reviews/{runId}/case", **downloads.DOCUMENTED)
async def export_case(caller: Caller, run_id: RunId) -> Response:
    case = await Reviews(caller.services.commons).case(caller.actor, run_id)
    return downloads.download(case.name, case.text.encode(), "application/toml")
