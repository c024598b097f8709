"""Builds one worker's parts on the running event loop, and takes them down in order."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from starlette.types import ASGIApp

from frontdesk.admin import plugin_tokens
from frontdesk.admin.flags import Flags
from frontdesk.api import app
from frontdesk.api.services import Services
from frontdesk.api.signin import Authenticate, SignIn
from frontdesk.commons import Commons
from frontdesk.concierge.service import Concierge
from frontdesk.config import own_dir, owner_token, prepare_data_dir, resolve_gateway
from frontdesk.core.errors import SettingsError
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Settings
from frontdesk.core.wire import new_secret
from frontdesk.gateway import Gateways
from frontdesk.gateway.device import Device, new_seed
from frontdesk.models.session import Http
from frontdesk.slices.catalog import Catalog
from frontdesk.store import meta
from frontdesk.store.database import Database

_DRAIN_SECONDS = 20
_FIRST_REQUESTS_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Parts:
    services: Services
    app: ASGIApp


@asynccontextmanager
async def assemble(
    settings: Settings, authenticate: Authenticate | None, slices: Catalog, *, visiting: bool
) -> AsyncIterator[Parts]:
    async with AsyncExitStack() as stack:
        token = _prepare_files(settings, authenticate)
        database = Database(
            settings.database_url, own_dir(settings), settings.limits.database_seconds
        )
        stack.callback(database.close)
        await database.migrate()
        seed = await database.read(meta.get, "device")
        seed = seed or await database.write(meta.keep_first, "device", new_seed())

        http = await stack.enter_async_context(Http())
        default = await asyncio.to_thread(resolve_gateway, settings)
        gateways = Gateways(default, settings.gateways, Device(seed), http)
        stack.push_async_callback(gateways.close)

        own = [token, *settings.secrets(), *(each.settings.auth_token for each in gateways)]
        commons = Commons(settings, database, Redactor(settings.redact_patterns, own), slices)
        concierge = Concierge(commons, http, gateways)
        stack.push_async_callback(concierge.close)
        services = Services(commons, gateways, concierge)
        runs = commons.runs
        runs.drivers["concierge"] = lambda: concierge.driver
        runs.drivers["operator"] = lambda: services.agents.driver
        runs.drivers["agent"] = lambda: services.agents.driver
        await runs.start(adopt=not visiting)
        stack.push_async_callback(commons.teams.counted)
        stack.push_async_callback(runs.close, 0 if visiting else _DRAIN_SECONDS)
        if not visiting:
            concierge.start()
            stack.callback(asyncio.create_task(_load_the_rest()).cancel)

        stack.push_async_callback(services.mcp.close)
        sign_in = SignIn(
            settings,
            http,
            authenticate,
            owner_token=token,
            installation=seed,
            plugin_of=partial(plugin_tokens.holder, database),
            sign_outs=Flags(database, "signed-out"),
        )
        stack.callback(sign_in.close)
        yield Parts(services, app.build(services, sign_in))


async def _load_the_rest() -> None:
    """Or else its first user would hold up every stream while it loads."""
    await asyncio.sleep(_FIRST_REQUESTS_SECONDS)
    await asyncio.to_thread(app.load_the_rest)


def _prepare_files(settings: Settings, authenticate: Authenticate | None) -> str:
    """Makes the data folder, and returns the owner token."""
    try:
        prepare_data_dir(settings)
        return owner_token(settings)
    except SettingsError:
        # On PostgreSQL, with another way to sign in, a worker needs no disk.
        other_way = authenticate or settings.jwt_secret or settings.jwks_url or settings.proxy
        if not settings.database_url or not (settings.token or other_way):
            raise
        return settings.token or new_secret()
