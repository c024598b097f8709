"""Each team's settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select, union

from frontdesk.core.admin import TeamSettings
from frontdesk.store import tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.upserts import upsert

_MOST_NAMES = 1_000
_c = tables.team_settings.c
_SETTINGS = Prepared(select(_c.name, _c.value).where(_c.team == bindparam("team")))
_PUT = upsert(tables.team_settings, value="excluded.value")
_LOCK = upsert(tables.team_settings, value="old.value")


def settings(connection: Connection, team: str) -> TeamSettings:
    return TeamSettings.model_validate(dict(_SETTINGS.rows(connection, team=team)))


def lock(connection: Connection, team: str) -> TeamSettings:
    """The settings, which no other admin can change before this transaction ends."""
    connection.execute(_LOCK, {"team": team, "name": "enabledSlices", "value": None})
    return settings(connection, team)


def put(connection: Connection, team: str, values: Mapping[str, Any]) -> None:
    """`values` are by JSON name."""
    for name, value in values.items():
        connection.execute(_PUT, {"team": team, "name": name, "value": value})


def names(connection: Connection) -> Sequence[str]:
    """The teams that have users or settings."""
    both = union(select(tables.users.c.team), select(_c.team))
    return connection.scalars(both.order_by("team").limit(_MOST_NAMES)).all()
