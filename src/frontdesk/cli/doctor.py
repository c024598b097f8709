"""`frontdesk doctor`."""

import asyncio
import logging
from collections.abc import AsyncIterator
from pathlib import Path

from frontdesk.api import issuer_keys
from frontdesk.api.services import Services
from frontdesk.cli.findings import Finding
from frontdesk.cli.gateway_checks import check_gateway
from frontdesk.cli.slice_checks import check_slices
from frontdesk.cli.target import find_desk, visit
from frontdesk.config import local_openclaw, mistyped_variables, resolve_gateway
from frontdesk.core.errors import DeskError, SettingsError, StoreError
from frontdesk.core.settings import Settings
from frontdesk.desk import Desk
from frontdesk.models.causes import ASK_ADMIN
from frontdesk.models.errors import ModelFault
from frontdesk.models.session import Http

_SECRET_CHARS = 32
_TOKEN_CHARS = 16


def doctor(target: str | None, data_dir: Path | None) -> int:
    """Returns the exit status."""
    # Whatever would be logged comes as a finding.
    logging.getLogger("frontdesk").setLevel(logging.ERROR)
    try:
        desk = find_desk(target, data_dir)
    except SettingsError as error:
        Finding("FAULT", "settings", str(error)).show()
        return 1
    return asyncio.run(_report(desk))


async def _report(desk: Desk) -> int:
    faults = 0
    async for finding in _check(desk):
        finding.show()
        faults += finding.level == "FAULT"
    print(f"\nFaults to fix: {faults}." if faults else "\nNo faults.")
    return 1 if faults else 0


async def _check(desk: Desk) -> AsyncIterator[Finding]:
    settings = desk.settings
    yield Finding("ok", "settings", f"The data folder is {settings.data_dir}.")
    for warning in mistyped_variables():
        yield Finding("warn", "settings", warning)
    yield _check_sign_in(desk)
    if settings.jwks_url:
        yield await _check_issuer(settings.jwks_url)
    try:
        async with visit(desk) as services:
            kind = "PostgreSQL" if settings.database_url else "SQLite"
            await services.runs.require_ready()
            yield Finding("ok", "database", f"{kind} takes writes, and its tables are current.")
            async for finding in check_slices(services):
                yield finding
            async for finding in _check_chat(services):
                yield finding
    except SettingsError as error:
        yield Finding("FAULT", "settings", str(error))
    except StoreError as error:
        yield Finding("FAULT", "database", _explain_database(error, settings))


def _check_sign_in(desk: Desk) -> Finding:
    settings = desk.settings
    for name, least in (("token", _TOKEN_CHARS), ("jwt_secret", _SECRET_CHARS)):
        if 0 < len(getattr(settings, name) or "") < least:
            problem = f"FRONTDESK_{name.upper()} has under {least} characters and can be guessed."
            return Finding("warn", "sign-in", f"{problem} To make one: openssl rand -hex 32")
    ways = {
        "the owner token": True,
        "tokens signed with jwt_secret": settings.jwt_secret,
        "tokens signed with the keys at jwks_url": settings.jwks_url,
        "your application's own login": desk.authenticate,
        "the proxy's headers": settings.proxy,
    }
    return Finding("ok", "sign-in", f"By {', '.join(way for way in ways if ways[way])}.")


async def _check_issuer(url: str) -> Finding:
    try:
        async with Http() as http:
            keys = await issuer_keys.fetch(http, url)
    except issuer_keys.Unreadable as error:
        fix = "Use the jwks_uri that your provider lists at /.well-known/openid-configuration."
        way = "HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE apply."
        return Finding("FAULT", "sign-in", f"{error}\n{fix}\n{way}")
    return Finding("ok", "sign-in", f"Keys at jwks_url: {len(keys)}.")


def _explain_database(error: StoreError, settings: Settings) -> str:
    # The driver's own words, which callers over HTTP never get.
    cause = str(getattr(error.__cause__, "orig", error.__cause__) or error).partition("\n")[0]
    if settings.database_url:
        return f"{cause}\nCheck FRONTDESK_DATABASE_URL, and that the server runs."
    return f"{cause}\nCheck the disk and {settings.data_dir}, or restore a backup."


async def _check_chat(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    for gateway in services.gateways:
        try:
            gateway.require_configured()
        except DeskError as error:
            mistake = not gateway.name and resolve_gateway(settings).problem
            yield Finding("FAULT" if mistake else "warn", "gateway", error.message)
        else:
            async for finding in check_gateway(gateway, settings):
                yield finding
    try:
        local_openclaw()
    except SettingsError as error:
        if str(error) != resolve_gateway(settings).problem:
            yield Finding("warn", "settings", str(error))
    yield await _check_model(services)


async def _check_model(services: Services) -> Finding:
    try:
        name = await services.concierge.check_model()
    except DeskError as error:
        settings = services.settings
        has_gateway = any(gateway.settings.configured for gateway in services.gateways)
        has_slices = any(services.commons.catalog)
        if settings.model or settings.model_url or has_slices or not has_gateway:
            return Finding("FAULT", "model", _explain_model(error))
        return Finding("warn", "model", f"The concierge cannot answer. {_explain_model(error)}")
    return Finding("ok", "model", f"{name} answers, and calls tools.")


def _explain_model(error: DeskError) -> str:
    if not isinstance(error, ModelFault):
        return error.message
    problem = error.message.removesuffix(ASK_ADMIN).strip()
    detail = error.detail and f"In detail: {error.detail}"
    return "\n".join(filter(None, (problem, detail, error.fix)))
