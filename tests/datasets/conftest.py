import pytest

from tests.datasets.databases import KINDS, Scratch
from tests.datasets.shop import Shop
from tests.rigs.mariadb import ScratchMariaDb


@pytest.fixture(scope="session")
def mariadb():
    with ScratchMariaDb() as server:
        yield server


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    made = []

    def new(kind):
        if kind == "sqlite":
            url = str(tmp_path_factory.mktemp("data") / "a #b.sqlite")
        else:
            server = request.getfixturevalue("postgres" if kind == "postgres" else "mariadb")
            url = server.create_database()
        made.append(Scratch(kind, url))
        return made[-1]

    yield new
    for each in made:
        each.engine.dispose()


@pytest.fixture(scope="session", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def database(new_database, kind):
    return new_database(kind)


@pytest.fixture(scope="session")
def shops(new_database):
    """By kind, for tests that change nothing."""
    made = {}
    return lambda kind: made.get(kind) or made.setdefault(kind, Shop(new_database(kind)))


@pytest.fixture
def shop(shops, kind):
    return shops(kind)
