"""The reference has all that exists and nothing else, and its links lead somewhere."""

import re
from typing import get_args

import pytest

from frontdesk.agents.app_chat import METHODS
from frontdesk.api.app import routes
from frontdesk.api.socket_wire import hello
from frontdesk.core.errors import Code, DeskError
from frontdesk.gateway.exposure import HARMLESS_TOOLS, safe_agent_config
from tests.docs.pages import PAGES, ROOT, page


def first_cells(name, pattern):
    return re.findall(rf"^\| `({pattern})` \|", page(name), re.MULTILINE)


def test_routes():
    paths = routes().openapi()["paths"]
    real = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    assert sorted(first_cells("docs/http.md", r"[A-Z]+ /\S+")) == sorted(real)


def test_error_codes_and_their_statuses():
    rows = dict(re.findall(r"^\| `([A-Z_]+)` \| (\d+) \|", page("docs/http.md"), re.MULTILINE))
    assert {*rows, *first_cells("docs/models.md", "MODEL_[A-Z_]+")} == set(get_args(Code))
    assert rows == {code: str(DeskError("", code).status) for code in rows}


def test_methods_and_events():
    listed = first_cells("docs/socket.md", r"[a-z.]+")
    assert {*METHODS, *hello()["features"]["events"]} <= set(listed)


def test_what_makes_an_agent_safe():
    assert all(f"`{tool}`" in page("docs/agents.md") for tool in HARMLESS_TOOLS)
    for name in ("README.md", "docs/agents.md"):
        assert safe_agent_config("desk") in page(name).replace("\\\n  ", "")


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links(file):
    assert file.name == "README.md" or f"({file.relative_to(ROOT)})" in page("README.md")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page(file)):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", page(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
