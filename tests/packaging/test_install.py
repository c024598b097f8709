"""The package as a stranger gets it: outside the checkout, in a new environment, with no Node."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest

from frontdesk.testing.process import free_port
from tests.commands import frontdesk, gateway_variables, model_variables, serving

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def run(real_environment):
    def run(*command, cwd=None):
        done = subprocess.run(command, cwd=cwd, env=real_environment, capture_output=True)
        assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
        return done.stdout.decode()

    return run


@pytest.fixture(scope="module")
def repository(run, tmp_path_factory):
    """What a commit of the working tree would hold."""
    folder = tmp_path_factory.mktemp("repository")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listing.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"]
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *(part for each in settings for part in ("-c", each)), "commit", "-m.", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def sources(run, repository, tmp_path_factory):
    built = tmp_path_factory.mktemp("built")
    run(sys.executable, "-m", "build", "--outdir", built, repository)
    return {
        "wheel": next(built.glob("*.whl")),
        "sdist": next(built.glob("*.tar.gz")),
        "git": f"git+{repository.as_uri()}",
    }


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"].values()
    requirements = project["dependencies"] + [each for extra in extras for each in extra]
    assert all(">=" in each for each in requirements), "Each dependency needs a lower bound."
    return [each.replace(">=", "==") for each in requirements]


@pytest.fixture(scope="module", params=["wheel", "sdist", "git", "lowest"])
def installed(request, run, sources, tmp_path_factory):
    """How to run the installed command. No Node is on its PATH, and none is in its cache."""
    folder = tmp_path_factory.mktemp(request.param)
    lowest = request.param == "lowest"
    wanted = [sources["wheel"], *lowest_versions()] if lowest else [sources[request.param]]
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder, "install", "--no-compile", *wanted)
    yield {
        "program": folder / "bin" / "frontdesk",
        "PATH": str(folder / "bin"),
        "XDG_CACHE_HOME": str(folder / "cache"),
    }
    shutil.rmtree(folder)


def test_the_wheel_holds_every_file_of_the_package(sources, repository):
    source = repository / "src"
    expected = {str(path.relative_to(source)) for path in source.rglob("*") if path.is_file()}
    packed = {name for name in ZipFile(sources["wheel"]).namelist() if ".dist-info/" not in name}
    assert packed == expected
    assert "frontdesk/py.typed" in packed


def check_pages(client):
    page = client.get("openclaw").raise_for_status().text
    assets = re.findall(r'"\./(assets/[^"]+)"', page)
    assert any(asset.endswith(".js") for asset in assets)
    for path in [*assets, "embed.js"]:
        assert client.get(path).raise_for_status().content


def test_serve_has_its_pages_and_answers(installed, model, gateway):
    variables = installed | model_variables(model) | gateway_variables(gateway)
    with serving("serve", **variables) as served, httpx.Client(base_url=served.url) as client:
        client.timeout = 120
        client.get("/", params={"token": served.token})
        client.headers["Origin"] = served.url
        check_pages(client)
        assert "/api/concierge/chat" in client.get("openapi.json").json()["paths"]
        answer = client.post("api/concierge/chat", json={"message": model.script("Hi").marker})
        assert '"text":"Hi"' in answer.text
        assert '"type":"done"' in answer.text
        send = {"message": model.script("From the agent").marker}
        sent = client.post("api/openclaw/sessions/agent:desk:packaged/messages", json=send)
        assert sent.json()["message"]["content"] == "From the agent"


def test_the_demo_opens_and_says_what_the_gateway_needs(installed):
    with serving("demo", **installed) as served, httpx.Client(follow_redirects=True) as client:
        shop = client.get(served.url, params={"token": served.token}, timeout=120)
        assert "<frontdesk-chat" in shop.raise_for_status().text
        assert "Install Node 26" in served.child.log.read_text()


def test_the_plugins_install(installed, home):
    (home / ".openclaw").mkdir()
    nowhere = f"http://127.0.0.1:{free_port()}"
    for host in ("kitchen", "openclaw"):
        done = frontdesk("plugin", "install", host, "--url", nowhere, **installed)
        assert done.returncode == 0, done.stderr
    assert (home / ".openclaw/kitchen/plugins/node_modules/frontdesk-kitchen/tab.js").is_file()
    assert (home / ".openclaw/extensions/currychat/index.js").is_file()


def test_postgresql_works_with_the_extra_and_names_it_otherwise(
    installed, model, postgres_url, request
):
    variables = installed | model_variables(model) | {"FRONTDESK_DATABASE_URL": postgres_url}
    done = frontdesk("ask", "Hello", **variables)
    if request.node.callspec.params["installed"] == "lowest":
        assert "You said: " in done.stdout, done.stderr
    else:
        assert "frontdesk[postgres]" in done.stderr


def test_every_public_name_imports(installed):
    python = installed["program"].with_name("python")
    everything = "from frontdesk import *; from frontdesk.testing import *"
    done = subprocess.run([python, "-c", everything], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
