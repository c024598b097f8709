import shlex

from frontdesk.core.wire import new_id
from frontdesk.testing import Hold, wait_until
from tests.concierge.host import SALES, sent


def through(open_host, gateway, agent):
    return open_host(model=f"openclaw/{agent}", model_url=None, openclaw=gateway.settings).user()


def turn_sessions(gateway):
    listed = gateway.call("sessions.list", {"agentId": "desk", "archived": "all"})["sessions"]
    return [row["key"] for row in listed if "scratch" in row["key"] and "probe" not in row["key"]]


def test_an_agent_without_tools_reads_slices_and_leaves_no_session(open_host, gateway, model):
    clerk, marker, start = through(open_host, gateway, "desk"), new_id(), len(model.requests)
    model.on(marker, SALES)
    # The gateway gives the model a tool's result as the next user message.
    model.on('"North",4217', "North took 4,217.")
    answer = clerk.ask(f"/model second {marker}")
    assert answer.text == "North took 4,217."
    assert answer.end["sources"][0]["figures"] == ["4,217"]
    first, second = (each for each in model.requests[start:] if marker in sent(each))
    assert first.tools == second.tools == ["compute", "read_daily_sales"]
    assert (first.body["model"], sent(second).count(marker)) == ("scripted", 1)

    slow = model.script(hold := Hold())
    run = clerk.begin(slow.marker, answer.id)
    wait_until(lambda: hold.reached)
    assert "North took 4,217." in sent(slow.requests[0])
    assert len(turn_sessions(gateway)) >= 1
    clerk.post(f"/api/runs/{run['runId']}/stop")
    assert clerk.follow(run["runId"]).end["type"] == "stopped"
    wait_until(lambda: slow.hung_up)
    wait_until(lambda: not turn_sessions(gateway))


def test_an_agent_with_tools_is_refused_with_the_config_that_fixes_it(open_host, gateway, model):
    script = model.script("Hello.")
    end = through(open_host, gateway, "main").ask(script.marker).end
    assert (end["code"], script.requests) == ("MODEL_UNCONFIGURED", [])
    explanation, _, fix = end["message"].partition("\n")
    assert "exec" in explanation and "openclaw/concierge" in explanation

    before = gateway.config_path.read_text()
    gateway.cli(*shlex.split(fix)[1:])
    try:
        clerk = through(open_host, gateway, "concierge")
        wait_until(lambda: clerk.ask(script.marker).text == "Hello.")
    finally:
        gateway.config_path.write_text(before)
        wait_until(lambda: clerk.ask(script.marker).end["type"] == "error")
