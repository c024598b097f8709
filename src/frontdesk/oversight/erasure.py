"""Erasing one user, or all before a date. Nothing calls this on a timer."""

import asyncio
from datetime import UTC, date, datetime, time, timedelta

from frontdesk.commons import Commons
from frontdesk.core import access
from frontdesk.core.actor import Actor
from frontdesk.core.admin import Erased
from frontdesk.core.errors import GatewayError, Invalid
from frontdesk.gateway import Gateway, Gateways
from frontdesk.store import erasure, traces


async def erase(
    commons: Commons,
    gateways: Gateways,
    actor: Actor,
    user_id: str | None = None,
    before: date | None = None,
) -> Erased:
    """Erase in `actor`'s team. If it is cut short, doing it again finishes it."""
    access.require(actor, "administer")
    if user_id is None and before is None:
        raise Invalid("before", "is needed unless a user is named")
    scope = erasure.Scope(actor.team, user_id, _start_of(before) if before else None)
    detail = {"userId": user_id, "before": before and before.isoformat()}
    await commons.teams.record(actor, "erase", {name: it for name, it in detail.items() if it})
    # It goes on if the caller leaves: half an erasure serves no one.
    return await asyncio.shield(_erase(commons, gateways.for_team(actor.team), scope))


async def _erase(commons: Commons, gateway: Gateway, scope: erasure.Scope) -> Erased:
    database = commons.database
    await commons.conversations.end_runs(await database.read(erasure.under_way, scope))
    await commons.teams.counted()
    entries = 0
    after: int | None = 0
    while after is not None:
        emptied, after = await database.write(erasure.some_arguments, scope, after)
        entries += emptied
    conversations = 0
    files = 0
    private: list[str] = []
    staying: list[str] = []
    while True:
        removed = await database.write(erasure.some_conversations, scope)
        if removed is None:
            break
        conversations += len(removed.changed) if removed.whole else 0
        files += removed.files
        for conversation in removed.changed:
            commons.runs.notices.publish(conversation)
            if conversation.session_key:
                whole_chat = removed.whole and conversation.kind == "agent"
                here = conversation.gateway == gateway.name
                (private if whole_chat and here else staying).append(conversation.session_key)
    await database.write(erasure.usage_and_name, scope)
    await traces.rewrite(database)
    staying += await _delete_there(gateway, private)
    return Erased(
        conversations=conversations, files=files, audit_entries=entries, gateway_sessions=staying
    )


async def _delete_there(gateway: Gateway, keys: list[str]) -> list[str]:
    """Returns the sessions that the gateway still has. After one fault it is asked no more."""
    for index, key in enumerate(keys):
        try:
            await gateway.delete_session(key)
        except GatewayError:
            return keys[index:]
    return []


def _start_of(day: date) -> int:
    if day > datetime.now(UTC).date() + timedelta(days=1):
        raise Invalid("before", "must be tomorrow at the latest")
    return max(0, round(datetime.combine(day, time(), UTC).timestamp() * 1000))
