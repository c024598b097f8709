"""Who the caller is, and signing out."""

from fastapi import Request, Response

from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller
from frontdesk.api.shapes import Me, Ok, PluginCaller
from frontdesk.api.signin import SignIn
from frontdesk.core import access, limits
from frontdesk.core.admin import Features
from frontdesk.core.errors import Forbidden

router = new_router("/api")


@router.get("/me")
async def get_me(caller: Caller) -> Me:
    services = caller.services
    settings = services.settings
    actor = caller.actor
    switches = await services.commons.teams.settings(actor.team)
    operator = access.may(actor, "operate")
    has_gateway = services.gateways.for_team(actor.team).settings.configured
    has_concierge = any(services.commons.catalog) or bool(settings.model or settings.model_url)
    usable = Features(
        operator_chat=switches.operator_chat and operator,
        agent_chat=switches.agent_chat and has_gateway,
        concierge=switches.concierge and has_concierge,
        mcp=switches.mcp,
    )
    return Me(
        id=actor.id,
        name=actor.name,
        team=actor.team,
        admin=access.may(actor, "administer"),
        auditor=access.may(actor, "audit"),
        can_sign_out=caller.credential.page_session is not None,
        csrf=settings.csrf,
        features=usable,
        suggestions=settings.suggestions,
        contexts=settings.contexts if operator else [],
        notice=settings.notice,
        message_chars=limits.MESSAGE_CHARS,
    )


@router.post("/sign-out")
async def sign_out(request: Request, response: Response) -> Ok:
    sign_in: SignIn = request.scope["frontdesk.sign_in"]
    await sign_in.replace_cookie(request.scope, response, None)
    return Ok()


@router.get("/plugin")
async def get_plugin(caller: Caller) -> PluginCaller:
    plugin = caller.credential.plugin
    if plugin is None:
        raise Forbidden("This route is for a plugin's token.")
    actor = caller.actor
    teams = await caller.services.commons.teams.names() if plugin == "kitchen" else []
    return PluginCaller(
        plugin=plugin, team=actor.team, auditor=access.may(actor, "audit"), teams=list(teams)
    )
