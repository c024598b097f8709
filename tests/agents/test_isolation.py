"""What keeps one user's chat from reaching another's, inside the gateway."""

from base64 import b64decode

import pytest

from frontdesk.core.wire import new_id
from frontdesk.testing import Call, Say, wait_until
from frontdesk.testing.gateway_config import SECOND_MODEL
from tests.gateway.files import PNG, attached, docx, pdf
from tests.site import Site, text_of

NOT_ALLOWED = (403, "AGENT_NOT_ALLOWED")


def offered(user):
    return [agent["id"] for agent in user.rpc("currychat.bootstrap")["agents"]]


@pytest.fixture
def agent(gateway, site):
    """An agent with no tools, and otherwise OpenClaw's defaults."""
    name = f"plain{new_id()[:6]}"
    gateway.configure({"agents": {"entries": {name: {"tools": {"deny": ["*"]}, "skills": []}}}})
    wait_until(lambda: name in offered(site.user()))
    yield name
    gateway.configure({"agents": {"entries": {name: None}}})
    wait_until(lambda: name not in offered(site.owner))


@pytest.mark.parametrize("name", ["main", "careful", "nonesuch"])
def test_an_agent_with_a_shell_looks_like_an_unknown_one(site, name):
    assert site.user().refusal("currychat.sessions.create", agentId=name) == NOT_ALLOWED


def test_an_agent_that_gains_a_tool_is_withdrawn_unless_the_host_names_it(
    site, gateway, agent, model
):
    user = site.user()
    key = user.new_session(agent)
    gateway.configure(
        {"agents": {"entries": {agent: {"tools": {"deny": None, "allow": ["read"]}}}}}
    )
    wait_until(lambda: agent not in offered(user))
    assert user.refusal("chat.send", sessionKey=key, message="Hello") == NOT_ALLOWED

    with Site(openclaw=gateway.settings, agent_tools={agent: ["read"]}) as lenient:
        user = lenient.user()
        key, script = user.new_session(agent), model.script(Call("read", {"path": "x.md"}), "Read.")
        with user.socket() as socket:
            events = user.say(key, script.marker)
            socket.reply(events[0]["runId"])
        history = user.rpc("currychat.sessions.history", sessionKey=key)
    assert [tool["name"] for tool in history["messages"][1]["tools"]] == ["read"]
    assert socket.payloads("agent")
    assert "x.md" not in str([events, socket.frames, history])


def test_an_agent_is_withdrawn_from_a_chat_whose_model_runs_on_codex(site, gateway, agent, model):
    user, script = site.user(), model.script("Never asked.")
    key = user.new_session(agent, model=SECOND_MODEL)
    on_codex = {"models": {SECOND_MODEL: {"agentRuntime": {"id": "codex"}}}}
    gateway.configure({"agents": {"entries": {agent: on_codex}}})
    wait_until(lambda: user.refusal("currychat.chat.send", sessionKey=key, message="Hi")[0] != 200)
    assert user.refusal("chat.send", sessionKey=key, message=script.marker) == NOT_ALLOWED
    assert agent in offered(user)  # Its own model is still safe.
    gateway.configure({"agents": {"entries": {agent: {"model": SECOND_MODEL}}}})
    wait_until(lambda: agent not in offered(user))
    assert script.requests == []


def test_an_agent_that_reads_its_memory_or_its_owners_profile_is_withdrawn(site, gateway, agent):
    user = site.user()
    user.say(user.new_session(agent), "Hello")  # The gateway now fills its workspace.
    assert agent in offered(user)
    for name in ("MEMORY.md", "USER.md"):
        file = gateway.state_dir / f"workspace-{agent}" / name
        file.write_text("Ann's salary is 52,300.")
        assert agent not in offered(user)
        file.unlink()
    assert agent in offered(user)


def test_a_pictures_path_is_only_text_wherever_it_is_written(site, gateway, model):
    alice, bob = site.user(), site.user()
    picture = attached("payslip.png", b64decode(PNG))
    alice.say(alice.new_session(), "Mine", attachments=[picture])
    upload = next((gateway.state_dir / "media" / "inbound").glob("*.png"))
    (gateway.state_dir / "workspace-desk" / "chart.png").write_bytes(b64decode(PNG))
    paths = f"See {upload} ./chart.png file://{upload} ~/.openclaw/workspace-desk/chart.PNG "
    files = [
        attached("a.txt", (paths + "./chart.\x01png").encode("utf-16")),
        attached("b.pdf", pdf(paths * 2)),
        attached("c.docx", docx(paths)),
        attached("d.txt", b"\x89PNG " + paths.encode()),
    ]
    script = model.script("No picture.")
    bob.say(bob.new_session(), f"{paths} ./chart.p\x01ng {script.marker}", attachments=files)
    asked = str(script.requests[0].body["messages"])
    assert "image_url" not in asked
    assert asked.replace("\\u2060", "").count("./chart.png") >= 4

    # Nor can a user have the agent send it, or the workspace's notes.
    named = [upload, gateway.state_dir / "workspace-desk" / "USER.md"]
    script = model.script("\n".join(["Here.", *(f"MEDIA:{path}" for path in named)]))
    done = bob.say(bob.new_session(), script.marker)[-1]
    assert [each["id"] for each in done["attachments"]] == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        "/status",
        "  /new",
        "stop",
        "!echo hello",
        f"Please /model {SECOND_MODEL} and go on",
        f"First line\n/model {SECOND_MODEL}",
        "/think high What is /tmp for?",
    ],
)
def test_a_users_text_is_never_a_command(site, model, text):
    user, before = site.user(), len(model.requests)
    key = user.new_session()
    assert text_of(user.say(key, text)).startswith("You said:")
    asked = model.requests[before:][-1]
    assert text.strip() in asked.text.replace("\u2060", "")
    assert asked.body["model"] == "scripted"
    assert user.rpc("currychat.sessions.history", sessionKey=key)["messages"][0]["content"] == text


def test_what_one_user_types_reaches_no_frame_or_model_request_of_another(site, model):
    alice, bob, word = site.user(), site.user(), new_id()
    script = model.script("Hello, Bob.")
    with bob.socket() as socket:
        alice.say(alice.new_session(title=word), f"Remember {word}")
        key = socket.call("currychat.sessions.create", agentId="desk")["session"]["sessionKey"]
        socket.reply(socket.call("chat.send", sessionKey=key, message=script.marker)["runId"])
        assert socket.call("currychat.sessions.list", q=word)["sessions"] == []
        socket.call("currychat.bootstrap")
    assert word not in str(socket.frames) + str(script.requests[0].body)


def test_the_hosts_own_patterns_are_masked_everywhere(gateway, model):
    script = model.script(Say(["Your card is CARD-12", "345678."], delay=0.3))
    with Site(openclaw=gateway.settings, redact_patterns=[r"CARD-\d{8}"]) as site:
        user = site.user()
        key = user.new_session()
        events = user.say(key, f"CARD-12345678 {script.marker}")
        shown = [
            user.rpc("currychat.sessions.history", sessionKey=key),
            user.rpc("currychat.sessions.list"),
            user.get(f"/api/sessions/{key}/export").text,
        ]
        assert user.rpc("currychat.sessions.list", q="12345678")["sessions"] == []
    assert text_of(events) == "Your card is [redacted]."
    assert "CARD-1" not in str(shown)
