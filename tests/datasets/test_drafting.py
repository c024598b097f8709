"""`frontdesk datasets`: the printed module is run, and asked questions."""

import pytest
from typer.testing import CliRunner

from frontdesk.cli.commands import app
from frontdesk.core.errors import SettingsError
from tests.datasets.databases import view


def printed(*arguments):
    return CliRunner().invoke(app, ["datasets", *arguments], catch_exceptions=False).stdout


def test_the_module_answers_questions_and_holds_no_secret(database, monkeypatch):
    mark = "`" if database.kind == "mysql" else '"'
    database.run(
        """CREATE TABLE users (id INTEGER PRIMARY KEY, name VARCHAR(20), password_hash VARCHAR(20),
           apiToken VARCHAR(20), password_changed DATE, boss_id INTEGER,
           FOREIGN KEY (boss_id) REFERENCES users (id))""",
        f"""CREATE TABLE {mark}Order Lines{mark} ({mark}order{mark} INTEGER, buyer_id INTEGER,
            seller_id INTEGER, product_id INTEGER, ticket_id INTEGER, placed CLOCK,
            FOREIGN KEY (buyer_id) REFERENCES users (id),
            FOREIGN KEY (seller_id) REFERENCES users (id))""",
        f"CREATE TABLE products (id INTEGER, {mark}it's\\n{mark} VARCHAR(20))",
        "CREATE TABLE tickets (id INTEGER PRIMARY KEY)",
        "CREATE TABLE alembic_version (version VARCHAR(20))",
        "CREATE VIEW names AS SELECT name FROM users",
    )
    database.insert("users", [(1, "Ada", "x", "y", None, None), (2, "Bo", "x", "y", None, 1)])
    database.insert("products", [(7, "Tent")])
    database.insert("tickets", [(1,)])
    lines = [(index, 2, 1, 7, 99, "2026-02-01 00:00:00") for index in range(5)]
    database.insert(f"{mark}Order Lines{mark}", lines)

    text = printed(database.url)
    secrets = [line.strip() for line in text.splitlines() if "_hash" in line or "oken" in line]
    assert len(secrets) == 2
    assert all(line.startswith("#") for line in secrets)
    assert (database.engine.url.password or "no password") not in text

    monkeypatch.setenv("DATABASE_URL", database.url)
    module = {}
    exec(text, module)
    ids = [each.id for each in module["desk"].slices]
    assert ids == ["names", "order_lines", "products", "tickets", "users"]
    datasets = view(module["datasets"], time_zone="America/New_York")
    assert datasets.run("users", {}).columns == ["id", "name", "password_changed", "boss_id"]
    assert "ticket (" not in datasets.describe("order_lines")
    select = ["buyer.boss.name", 'product."it\'s\\n"', "placed", "sum(order)"]
    assert datasets.run("order_lines", {"select": select}).rows == [
        ["Ada", "Tent", "2026-02-01", 10]
    ]
    assert datasets.run("users", {"select": ["name", "count(order_lines_seller)"]}).rows == [
        ["Ada", 5],
        ["Bo", 0],
    ]


def module_of(text):
    module = {}
    exec(text, module)
    return {each.id: each for each in module["datasets"]}


def test_an_untidy_file_gives_its_meant_types_and_links(new_database):
    database = new_database("sqlite")
    database.run(
        "CREATE TABLE users (id INTEGER PRIMARY KEY, manager_id INTEGER)",
        "CREATE TABLE profiles (user_id INTEGER PRIMARY KEY REFERENCES users)",
        "CREATE TABLE stores (id INTEGER PRIMARY KEY, manager_id INTEGER, parent_id INTEGER)",
        'CREATE TABLE "Aufträge" (user_id INT, created_at INT, total TEXT, zip TEXT, size TEXT)',
        "CREATE VIRTUAL TABLE notes USING fts5(body)",
        "CREATE TABLE gone (a)",
        "CREATE VIEW broken AS SELECT * FROM gone",
        "DROP TABLE gone",
    )
    database.insert("users", [(1, 1)])
    database.insert("profiles", [(1,)])
    database.insert("stores", [(1, 1, 1)])
    rows = [(1, 1769902200, str(9**n), str(9**n), "42") for n in range(5)]
    database.insert('"Aufträge"', rows)
    text = printed(database.url)
    assert '# Left out, since they cannot be read: "broken"' in text
    datasets = module_of(text)
    assert {id: [each.target for each in datasets[id].links.values()] for id in datasets} == {
        "auftrage": ["users"],
        "notes": [],
        "profiles": ["users"],
        "stores": ["stores"],
        "users": ["users"],
    }
    assert list(datasets["stores"].links) == ["parent"]
    asked = view(list(datasets.values()))
    query = {"select": ["created_at::date", "total", "zip", "size"], "where": "total > 999"}
    assert asked.run("auftrage", query).rows == [["2026-01-31", 6561, "6561", "42"]]
    assert "users (only those whose manager_id is this row's id)" in asked.describe("users")


def test_several_schemas_are_linked(new_database, monkeypatch):
    database = new_database("postgres")
    database.run(
        "CREATE SCHEMA crm",
        "CREATE TABLE users (id bytea PRIMARY KEY, name text)",
        "CREATE TABLE crm.users (owner_id bytea REFERENCES public.users, deals integer)",
        "INSERT INTO users VALUES ('a', 'Ada')",
        "INSERT INTO crm.users VALUES ('a', 3)",
    )
    assert '# Other schemas, which --schema can name: "crm"' in printed(database.url)
    monkeypatch.setenv("DATABASE_URL", database.url)
    datasets = view(list(module_of(printed(database.url, "--schema", "public, crm")).values()))
    assert datasets.run("crm_users", {"select": ["owner.name", "deals"]}).rows == [["Ada", 3]]


def test_another_schema_with_comments_and_choices(new_database):
    database = new_database("postgres")
    database.run(
        "CREATE SCHEMA crm",
        "CREATE TYPE stage AS ENUM ('open', 'won')",
        "CREATE TABLE crm.deals (stage stage)",
        "COMMENT ON TABLE crm.deals IS 'One \"deal\"\n each'",
        "COMMENT ON COLUMN crm.deals.stage IS 'Where it stands.'",
    )
    text = printed(database.url, "--schema", "crm")
    compile(text, "datasets.py", "exec")
    assert "FROM crm.deals" in text
    assert "Where it stands. One of open, won" in text
    with pytest.raises(SettingsError, match="give --schema"):
        printed(database.url)
    with pytest.raises(SettingsError, match="cannot be read") as caught:
        printed(database.url.replace("@", "wrong@"))
    assert "wrong" not in str(caught.value)


@pytest.mark.parametrize(
    ("target", "says"),
    [("missing.db", "no file"), (__file__, "not a database"), ("oracle://x/y", "SQLite file or")],
)
def test_what_is_not_a_database_is_named(target, says):
    with pytest.raises(SettingsError, match=says):
        printed(target)
