"""An agent's calls that reached another worker than their run's. A row lasts for one call."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from frontdesk.store import tables

_table = tables.relayed_calls
_c = _table.c


class Relayed(NamedTuple):
    id: str
    tool: str
    arguments: str


def post(connection: Connection, run_id: str, call: Relayed) -> None:
    connection.execute(insert(_table), {"run_id": run_id, **call._asdict()})


def waiting(connection: Connection, run_id: str) -> list[Relayed]:
    query = select(_c.id, _c.tool, _c.arguments).where(_c.run_id == run_id, _c.answer.is_(None))
    return [Relayed(*row) for row in connection.execute(query)]


def answer(connection: Connection, call_id: str, text: str) -> None:
    connection.execute(update(_table).where(_c.id == call_id).values(answer=text))


def answer_of(connection: Connection, call_id: str) -> str | None:
    text: str | None = connection.scalar(select(_c.answer).where(_c.id == call_id))
    return text


def remove(connection: Connection, call_id: str) -> None:
    connection.execute(delete(_table).where(_c.id == call_id))
