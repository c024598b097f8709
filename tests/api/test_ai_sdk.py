"""The Vercel AI SDK's route, through the real `ai` package."""

import json
import os
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

from frontdesk import Table
from frontdesk.api import streams
from frontdesk.api.ai_sdk.chunks import Chunks
from frontdesk.api.routes import ai_sdk
from frontdesk.core.events import Delta, Snapshot
from frontdesk.testing import Call, Fail, Hold, Say, programs
from tests.concierge.host import sent
from tests.site import Site, expire_tokens, frames

API = "/api/concierge/ai-sdk"
PACKAGES = ("ai@7.1.27", "@ai-sdk/react@4.0.219", "@assistant-ui/ai-sdk@0.0.19", "react@19.3.1")


@pytest.fixture(scope="module")
def site(model, tmp_path_factory):
    with Site(model_url=model.url, data_dir=tmp_path_factory.mktemp("data")) as site:

        @site.desk.slice(label="Sales", href="/sales")
        def sales(rows: int = 1) -> Table:
            return Table([{"store": "North", "revenue": 4217}] * rows)

        yield site


def run_client(**given):
    def install(folder):
        folder.mkdir()
        (folder / "package.json").write_text('{"private": true}\n')
        env = os.environ | {"PATH": programs.path_with_node()}
        command = ["npm", "install", "--save-exact", "--no-audit", "--no-fund", *PACKAGES]
        programs.run_installer(command, "Check the network.", cwd=folder, env=env)

    folder = programs.cached(PACKAGES[0].replace("@", "-sdk-"), install)
    Path("node_modules").symlink_to(folder / "node_modules")
    client = shutil.copy(Path(__file__).with_name("ai_sdk_client.mjs"), ".")
    return json.loads(subprocess.check_output([programs.node(), client, json.dumps(given)]))


def texts(step):
    return ["".join(part.get("text", "") for part in each["parts"]) for each in step["messages"]]


def request(text, chat="chat", id="m1"):
    return {
        "id": chat,
        "messages": [{"id": id, "role": "user", "parts": [{"type": "text", "text": text}]}],
    }


def test_a_chat_through_the_sdks_own_client(site, model, monkeypatch):
    monkeypatch.setattr(ai_sdk, "RESUME_WITHIN_SECONDS", 0.1)
    scripts = {
        "sales": model.script(Call("read_sales"), "North took 4,217, not 9,999."),
        "followUp": model.script("Again."),
        "edited": model.script(Say(["A thought.", "\n</think>\n", "Edited."], delay=0.1)),
        "failing": model.script(Fail(400)),
        "resumed": model.script("So far", Hold()),
        "stopped": model.script("Until here", Hold()),
    }
    say = {name: script.marker for name, script in scripts.items()}
    seen = run_client(api=site.url + API, token=site.user().token, say=say)

    answer = seen["answered"]["messages"][1]
    parts = {part["type"]: part for part in answer["parts"]}
    assert parts["text"]["text"] == "North took 4,217, not 9,999."
    assert parts["dynamic-tool"]["state"] == "output-available"
    assert parts["data-table"]["data"]["table"]["rows"] == [["North", 4217]]
    assert (parts["source-url"]["title"], parts["source-url"]["url"]) == ("Sales", "/sales")
    assert answer["metadata"]["sources"][0]["figures"] == ["4,217"]

    first, regenerated = scripts["followUp"].requests
    assert "North took" in sent(first)
    assert "forged" not in sent(first)
    assert "Again." not in sent(regenerated)
    assert texts(seen["regenerated"])[2:] == [say["followUp"], "Again."]
    assert texts(seen["edited"])[2:] == [say["edited"], "Edited."]
    assert say["followUp"] not in sent(scripts["edited"].requests[0])
    assert texts(seen["reloaded"]) == [
        say["sales"],
        parts["text"]["text"],
        say["edited"],
        "Edited.",
    ]
    assert {part["type"] for part in seen["reloaded"]["messages"][1]["parts"]} == set(parts)
    assert seen["failed"]["status"] == "error"
    assert seen["failed"]["error"] == seen["failed"]["messages"][-1]["metadata"]["error"]["message"]
    assert texts(seen["assistant"])[::2] == ["One", "Three"]

    for name, text in (("stopped", "Until here"), ("resumed", "So far")):
        assert texts(seen[name]) == [say[name], text]
        assert seen[name]["messages"][1]["metadata"]["status"] == "stopped"
    assert seen["resumed"]["status"] == "ready"


