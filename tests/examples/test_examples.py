"""Each example, started the way that its docstring says."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
from websockets.sync.client import connect

from frontdesk.cli.listening import accepts
from frontdesk.testing import Call, Hold, wait_until
from frontdesk.testing.process import Child, free_port
from tests.commands import model_variables, serving
from tests.concierge.host import API, User
from tests.docs.pages import examples
from tests.hosts.nginx import nginx
from tests.site import Socket

EXAMPLES = Path(__file__).parents[2] / "examples"
DJANGO_ROWS = """
from django.core.management import call_command
call_command("migrate", verbosity=0)
call_command("migrate", run_syncdb=True, verbosity=0)
from django.contrib.auth.models import Group, User
from django_shop.models import Order
for name, total in (("manager", "4217.50"), ("clerk", "980")):
    user = User.objects.create_user(name, password="secret", is_staff=True)
    Order.objects.create(seller=user, day="2026-05-04", total=total)
Group.objects.create(name="finance").user_set.add(User.objects.get(username="manager"))
"""
# With connections that Django would keep for ever, on a database that counts them.
ON_POSTGRES = """
from django_shop.settings import *
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from psycopg.conninfo import conninfo_to_dict

ALLOWED_HOSTS = ["127.0.0.1", ".shop.example"]
url = conninfo_to_dict(%r)
where = {name.upper(): url.get(name, "") for name in ("host", "port", "user", "password")}
engine = "django.db.backends.postgresql"
DATABASES = {"default": {"ENGINE": engine, "NAME": url["dbname"], **where}}
DATABASES["default"]["CONN_MAX_AGE"] = None

@receiver(connection_created)
def name_it(connection, **_):
    connection.connection.execute("SET application_name = 'django'")
"""
LOGGED_IN = """
from django.test import Client
browser = Client()
browser.force_login(User.objects.get(username="clerk"))
open("session", "w").write(browser.session.session_key)
"""
ROTATED = """
from django_shop.settings import *

SECRET_KEY_FALLBACKS = [SECRET_KEY]
SECRET_KEY = "the new key"
"""
WITH_FUNCTIONS = """
import gc
from django_shop.desk import Order, desk
from frontdesk import Table

gc.disable()  # Or a connection that was left open could be closed by luck.

@desk.slice()
def lazily():
    return Table(Order.objects.order_by("total").values("total").iterator())

@desk.slice()
async def by_async_orm():
    return Table([{"orders": await Order.objects.acount()}])
