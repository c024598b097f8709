"""`frontdesk erase`."""

import asyncio
from datetime import date

import typer

from frontdesk.cli.db import require_database
from frontdesk.cli.target import named_actor, visit
from frontdesk.core.actor import ADMIN, Actor
from frontdesk.core.admin import Erased
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Settings
from frontdesk.desk import Desk
from frontdesk.oversight.erasure import erase


def run(settings: Settings, team: str, user: str | None, before: date | None, yes: bool) -> None:
    if user is not None and not user.strip():
        raise SettingsError("--user is blank. Leave it out to erase from every user.")
    if not user and not before:
        raise SettingsError("Say what to erase, with --user, --before or both.")
    require_database(settings.database_url, settings)
    whose = f"of {user}" if user else "of every user"
    when = f" from before {before}" if before else ""
    if not yes:
        typer.confirm(f"Erase all {whose} in the team {team}{when}, for good?", abort=True)
    erased = asyncio.run(_erase(settings, named_actor("command", [ADMIN], team), user, before))
    print(
        f"Erased {erased.conversations:,} conversations, {erased.files:,} files and the arguments"
        f" of {erased.audit_entries:,} audit entries."
    )
    if erased.gateway_sessions:
        print("The gateway still has these sessions. Delete them there:")
        print(*erased.gateway_sessions, sep="\n")


async def _erase(settings: Settings, actor: Actor, user: str | None, before: date | None) -> Erased:
    desk = Desk()
    desk.settings = settings
    async with visit(desk) as services:
        return await erase(services.commons, services.gateways, actor, user, before)
