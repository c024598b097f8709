"""The tokens of the host plugins. Only their hashes are stored."""

import hashlib
import secrets
from typing import Literal, get_args

from frontdesk.store import meta
from frontdesk.store.database import Database

PluginName = Literal["kitchen", "openclaw"]
_PLUGINS: tuple[PluginName, ...] = get_args(PluginName)
PREFIX = "fdp_"


async def issue(database: Database, plugin: PluginName) -> str:
    """A new token, which replaces the plugin's last one."""
    token = PREFIX + secrets.token_urlsafe(32)
    await database.write(meta.put, f"token.{plugin}", _digest(token))
    return token


async def holder(database: Database, token: str) -> PluginName | None:
    for plugin in _PLUGINS:
        if await database.peek(meta.get, f"token.{plugin}") == _digest(token):
            return plugin
    return None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
