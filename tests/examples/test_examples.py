"""Each example, started the way that its docstring says."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from frontdesk.cli.listening import accepts
from frontdesk.testing import Call
from frontdesk.testing.process import Child, free_port
from tests.concierge.host import API, User

EXAMPLES = Path(__file__).parents[2] / "examples"
DJANGO_ROWS = """
from django.contrib.auth.models import Group, User
from django_shop.models import Order
for name, total in (("manager", "4217.50"), ("clerk", "980")):
    user = User.objects.create_user(name, password="secret", is_staff=True)
    Order.objects.create(seller=user, day="2026-05-04", total=total)
Group.objects.create(name="finance").user_set.add(User.objects.get(username="manager"))
"""


def environment(model):
    return os.environ | {
        "PYTHONPATH": str(EXAMPLES),
        "PYTHONUNBUFFERED": "1",
        "DJANGO_SETTINGS_MODULE": "django_shop.settings",
        "FRONTDESK_MODEL": "scripted",
        "FRONTDESK_MODEL_URL": model.url,
    }


@contextmanager
def running(app, model):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", app, "--port", str(port)]
    server = Child(command, Path("server.log"), env=environment(model))
    server.wait_ready(lambda: accepts("127.0.0.1", port))
    try:
        with User(base_url=f"http://127.0.0.1:{port}/desk", timeout=60) as user:
            assert user.get(f"{API}/slices").status_code == 401
            yield user, f"http://127.0.0.1:{port}"
    finally:
        server.stop()


def rows(user, model, call):
    """The rows that `user` gets when the model makes `call`, or None."""
    reads = user.ask(model.script(call, "Done.").marker).all("slice")
    return reads[0]["table"]["rows"] if reads else None


def test_fastapi(model):
    with running("fastapi_shop:app", model) as (user, url):
        sessions = dict(re.findall(r"as (\w+): .*session=(\S+)", Path("server.log").read_text()))
        sales = Call("read_daily_sales", {"day": "2026-05-04"})
        assert "<frontdesk-chat" in user.get(f"{url}/?session={sessions['clerk']}").text
        assert rows(user, model, sales) == [["2026-05-04", "South", 980]]
        assert rows(user, model, Call("read_cash_balance")) is None

        user.get(f"{url}/?session={sessions['manager']}")
        assert len(rows(user, model, sales)) == 2
        answer = user.ask(model.script(Call("read_cash_balance"), "It is 18250.").marker)
        assert answer.end["sources"][0]["figures"] == ["18250"]


def test_django(model):
    for command in (["migrate", "--run-syncdb"], ["shell", "-c", DJANGO_ROWS]):
        subprocess.run(
            [sys.executable, "-m", "django", *command], env=environment(model), check=True
        )

    with running("django_shop.asgi:application", model) as (user, url):

        def log_in(name):
            user.cookies.clear()
            token = user.get(f"{url}/admin/login/").cookies["csrftoken"]
            form = {"username": name, "password": "secret", "csrfmiddlewaretoken": token}
            assert user.post(f"{url}/admin/login/", data=form).status_code == 302

        since = {"since": "2026-05-01"}
        log_in("clerk")
        assert rows(user, model, Call("read_my_orders", since)) == [["2026-05-04", 980]]
        assert rows(user, model, Call("read_revenue", since)) is None
        log_in("manager")
        assert rows(user, model, Call("read_revenue", since)) == [["2026-05-04", 5197.5]]