"""
OTHER_CONNECTIONS = """
SELECT state FROM pg_stat_activity WHERE datname = current_database()
AND backend_type = 'client backend' AND pid <> pg_backend_pid()
"""
DJANGOS_CONNECTIONS = f"{OTHER_CONNECTIONS} AND application_name = 'django'"
TOTAL = {"select": ["sum(total) as total"]}


def variables(model, **more):
    found_in = os.pathsep.join([str(EXAMPLES), str(Path.cwd())])
    return model_variables(model) | {"PYTHONPATH": found_in, "PYTHONUNBUFFERED": "1"} | more


def run(env, *command):
    subprocess.run([sys.executable, "-m", *command], env=os.environ | env, check=True)


@contextmanager
def host_server(program, app, env):
    port = free_port()
    address = ["--port", str(port)] if program == "uvicorn" else ["--bind", f"127.0.0.1:{port}"]
    command = [sys.executable, "-m", program, app, *address]
    server = Child(command, Path("host.log"), env=os.environ | env)
    try:
        server.wait_ready(lambda: accepts("127.0.0.1", port))
        yield f"http://127.0.0.1:{port}"
    finally:
        server.stop()


@contextmanager
def visitor(url):
    with User(base_url=f"{url}/desk", timeout=60, trust_env=False) as user:
        assert user.get(f"{API}/slices").status_code == 401
        yield user


@contextmanager
def beside_gunicorn(app, desk, env):
    """gunicorn has one sync worker, as by default."""
    with ExitStack() as stack:
        host = stack.enter_context(host_server("gunicorn", app, env))
        served = stack.enter_context(serving("serve", desk, **env))
        url = stack.enter_context(nginx(examples("docs/hosts.md", "nginx")[0], served.url, host))
        yield stack.enter_context(visitor(url)), url, served


def rows(user, model, name, arguments=None):
    """The rows that `user` gets when the model reads a slice, or None."""
    reads = user.ask(model.script(Call(f"read_{name}", arguments or {}), "Done.").marker).all(
        "slice"
    )
    return reads[0]["table"]["rows"] if reads else None


def log_in_to_django(user, url, name):
    user.cookies.clear()
    token = user.get(f"{url}/admin/login/").cookies["csrftoken"]
    form = {"username": name, "password": "secret", "csrfmiddlewaretoken": token}
    assert user.post(f"{url}/admin/login/", data=form).status_code == 302


def test_fastapi(model):
    with host_server("uvicorn", "fastapi_shop:app", variables(model)) as url, visitor(url) as user:
        sessions = dict(re.findall(r"as (\w+): .*session=(\S+)", Path("host.log").read_text()))
        assert "<frontdesk-chat" in user.get(f"{url}/?session={sessions['clerk']}").text
        by_store = {"select": ["store", "sum(revenue)"]}
        assert rows(user, model, "sales", by_store) == [["South", 980]]
        assert rows(user, model, "cash_balance") is None

        user.get(f"{url}/?session={sessions['manager']}")
        assert len(rows(user, model, "sales", by_store)) == 2
        answer = user.ask(model.script(Call("read_cash_balance"), "It is 18250.").marker)
        assert answer.end["sources"][0]["figures"] == ["18250"]


def test_django_on_asgi_keeps_a_login_when_its_secret_key_is_rotated(model):
    env = variables(model, DJANGO_SETTINGS_MODULE="django_shop.settings")
    run(env, "django", "shell", "-c", DJANGO_ROWS + LOGGED_IN)
    Path("rotated.py").write_text(ROTATED)
    env["DJANGO_SETTINGS_MODULE"] = "rotated"
    with host_server("uvicorn", "django_shop.asgi:application", env) as url, visitor(url) as user:
        user.cookies["sessionid"] = Path("session").read_text()
        assert rows(user, model, "my_orders", TOTAL) == [[980]]
        assert user.get("/api/me").json()["name"] == "clerk"


def test_django_beside_gunicorn(model, postgres_url):
    Path("on_postgres.py").write_text(ON_POSTGRES % postgres_url)
    Path("with_functions.py").write_text(WITH_FUNCTIONS)
    env = variables(model, DJANGO_SETTINGS_MODULE="on_postgres")
    run(env, "django", "shell", "-c", DJANGO_ROWS)
    with (
        beside_gunicorn("django_shop.wsgi", "with_functions", env) as (user, url, served),
        psycopg.connect(postgres_url, autocommit=True) as database,
    ):
        log_in_to_django(user, url, "clerk")
        assert rows(user, model, "lazily") == [[980], [4217.5]]
        assert rows(user, model, "by_async_orm") == [[2]]
        # Only gunicorn's own is left. Datasets have a pool apart.
        wait_until(lambda: len(database.execute(DJANGOS_CONNECTIONS).fetchall()) == 1)

        assert rows(user, model, "my_orders", TOTAL) == [[980]]
        assert rows(user, model, "all_orders", TOTAL) is None
        log_in_to_django(user, url, "manager")
        assert rows(user, model, "all_orders", {"select": ["revenue"]}) == [[5197.5]]
        assert user.get("/api/me", headers={"Host": "www.shop.example"}).is_success
        assert user.get("/api/me", headers={"Host": "other.example"}).status_code == 403

        cookie = {"Cookie": f"sessionid={user.cookies['sessionid']}"}
        with connect(f"ws{url[4:]}/desk/ws", additional_headers=cookie, proxy=None) as connection:
            socket = Socket(connection)
            assert socket.request("connect")["ok"]
            database.execute("UPDATE auth_user SET is_active = false")
            assert socket.request("currychat.sessions.list")["error"]["code"] == "UNAUTHENTICATED"

        # nginx has taken the prefix off, and the link must lead back under it.
        page = user.get("/", params={"token": served.token}, follow_redirects=True)
        assert (page.status_code, str(page.url)) == (200, f"{url}/desk/")
        assert user.get("/api/me").json()["id"] == "owner"


def test_flask_beside_gunicorn(model, postgres_url):
    database_url = postgres_url.replace("postgresql://", "postgresql+psycopg://")
    env = variables(model, SECRET_KEY="k" * 32, DATABASE_URL=database_url)
    for who in (["clerk"], ["manager", "--group", "finance"]):
        run(env, "flask", "--app", "flask_shop", "add-user", *who, "--password", "secret")
    with (
        beside_gunicorn("flask_shop:app", "flask_shop", env) as (user, url, _),
        psycopg.connect(postgres_url, autocommit=True) as database,
    ):
        user.post(f"{url}/login", data={"name": "clerk", "password": "secret"})
        assert rows(user, model, "orders", TOTAL) == [[980.5]]
        user.post(f"{url}/login", data={"name": "manager", "password": "secret"})
        assert rows(user, model, "orders", TOTAL) == [[1961]]
        answer = user.ask(model.script(Call("read_staff_count"), "There are 2.").marker)
        assert answer.all("slice")[0]["text"] == "2 people."
        unfinished = f"{OTHER_CONNECTIONS} AND state = 'idle in transaction'"
        wait_until(lambda: not database.execute(unfinished).fetchall())

        hold = Hold()
        question = {"message": model.script("Thinking", hold).marker}
        with user.stream("POST", f"{API}/chat", json=question) as streaming:
            assert next(streaming.iter_lines())
            assert "<frontdesk-chat" in user.get(f"{url}/").text
            hold.release()
