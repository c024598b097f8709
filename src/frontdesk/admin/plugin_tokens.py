"""The tokens of the host plugins, and their roles. Only their hashes are stored."""

import hashlib
import json
import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Literal, NamedTuple, get_args

from sqlalchemy import Connection

from frontdesk.core.actor import ADMIN, SERVICE
from frontdesk.store import meta
from frontdesk.store.database import Database

PluginName = Literal["kitchen", "openclaw"]
PREFIX = "fdp_"
_PLUGINS: tuple[PluginName, ...] = get_args(PluginName)
_OWN_ROLE: dict[PluginName, str] = {"kitchen": ADMIN, "openclaw": SERVICE}


class Holder(NamedTuple):
    plugin: PluginName
    roles: frozenset[str]


class _Stored(NamedTuple):
    digest: str
    more_roles: str
    """A JSON list."""


async def issue(database: Database, plugin: PluginName, roles: Collection[str] = ()) -> str:
    """A new token, which replaces the plugin's last one. It has `roles` beside the plugin's own."""
    token = PREFIX + secrets.token_urlsafe(32)
    await database.write(_put, plugin, _Stored(_digest(token), json.dumps(sorted(roles))))
    return token


@asynccontextmanager
async def on_trial(
    database: Database, plugin: PluginName, roles: Collection[str]
) -> AsyncIterator[str]:
    """`issue`, but the last token is good again if the block fails."""
    last = await database.read(_get, plugin)
    try:
        yield await issue(database, plugin, roles)
    except BaseException:
        await database.write(_put, plugin, last)
        raise


async def holder(database: Database, token: str) -> Holder | None:
    for plugin in _PLUGINS:
        stored = await database.peek(_get, plugin)
        if stored.digest == _digest(token):
            return Holder(plugin, frozenset([_OWN_ROLE[plugin], *json.loads(stored.more_roles)]))
    return None


def _get(connection: Connection, plugin: PluginName) -> _Stored:
    # The roles first: a token that is being replaced must never meet its successor's.
    roles = meta.get(connection, f"roles.{plugin}") or "[]"
    return _Stored(meta.get(connection, f"token.{plugin}") or "", roles)


def _put(connection: Connection, plugin: PluginName, stored: _Stored) -> None:
    meta.put(connection, f"token.{plugin}", stored.digest)
    meta.put(connection, f"roles.{plugin}", stored.more_roles)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
