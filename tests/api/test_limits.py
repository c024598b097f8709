"""Each stated limit, tried against a real server process that has little memory."""

import json
import resource
import socket
import sys
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
from websockets.exceptions import ConnectionClosed

from frontdesk.core import limits
from frontdesk.testing import Call, Hold, Say
from tests.commands import gateway_variables, model_variables, serving
from tests.site import Caller, new_key, text_of

MEMORY_CAP = 768 * limits.MIB
ASK = "/api/concierge/runs"
HOST = """
from frontdesk import Desk, Table

desk = Desk(limits={"sockets_per_user": 3, "queue_length": 2})

@desk.slice()
def endless() -> Table:
    return Table({"line": "x" * 100, "number": number} for number in range(10**12))
"""


@pytest.fixture(scope="module")
def owner(model, gateway, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("limits"))
        (folder / "host.py").write_text(HOST)
        variables = model_variables(model) | gateway_variables(gateway)
        with serving("serve", "host:desk", **variables) as served:
            if sys.platform == "linux":
                resource.prlimit(served.child.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP,) * 2)
            with Caller(served.url, served.token) as owner:
                yield owner
            assert "MemoryError" not in served.child.log.read_text()


def refusal(response):
    return response.status_code, response.json()["error"].split(":")[0]


def post_text(owner, text):
    return owner.post(ASK, content=text, headers={"Content-Type": "application/json"})


@pytest.mark.parametrize("signed_in", [True, False])
def test_a_large_body_is_refused_before_it_is_sent(owner, signed_in):
    lines = [f"POST {ASK} HTTP/1.1", "Host: localhost", f"Content-Length: {10**11}"]
    lines += [f"Authorization: Bearer {owner.token}"] * signed_in
    with socket.create_connection(("127.0.0.1", owner.base_url.port), 30) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        assert connection.recv(12) == (b"HTTP/1.1 413" if signed_in else b"HTTP/1.1 401")


def test_a_body_of_unknown_length_is_refused_at_the_limit(owner):
    spaces = (b" " * limits.MIB for _ in range(3))
    headers = {"Content-Type": "application/json"}
    assert refusal(owner.post("/api/concierge/config", content=spaces, headers=headers)) == (
        413,
        "body",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps({"message": "x" * (limits.MESSAGE_CHARS + 1)}), (400, "message")),
        ('{"message": " \\n"}', (400, "message")),
        ('{"message": "a\\u0000b"}', (400, "message")),
        ('{"message": "\\ud800"}', (400, "body")),
        ('{"message": "Hi", "filters": %s}' % ('{"a":' * 40 + "1" + "}" * 40), (400, "filters")),
        ("[" * 100_000, (400, "body")),
        ("[%s0]" % ("0," * (limits.JSON_VALUES + 1)), (413, "body")),
        ('{"message": "Hi"', (400, "body")),
    ],
    ids=["long", "blank", "nul", "half a pair", "deep", "deeper", "wide", "cut"],
)
def test_bad_json_is_refused_by_name(owner, text, expected):
    assert refusal(post_text(owner, text)) == expected


def test_a_refusal_names_its_field_and_can_be_read_by_a_person(owner):
    refused = owner.post("/api/concierge/config", json={"persona": "x" * 20_001}).json()
    assert refused["field"] == "persona"
    assert refused["error"] == "persona: must be at most 20,000 characters"
    assert owner.post(ASK, json={}).json()["error"] == "message: is required"
    assert owner.post(ASK, json={"message": 7}).json()["error"] == "message: must be text"


def test_the_longest_message_is_answered(owner):
    run = owner.ok("POST", ASK, {"message": "é" * limits.MESSAGE_CHARS})
    assert owner.events(run["runId"])[-1]["type"] == "done"


@pytest.mark.parametrize(("count", "size"), [(9, 10), (5, limits.ATTACHMENT_BYTES)])
def test_too_many_files_and_the_largest_body_of_them_are_refused(owner, count, size):
    files = [{"name": "a.bin", "data": b64encode(b"x" * size).decode()}] * count
    body = {"message": "Look", "attachments": files}
    response = owner.post(f"/api/openclaw/sessions/{new_key()}/runs", json=body)
    assert refusal(response) == (400, "attachments")


def test_ten_of_the_largest_sends_at_once_wait_their_turn(owner):
    files = [{"name": "a.bin", "data": "QUJD" * (limits.ATTACHMENT_BYTES // 3)}] * 5
    body = json.dumps({"sessionKey": "agent:desk:none", "message": "Look", "attachments": files})
    headers = {"Content-Type": "application/json"}
    send = partial(owner.post, content=body.encode(), headers=headers)
    with ThreadPoolExecutor(10) as pool:
        statuses = [each.status_code for each in pool.map(send, ["/api/rpc/chat.send"] * 10)]
    assert statuses == [404] * 10


@pytest.mark.parametrize(
    ("frame", "code"),
    [("x" * (limits.FRAME_BYTES + 1), 1009), ("[" * 100_000, 1008), ('{"type": "res"}', 1008)],
    ids=["large", "deep", "not a request"],
)
def test_a_bad_frame_closes_its_socket(owner, frame, code):
    with owner.socket() as client, pytest.raises(ConnectionClosed) as closed:
        client.connection.send(frame)
        while True:
            client.receive()
    # A server that closes with unread bytes resets the connection, and its reason may be lost.
    assert closed.value.rcvd.code == code if closed.value.rcvd else code == 1009


def test_sockets_per_user(owner):
    with ExitStack() as stack:
        hellos = [stack.enter_context(owner.socket()).hello for _ in range(4)]
    assert (hellos[0]["ok"], hellos[-1]["error"]["code"]) == (True, "RATE_LIMITED")


def test_queue_length(owner, model):
    first = owner.ok("POST", ASK, {"message": model.script(Hold()).marker})
    body = {"message": "Next", "conversationId": first["conversationId"]}
    assert [owner.post(ASK, json=body).status_code for _ in range(3)] == [200, 200, 429]
    owner.ok("DELETE", f"/api/concierge/conversations/{first['conversationId']}")


def test_an_endless_slice_is_cut_and_marked(owner, model):
    script = model.script(Call("read_endless"), "Many.")
    events = owner.events(owner.ok("POST", ASK, {"message": script.marker})["runId"])
    assert events[-1]["sources"][0]["partial"]
    assert len(script.requests[1].results[0]) < 61_000


def test_an_endless_reply_is_cut_and_its_request_ended(owner, model):
    script = model.script(Say(["word " * 20_000] * 100_000))
    events = owner.events(owner.ok("POST", ASK, {"message": script.marker})["runId"])
    assert (events[-1]["code"], len(text_of(events))) == ("REPLY_TOO_LONG", 2_000_000)
