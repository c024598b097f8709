"""The real llama.cpp with a real small model. These assert on the exchange, not on its wit."""

import json
import logging

import pytest

from frontdesk import Desk, Table, testing
from frontdesk.testing import wait_until
from tests.commands import frontdesk
from tests.concierge.host import User, by_headers
from tests.rigs.llama import CONTEXT_TOKENS, llama_server

pytestmark = pytest.mark.model
OUTPUT_LENGTH = {"responses": "max_output_tokens", "chat": "max_tokens", "anthropic": "max_tokens"}

# Digits are dense in tokens. The server refuses them unread, so they cost no time.
DENSE = json.dumps(list(range(CONTEXT_TOKENS)))


@pytest.fixture(scope="session")
def llama(tmp_path_factory, real_environment):
    with llama_server(tmp_path_factory.mktemp("llama") / "log", real_environment) as server:
        yield server


@pytest.fixture
def clerk(api, llama):
    options = {"temperature": 0, OUTPUT_LENGTH[api]: 32}
    desk = Desk(
        authenticate=by_headers,
        model="granite",
        model_url=llama.url,
        model_api=api,
        model_options=options,
        limits={"model_silence_seconds": 600, "rounds": 2},
    )

    @desk.slice()
    def revenue() -> Table:
        """Today's revenue of each store."""
        return Table([{"store": "North", "revenue": 4217}, {"store": "South", "revenue": 980}])

    @desk.slice()
    def serial_numbers() -> str:
        """The serial numbers of all tents."""
        return DENSE

    headers = {"x-user": "clerk", "x-team": "acme", "x-roles": "desk:admin"}
    with testing.serve(desk) as url, User(base_url=url, headers=headers, timeout=900) as user:
        yield user


def tokens(clerk):
    (used,) = clerk.get("/api/admin/usage").json()["models"]
    return used


def test_ask_read_follow_up_and_stop(clerk, llama, caplog):
    caplog.set_level(logging.WARNING, "frontdesk.models")
    first = clerk.ask("Read today's revenue. What did the North store take?")
    assert first.end["type"] == "done", first.events
    assert first.all("slice")[0]["table"]["rows"][0] == ["North", 4217]
    assert first.text and "<" not in first.text

    second = clerk.ask("Thank you. Say goodbye in one word.", first.id)
    assert (second.end["type"], bool(second.text)) == ("done", True), second.events
    assert tokens(clerk)["cachedTokens"] > 0
    assert not caplog.records, "The server took every request as it was."

    before = tokens(clerk)["outputTokens"]
    run = clerk.begin("Write a long story about a tent.", first.id)
    with clerk.stream("GET", f"/api/runs/{run['runId']}/events") as events:
        assert any('"delta"' in line for line in events.iter_lines())
    clerk.post(f"/api/runs/{run['runId']}/stop").raise_for_status()
    assert clerk.follow(run["runId"]).end["type"] == "stopped"
    wait_until(llama.is_idle)
    assert tokens(clerk)["outputTokens"] > before


def test_a_result_that_overflows_the_context_shrinks_until_it_fits(clerk, caplog):
    answer = clerk.ask("Read the serial numbers, and tell me only the first one.")
    assert [read["id"] for read in answer.all("slice")][:1] == ["serial_numbers"]
    assert "exceeds the available context size" in caplog.text
    # The server took the smaller request. A model this small may then run into its length limit.
    assert answer.end.get("code") in (None, "MODEL_INCOMPLETE"), answer.events


def test_doctor_proves_a_tool_call(api, llama):
    variables = {"FRONTDESK_MODEL_URL": llama.url, "FRONTDESK_MODEL_API": api}
    options = json.dumps({"temperature": 0})
    done = frontdesk(
        "doctor", **variables, FRONTDESK_MODEL="granite", FRONTDESK_MODEL_OPTIONS=options
    )
    assert "granite answers, and calls tools." in done.stdout
