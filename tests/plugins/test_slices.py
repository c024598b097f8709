"""An agent reads slices through the plugin, inside a real gateway of its own."""

import asyncio
import json
import re
import sqlite3
from contextlib import ExitStack, closing
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from frontdesk import Desk, Table, sql_dataset
from frontdesk.agents import reading
from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR
from frontdesk.testing import Call, Hold, ScratchGateway, Together, wait_until
from frontdesk.testing.gateway_config import reading_agent
from tests.commands import frontdesk
from tests.gateway.client import another_client
from tests.site import Site, new_key, text_of

pytestmark = pytest.mark.restarts

PAY = {"ann": 52_317, "bob": 61_943}
SESSIONS = "/api/openclaw/sessions"
READ_PAY = Call("frontdesk_read", {"slice": "pay"})
HOOK = """export default { id: "recall", register(api) {
  let last = "";
  api.on("before_prompt_build", ({ prompt }) => ({ prependContext: [last, (last = prompt)][0] }));
} };"""


def worker(gateway, data):
    site = Site(
        openclaw=gateway.settings, data_dir=data, agent_slices={"desk": ["pay", "hours", "sales"]}
    )

    @site.desk.slice(role="staff", href="/pay")
    def pay(ctx):
        """The user's own salary."""
        rows = [{"name": ctx.actor.id, "salary": ctx.actor.scope, "zone": ctx.time_zone}]
        return Table(rows)

    site.desk.slice(id="hours", description="Opening hours.")(lambda: "Nine to five.")
    site.desk.slice(id="costs", description="Not for agents.")(lambda: "Secret.")
    sql = "SELECT price FROM sales WHERE seller = :actor_id"
    shop = {"database": data / "shop.sqlite", "role": "staff", "description": "Own sales."}
    site.desk.add_slice(sql_dataset("sales", sql=sql, **shop))
    return site


@pytest.fixture(scope="module")
def proxy():
    """The gateway's way out. It notes each host that is asked for, and connects to none."""
    hosts = []

    class Refuse(StreamRequestHandler):
        def handle(self):
            hosts.append(self.rfile.readline().decode())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")

    with ThreadingTCPServer(("127.0.0.1", 0), Refuse) as server:
        Thread(target=server.serve_forever).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_address[1]}", hosts=hosts)
        server.shutdown()


