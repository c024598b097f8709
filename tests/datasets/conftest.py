import pytest

from frontdesk.slices.datasets import knowledge
from frontdesk.slices.sql.databases import address_of, database_at
from tests.datasets.databases import KINDS, Scratch
from tests.datasets.shop import Shop
from tests.rigs.mariadb import ScratchMariaDb


@pytest.fixture(autouse=True)
def time_for_notes(monkeypatch):
    """So that a busy machine drops none."""
    monkeypatch.setattr("frontdesk.slices.query.notes._SECONDS_OTHERWISE", 60)
    monkeypatch.setattr("frontdesk.slices.query.notes._SECONDS_WHEN_EMPTY", 60)


@pytest.fixture(scope="session")
def mariadb():
    with ScratchMariaDb() as server:
        yield server


@pytest.fixture(scope="session")
def lasting_database(request, tmp_path_factory):
    def new(kind):
        if kind == "sqlite":
            return Scratch(kind, str(tmp_path_factory.mktemp("data") / "a #b.sqlite"))
        server = request.getfixturevalue("postgres" if kind == "postgres" else "mariadb")
        return Scratch(kind, server.create_database())

    return new


@pytest.fixture(scope="session")
def emptied_databases():
    """Of PostgreSQL, where a new one takes far longer to make and remove than to empty."""
    return []


@pytest.fixture
def new_database(lasting_database, emptied_databases):
    made = []

    def new(kind):
        is_ready = kind == "postgres" and emptied_databases
        made.append(emptied_databases.pop() if is_ready else lasting_database(kind))
        return made[-1]

    yield new
    for each in made:
        if each.kind == "postgres":
            each.run("DROP SCHEMA IF EXISTS public, crm CASCADE", "CREATE SCHEMA public")
            knowledge.forget(database_at(*address_of("t", each.url)))
            emptied_databases.append(each)


@pytest.fixture(scope="session", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def database(new_database, kind):
    return new_database(kind)


@pytest.fixture(scope="session")
def shops(lasting_database):
    """By kind, for tests that change nothing."""
    made = {}
    return lambda kind: made.get(kind) or made.setdefault(kind, Shop(lasting_database(kind)))


@pytest.fixture
def shop(shops, kind):
    return shops(kind)
