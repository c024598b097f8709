"""A prepared statement gives what SQLAlchemy's own execution would."""

from sqlalchemy import bindparam, select, update

from frontdesk.store import conversations, tables
from frontdesk.store.prepared import Prepared
from frontdesk.store.records import Conversation

_c = tables.conversations.c


async def test_values_and_constants_are_converted_both_ways(database):
    stored = Conversation("concierge", "team", "user", "100% 'quoted' :name ? %(x)s", pinned=True)
    stored.details.taint = ["payroll"]
    await database.write(conversations.add, stored)
    query = select(tables.conversations).where(_c.kind == "concierge", _c.id == bindparam("id"))
    rows = await database.read(Prepared(query.limit(5)).rows, id=stored.id)
    expected = await database.read(lambda it: it.execute(query, {"id": stored.id}).all())
    assert rows == list(map(tuple, expected))
    assert rows[0][-1] is True
    assert await database.read(conversations.get, stored.id) == stored


async def test_the_names_given_choose_the_columns_of_an_update(database):
    stored = Conversation("concierge", "team", "user", "Before")
    await database.write(conversations.add, stored)
    change = Prepared(update(tables.conversations).where(_c.id == bindparam("which")))
    assert await database.write(change.run, which=stored.id, title="After") == 1
    assert await database.write(change.run, which=stored.id, pinned=True) == 1
    assert await database.write(change.run, which="nobody", pinned=True) == 0
    changed = await database.read(conversations.get, stored.id)
    assert (changed.title, changed.pinned) == ("After", True)
