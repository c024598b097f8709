"""The tutorial, from its first command to its last, as it is written."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from frontdesk.testing import Call, ScriptedModel
from tests.commands import FRONTDESK, model_variables, serving
from tests.concierge.host import User
from tests.docs.pages import examples

PAGE = "docs/tutorial.md"
QUERY = {"select": ["customer.name", "sum(total) as spent"], "order": ["spent desc"]}


def respond(request):
    if not request.results:
        return Call("read_orders", QUERY)
    name, spent = json.loads(request.results[0])["rows"][0]
    return f"{name} spent most: ${float(spent):,.2f}."


def shell(script):
    return subprocess.check_output(["bash", "-ec", script], stderr=subprocess.STDOUT, text=True)


def assert_prints_as_shown(example):
    command, _, shown = example.partition("\n")
    assert shell(command.removeprefix("$ ")) == shown


def test_the_tutorial(monkeypatch):
    making, drafting, naming_the_model, opening = examples(PAGE, "sh")
    as_the_owner, as_ann = examples(PAGE, "console")
    old, new = (line[1:] for line in examples(PAGE, "diff")[0].splitlines())
    *signing, serve = opening.splitlines()
    monkeypatch.setenv("PATH", f"{FRONTDESK.parent}{os.pathsep}{os.environ['PATH']}")
    with ScriptedModel(respond) as model:
        for name, value in model_variables(model).items():
            assert f"{name}=" in naming_the_model
            monkeypatch.setenv(name, value)
        shell(making + drafting)
        assert_prints_as_shown(as_the_owner)
        module = Path("shop.py")
        module.write_text(module.read_text().replace(old, new))
        assert_prints_as_shown(as_ann)

        token, secret = shell("\n".join([*signing, "echo $FRONTDESK_JWT_SECRET"])).split()
        with (
            serving(*shlex.split(serve)[1:], FRONTDESK_JWT_SECRET=secret) as served,
            User(base_url=served.url, headers={"Authorization": f"Bearer {token}"}) as ann,
        ):
            ann.timeout = 120
            (figure,) = ann.ask("Which customer spent most?").end["figures"]
        assert (figure["text"], figure["row"], figure["column"]) == ("$830.00", 0, 1)
        assert not any("password" in json.dumps(request.body) for request in model.requests)
