"""Stops another client's reply. This is the only place that asks the gateway for admin scope."""

import asyncio
from typing import Any

from frontdesk.core.errors import Forbidden
from frontdesk.gateway import errors, handshake
from frontdesk.gateway.dialer import Dialer, request
from frontdesk.gateway.errors import Refused
from frontdesk.gateway.socket import GatewaySocket

_NOT_GRANTED = "The gateway lets only the device that asked for this reply stop it. Stop it there."


async def stop(socket: GatewaySocket, dialer: Dialer, key: str, run_id: str) -> bool:
    """False if that run had ended. Naming it spares any other that has begun since."""
    params = {"key": key, "runId": run_id}
    try:
        answer = await socket.call("sessions.abort", **params)
    except Refused as refusal:
        if refusal.reason != errors.ANOTHERS_RUN:
            raise
        answer = await _abort_as_admin(dialer, params)
    return bool(answer["status"] == "aborted")


async def _abort_as_admin(dialer: Dialer, params: dict[str, str]) -> Any:
    """With no device, the gateway grants this only to its own token on its own machine.

    With one, a remote gateway would ask its owner to make that device an admin for good.
    """
    try:
        async with (
            dialer.connect(None, [handshake.ADMIN_SCOPE]) as (ws, _),
            asyncio.timeout(dialer.settings.timeout_ms / 1000),
        ):
            return await request(ws, "sessions.abort", params)
    except Refused as refusal:
        if refusal.code == "OPENCLAW_UNAUTHORIZED" or refusal.reason == errors.ANOTHERS_RUN:
            raise Forbidden(_NOT_GRANTED) from None
        raise