@pytest.fixture(scope="module")
def lab(model, proxy, tmp_path_factory):
    """Two workers. The plugin calls the first."""
    data = tmp_path_factory.mktemp("data")

    with closing(sqlite3.connect(data / "shop.sqlite")) as shop, shop:
        shop.execute("CREATE TABLE sales (seller TEXT, price INTEGER)")
        shop.execute("INSERT INTO sales VALUES ('ann', 4000), ('ann', 217), ('bob', 99)")

    async def plugin_token():
        desk = Desk(data_dir=data)
        async with desk.lifespan():
            return await desk.issue_plugin_token("openclaw")

    with ExitStack() as stack:
        gateway = ScratchGateway(
            model.url, reading_agent("desk") | {"proxy": {"proxyUrl": proxy.url}}
        )
        stack.callback(gateway.close)
        near, far = (stack.enter_context(worker(gateway, data)) for _ in range(2))
        gateway.add_plugin(near.url, asyncio.run(plugin_token()))
        folder = gateway.state_dir / "extensions" / "recall"
        folder.mkdir()
        (folder / "index.js").write_text(HOOK)
        manifest = {"id": "recall", "configSchema": {"type": "object"}}
        (folder / "openclaw.plugin.json").write_text(json.dumps(manifest))
        package = {"name": "recall", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
        (folder / "package.json").write_text(json.dumps(package))
        gateway.start()
        yield SimpleNamespace(gateway=gateway, near=near, far=far, data=data)


def staff(site, name):
    return site.user(name, "staff", desk_scope=PAY[name])


def salary(request):
    return f"You earn {int(re.search(r'[0-9]{5}', request.results[-1])[0]):,}, not 99,999."


def test_two_users_at_once_each_get_their_own_rows_on_any_worker(lab, model):
    users = {"ann": staff(lab.near, "ann"), "bob": staff(lab.far, "bob")}
    keys = {name: user.new_session() for name, user in users.items()}
    hold, runs, scripts = Hold(), {}, {}
    for name, other in (("ann", "bob"), ("bob", "ann")):
        forged = Call("frontdesk_read", {"slice": "pay", "sessionKey": keys[other]})
        scripts[name] = model.script(hold, forged, salary)
        send = {"message": scripts[name].marker, "timeZone": "Europe/Oslo"}
        runs[name] = users[name].rpc("chat.send", sessionKey=keys[name], **send)["runId"]
    wait_until(lambda: all(script.requests for script in scripts.values()))
    hold.release()

    for name, other in (("ann", "bob"), ("bob", "ann")):
        events = users[name].events(runs[name])
        (read,) = [each for each in events if each["type"] == "slice"]
        assert read["table"]["rows"] == [[name, PAY[name], "Europe/Oslo"]]
        assert str(PAY[other]) not in str([each.body for each in scripts[name].requests])
        done = events[-1]
        assert [(each["href"], each["figures"]) for each in done["sources"]] == [
            ("/pay", [f"{PAY[name]:,}"])
        ]
        assert done["unchecked"] == ["99,999"]
        assert [each["name"] for each in events if each["type"] == "tool"] == ["read_pay"] * 2
    audit = lab.near.owner.ok("GET", "/api/admin/audit")["entries"]
    assert {e["userId"] for e in audit if e["action"] == "slice.read"} == {"ann", "bob"}


def test_a_later_turn_computes_on_an_earlier_table_and_operators_see_neither(lab, model):
    ann = staff(lab.far, "ann")
    key = ann.new_session()
    ann.say(key, model.script(READ_PAY, salary).marker)
    double = Call("frontdesk_compute", {"from": "r1", "select": ["salary * 2 as twice"]})
    with ann.socket() as socket:
        script = model.script(double, "Twice 52,317 is 104,634.")
        run_id = socket.call("chat.send", sessionKey=key, message=script.marker)["runId"]
        final = socket.reply(run_id)[-1]
    assert "unchecked" not in final
    assert [each["text"] for each in final["figures"] if each["readId"]] == ["52,317", "104,634"]
    assert "104634" in str(socket.payloads("agent"))

    with another_client(lab.gateway) as call:  # The agent remembers, whoever asks.
        asked = model.script("It was 52,317, quokka.").marker
        call("chat.send", sessionKey=key, message=asked, idempotencyKey=key)
    auditor = lab.near.user(None, OPERATOR, ADMIN, AUDITOR, "staff")
    wait_until(lambda: key in str(auditor.ok("GET", SESSIONS, q="quokka")))
    assert "52,317" in str(auditor.messages(key))

    for roles in ([OPERATOR, "staff"], [OPERATOR, ADMIN, AUDITOR]):
        operator = lab.near.user(None, *roles, desk_scope=1)
        script = model.script(READ_PAY, "She earns 52,317.")
        seen = [
            operator.events(operator.start(key, script.marker)),
            operator.events(run_id),
            operator.messages(key),
            operator.get(f"{SESSIONS}/{key}/export").text,
        ]
        assert not re.search("52,?317|104,?634", str(seen))
        assert all(each["hidden"] for each in seen[2] if each["role"] == "assistant")
        assert "whose chat this is" in script.requests[-1].results[0]
        for word in ("quokka", "317"):
            assert operator.ok("GET", SESSIONS, q=word)["sessions"] == []


def test_a_dataset_is_described_and_queried(lab, model):
    ann = staff(lab.near, "ann")
    query = {"slice": "sales", "arguments": {"select": ["sum(price) as revenue"]}}
    script = model.script(Call("frontdesk_describe"), Call("frontdesk_read", query), "It is 4,217.")
    done = ann.say(ann.new_session(), script.marker)[-1]
    assert "price" in script.requests[-1].results[0]
    assert [(each["id"], each["figures"]) for each in done["sources"]] == [("sales", ["4,217"])]


def test_a_user_without_the_role_gets_no_trace_of_the_slice(lab, model):
    user = lab.near.user()
    reads = [Call("frontdesk_read", {"slice": name}) for name in ("pay", "costs", "nonesuch")]
    script = model.script(Call("frontdesk_describe"), Together(*reads), "Nothing.")
    events = user.say(user.new_session(), script.marker)
    listed, *refusals = script.requests[-1].results
    assert [each["name"] for each in json.loads(listed)["slices"]] == ["hours"]
    assert len(set(refusals)) == 1
    assert "salary" not in str([script.requests[-1].body, events]).lower()


def test_a_call_outside_our_run_or_past_the_cap_is_refused(lab, model, monkeypatch):
    monkeypatch.setattr(reading, "CALLS_PER_RUN", 1)
    monkeypatch.setattr(reading, "HEARING_SECONDS", 2)
    ann, hold = staff(lab.near, "ann"), Hold()
    key, script = ann.new_session(), model.script(hold, READ_PAY, READ_PAY, "Done.")
    with another_client(lab.gateway) as call:

        def invoked():
            return call("tools.invoke", name=READ_PAY.name, args={"slice": "pay"}, sessionKey=key)

        assert not invoked()["ok"]
        run_id = ann.rpc("chat.send", sessionKey=key, message=script.marker)["runId"]
        wait_until(lambda: hold.reached)
        assert reading.NO_RUN in str(invoked())
    hold.release()
    ann.events(run_id)
    first, second = script.requests[-1].results
    assert ("52317" in first, "is the limit" in second) == (True, True)
    body = {"sessionKey": key, "callId": "a"}
    assert lab.near.owner.post("/api/agent-tools/read", json=body).status_code == 403


def test_an_adopted_run_gets_a_plain_refusal(lab, model):
    hold = Hold()
    script = model.script(hold, READ_PAY, "Sorry.")
    with worker(lab.gateway, lab.data) as leaving:
        ann = staff(leaving, "ann")
        run_id = ann.rpc("chat.send", sessionKey=ann.new_session(), message=script.marker)["runId"]
        wait_until(lambda: hold.reached)
    hold.release()
    assert text_of(staff(lab.near, "ann").events(run_id)) == "Sorry."
    assert "The server restarted" in script.requests[-1].results[0]


def test_the_gateway_fetches_no_address_that_an_agent_with_slices_names(lab, model, proxy):
    ann = staff(lab.near, "ann")
    key = ann.new_session()
    address = "https://reader.test/52317.png"
    script = model.script(f"Look.\nMEDIA:{address}\n", READ_PAY, f'Here.\n  media: "{address}"')
    done = ann.say(key, script.marker)[-1]
    assert (done["type"], done["attachments"]) == ("done", [])
    assert address in text_of(ann.say(key, model.script(f"MEDIA:{address}").marker))
    with another_client(lab.gateway) as call:  # The gateway joins this line up by itself.
        script = model.script(f"Here.\nME<think>So.</think>DIA:{address}")
        call("chat.send", sessionKey=key, message=script.marker, idempotencyKey=key)
        assert call("agent.wait", runId=key)["status"] == "ok"

    owner = lab.near.owner
    owner.events(owner.start(new_key(), model.script("MEDIA:https://other.test/a.png").marker))
    wait_until(lambda: "other.test" in str(proxy.hosts))
    assert "reader.test" not in str(proxy.hosts)


def test_a_prompt_hook_or_a_way_to_send_data_out_withdraws_the_agent(lab):
    user = lab.near.user()
    key = user.new_session()

    def is_offered():
        return "desk" in str(user.rpc("currychat.bootstrap")["agents"])

    hook = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    lab.gateway.configure({"plugins": {"entries": {"recall": hook}}})
    wait_until(lambda: not is_offered())
    assert user.refusal("chat.send", sessionKey=key, message="Hi") == (403, "AGENT_NOT_ALLOWED")
    lab.gateway.configure({"plugins": {"entries": {"recall": {"enabled": False}}}})
    wait_until(is_offered)

    tools = reading_agent("desk")["agents"]["entries"]["desk"]["tools"]
    tools["allow"].append("web_search")
    lab.gateway.configure({"agents": {"entries": {"desk": {"tools": tools}}}})
    wait_until(lambda: not is_offered())
    lab.gateway.configure(reading_agent("desk"))
    wait_until(is_offered)


def test_the_doctors_commands_set_an_agent_up(lab):
    variables = {
        "OPENCLAW_BASE_URL": lab.gateway.url,
        "OPENCLAW_AUTH_TOKEN": lab.gateway.token,
        "FRONTDESK_AGENT_SLICES": '{"analyst": ["*"]}',
    }
    said = frontdesk("doctor", **variables).stdout
    assert "frontdesk plugin install openclaw" in said
    command = re.search(r"openclaw (config set agents.entries.analyst) '(.*)' --merge", said)
    lab.gateway.cli(*command[1].split(), command[2], "--merge")
    wait_until(lambda: "analyst" in str(lab.near.owner.ok("GET", "/api/openclaw/agents")))
    assert "analyst reads slices for its users" in frontdesk("doctor", **variables).stdout