def test_a_chats_id_is_its_users_own_and_a_message_is_answered_once(site):
    ann = site.user()
    bob = site.user()
    replies = [user.post(API, json=request("Hello")) for user in (ann, ann, bob)]
    assert replies[0].headers["x-vercel-ai-ui-message-stream"] == "v1"
    assert replies[0].text.endswith("data: [DONE]\n\n")
    first, repeat, bobs = (next(frames(each))[1]["messageMetadata"] for each in replies)
    assert first == repeat
    assert bobs["conversationId"] != first["conversationId"]

    ann.post(API, json=request("Other words", first["conversationId"])).raise_for_status()
    assert len(ann.ok("GET", f"{API}/chat/messages")["messages"]) == 4
    assert bob.ok("GET", f"{API}/{first['conversationId']}/messages")["messages"] == []


def test_a_long_table_is_marked_as_cut(site, model):
    body = request(model.script(Call("read_sales", {"rows": 1001}), "Many.").marker)
    chunks = [chunk for _, chunk in frames(site.user().post(API, json=body))][:-1]
    (read,) = (chunk["data"] for chunk in chunks if chunk["type"] == "data-table")
    assert (len(read["table"]["rows"]), read["table"]["total"], read["partial"]) == (
        1000,
        1001,
        True,
    )


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [{"role": "assistant", "parts": [{"type": "text", "text": "Hi"}]}],
        [{"role": "user", "parts": [{"type": "text", "text": " "}]}],
        [{"role": "user", "parts": [{"type": "text", "text": 7}]}],
        [{"role": "user", "parts": [{"type": "text", "text": "Hi"}, {"type": "file", "url": "x"}]}],
    ],
)
def test_what_is_no_question_is_refused(site, messages):
    assert site.user().post(API, json={"id": "a", "messages": messages}).status_code == 400


def test_a_reader_who_loses_access_is_not_left_with_half_an_answer(site, model, monkeypatch):
    monkeypatch.setattr(streams, "KEEPALIVE_SECONDS", 0.1)
    body = request(model.script("Half", Hold()).marker)
    with site.user("brief").stream("POST", API, json=body) as reply:
        expire_tokens(monkeypatch)
        chunks = [chunk for _, chunk in frames(reply)]
    assert chunks[-2] == {"type": "error", "errorText": "Your sign-in has ended."}
    site.user("brief").ok("POST", f"{API}/chat/stop")


def test_a_snapshot_adds_what_is_new_or_starts_the_reply_again():
    chunks = Chunks()
    chunks.encode(None, Delta(text="One"))
    assert b'"delta":" two"' in chunks.encode(None, Snapshot(text="One two", marks=[]))
    again = chunks.encode(None, Snapshot(text="Other", marks=[]))
    assert again.index(b"reset-step") < again.index(b'"delta":"Other"')


def test_a_file_part_reaches_the_model(site, model):
    script = model.script("Read.")
    body = request(script.marker)
    url = "data:text/csv;base64," + b64encode(b"store,target\nNorth,5150").decode()
    file = {"type": "file", "filename": "targets.csv", "mediaType": "text/csv", "url": url}
    body["messages"][0]["parts"].append(file)
    site.user().post(API, json=body).raise_for_status()
    assert "5150" in sent(script.requests[0])
