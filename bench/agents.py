"""Agent chat beside the real gateway's own HTTP paths."""

import asyncio
import time
from base64 import b64encode
from contextlib import ExitStack
from functools import partial
from math import sqrt
from statistics import mean, stdev
from tempfile import TemporaryDirectory
from typing import Any

from bench import servers
from bench.bystander import with_bystander
from bench.client import Client, clients, timed
from bench.report import compare
from frontdesk import Desk
from frontdesk.core.actor import OPERATOR
from frontdesk.core.limits import MIB
from frontdesk.core.wire import new_id
from frontdesk.gateway.device import Device, new_seed
from frontdesk.gateway.dialer import Dialer
from frontdesk.gateway.socket import GatewaySocket
from frontdesk.testing import Call, Say, ScratchGateway, ScriptedModel, eventually
from frontdesk.testing.gateway_config import reading_agent
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.steps import Step

SESSIONS = "/api/openclaw/sessions"
KEY = "agent:desk:history"
_TURNS = 40
_DIRECT = "the gateway's socket alone"
_READS = 10
_OWN_TOOL = Call("get_goal")
_SETTLE_SECONDS = 0.3


async def agents(rounds: int) -> None:
    """Lists, history, turns, reads, bytes per reply and the largest files, on a real gateway."""
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel(record=False))
        gateway, server = await _start(stack, model.url)
        async with clients(server) as client:
            ours = client("ann", OPERATOR)
            theirs = client(url=gateway.url, token=gateway.token)
            elsewhere = GatewaySocket(Dialer(gateway.settings), Device(new_seed()))
            await _lists(ours, theirs, elsewhere)
            await _turns(ours, client("bob"), elsewhere)
            await _reads(model, server.port, client("cleo"))
            await _bytes(model, ours, theirs)
            await _files(server.port, ours)
            await elsewhere.close()


async def _start(stack: ExitStack, model_url: str) -> tuple[ScratchGateway, servers.Server]:
    folder = stack.enter_context(TemporaryDirectory())
    desk = Desk(data_dir=folder, openclaw={"enabled": False})
    async with desk.lifespan():
        token = await desk.issue_plugin_token("openclaw")
    config = reading_agent("reader")
    config["agents"]["entries"]["reader"]["tools"]["allow"].append(_OWN_TOOL.name)
    gateway = ScratchGateway(model_url, config)
    stack.callback(gateway.close)
    gateway.add_plugin("", token)
    gateway.start()
    variables = {
        "OPENCLAW_BASE_URL": gateway.url,
        "OPENCLAW_AUTH_TOKEN": gateway.token,
        "FRONTDESK_DATA_DIR": folder,
        "FRONTDESK_AGENT_SLICES": '{"reader": ["ledger"]}',
        "LEDGER": "1",
    }
    server = stack.enter_context(servers.frontdesk(model_url, **variables))
    gateway.add_plugin(server.url, token)
    return gateway, server


async def _lists(ours: Client, theirs: Client, elsewhere: GatewaySocket) -> None:
    for number in range(99):
        await elsewhere.call("sessions.create", key=f"agent:desk:chat-{number}")
    for number in range(25):
        await ours.raw(f"{SESSIONS}/{KEY}/messages", {"message": f"How was week {number}? " * 8})

    def invoke(tool: str, **args: Any) -> Any:
        return partial(
            theirs.raw,
            "/tools/invoke",
            {"tool": tool, "args": args, "sessionKey": "agent:main:main"},
        )

    pairs = {
        "List 100 sessions": (SESSIONS, invoke("sessions_list", limit=100)),
        "History of 50 messages": (
            f"{SESSIONS}/{KEY}/messages",
            invoke("sessions_history", sessionKey=KEY, limit=50),
        ),
    }
    for work, (path, peer) in pairs.items():
        times = {
            "Frontdesk": await timed(partial(ours.raw, path)),
            "the gateway": await timed(peer),
        }
        compare(work, "ms", times)

    async def shows(path: str, text: str) -> float:
        began = time.perf_counter()

        async def shown() -> bool:
            return text.encode() in await ours.raw(path)

        await eventually(shown)
        return (time.perf_counter() - began) * 1000

    listed = []
    heard = []
    for text in (f"elsewhere-{number}" for number in range(5)):
        await elsewhere.call("sessions.create", key=f"agent:desk:{text}")
        listed.append(await shows(SESSIONS, text))
        await elsewhere.call("chat.send", sessionKey=KEY, message=text, idempotencyKey=text)
        heard.append(await shows(f"{SESSIONS}/{KEY}/messages", text))
        await asyncio.sleep(2)
    compare("A change made elsewhere shows after", "ms", {"list": listed})
    compare("A message sent elsewhere shows after", "ms", {"history": heard})


class _Witness:
    """Another client of the gateway, which notes when that takes a message and ends its reply."""

    def __init__(self, gateway: GatewaySocket) -> None:
        self.ended = asyncio.Event()
        self.taken_at = 0.0
        self.ended_at = 0.0
        gateway.listeners.append(self._hear)

    def _hear(self, event: str, payload: dict[str, Any]) -> None:
        if event == "session.message" and payload["message"]["role"] == "user":
            self.taken_at = payload["message"]["timestamp"]
        elif payload.get("state") == "final":
            self.ended_at = time.time() * 1000
            self.ended.set()


async def _turns(ours: Client, user: Client, gateway: GatewaySocket) -> None:
    """The gateway's own time varies by more than Frontdesk adds, so each turn's is taken out."""
    socket = await user.socket("compact-deltas")
    created = await socket.call("currychat.sessions.create", agentId="desk")
    users_key = created["session"]["sessionKey"]
    direct_key = "agent:desk:direct"
    operators_key = "agent:desk:turns"
    witness = _Witness(gateway)
    for key in (users_key, direct_key, operators_key):
        await gateway.call("sessions.messages.subscribe", key=key)

    async def as_user() -> None:
        await socket.call("chat.send", sessionKey=users_key, message="Hi")
        await socket.until_final()

    async def direct() -> None:
        await gateway.call(
            "chat.send", sessionKey=direct_key, message="Hi", idempotencyKey=new_id()
        )
        await witness.ended.wait()

    operator = partial(ours.raw, f"{SESSIONS}/{operators_key}/messages", {"message": "Hi"})
    kinds = {_DIRECT: direct, "an operator": operator, "a user": as_user}
    whole: dict[str, list[float]] = {name: [] for name in kinds}
    outside: dict[str, list[float]] = {name: [] for name in kinds}
    # In turn, so that a gateway that warms up or slows down does so for all three.
    for _ in range(_TURNS + 1):
        for name, turn in kinds.items():
            witness.ended.clear()
            began = time.time()
            await turn()
            taken = (time.time() - began) * 1000
            await witness.ended.wait()
            await asyncio.sleep(_SETTLE_SECONDS)
            whole[name].append(taken)
            outside[name].append(taken - (witness.ended_at - witness.taken_at))
    compare("A short turn", "ms", {name: each[1:] for name, each in whole.items()})
    baseline = outside.pop(_DIRECT)
    for name, times in outside.items():
        added = [each - alone for each, alone in zip(times, baseline, strict=True)][1:]
        error = stdev(added) / sqrt(len(added))
        print(f"Added to the turn of {name}: a mean of {mean(added):.1f} ± {error:.1f} ms")
    await socket.ws.close()


async def _reads(model: ScriptedModel, port: int, user: Client) -> None:
    """From the model's call until it is asked again with the result."""
    socket = await user.socket("compact-deltas")

    async def round_trip(call: Call) -> float:
        moments: list[float] = []

        def note(request: ModelRequest) -> list[Step]:
            assert "error" not in str(request.results), request.results
            moments.append(time.perf_counter())
            return []

        created = await socket.call("currychat.sessions.create", agentId="reader")
        message = model.script(note, call, note, "Done.").marker
        await socket.call("chat.send", sessionKey=created["session"]["sessionKey"], message=message)
        await socket.until_final()
        await asyncio.sleep(_SETTLE_SECONDS)
        return (moments[1] - moments[0]) * 1000

    calls = {"a tool of the gateway's own": _OWN_TOOL}
    for rows in (5, 2_000, 20_000):
        read = {"slice": "ledger", "arguments": {"rows": rows}}
        calls[f"{rows:,} rows"] = Call("frontdesk_read", read)
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(_READS + 1):
        for name, call in calls.items():
            times[name].append(await round_trip(call))
    compare("An agent's tool call", "ms", {name: each[1:] for name, each in times.items()})
    largest = partial(round_trip, calls["20,000 rows"])
    await with_bystander(port, "A turn that reads 20,000 rows", largest)
    await socket.ws.close()


async def _bytes(model: ScriptedModel, ours: Client, theirs: Client) -> None:
    reply = Say([f"w{number:04d} "[number % 3 == 0 :] for number in range(3000)], delay=0.005)
    body = {"message": model.script(reply).marker}
    sizes = {"Frontdesk": [len(await ours.raw(f"{SESSIONS}/agent:desk:a/messages/stream", body))]}
    direct = {"model": "openclaw/desk", "input": body["message"], "stream": True}
    sizes["the gateway"] = [len(await theirs.raw("/v1/responses", direct))]
    for name, caps in (("compact socket", ["compact-deltas"]), ("plain socket", [])):
        socket = await ours.socket(*caps)
        created = await socket.call("currychat.sessions.create", agentId="desk")
        socket.bytes = 0
        await socket.call("chat.send", sessionKey=created["session"]["sessionKey"], **body)
        await socket.until_final()
        sizes[name] = [socket.bytes]
        await socket.ws.close()
    kilobytes = {name: [size / 1000] for name, (size,) in sizes.items()}
    compare("A 17 KB reply of 3,000 tokens, as SSE", "KB", kilobytes)


async def _files(port: int, ours: Client) -> None:
    data = b64encode(bytes(range(256)) * (9 * MIB // 256)).decode()
    files = ",".join([f'{{"name": "scan.bin", "data": "{data}"}}'] * 2)
    body = f'{{"message": "Look", "attachments": [{files}]}}'.encode()
    upload = partial(ours.raw, f"{SESSIONS}/agent:desk:files/messages", body)
    await with_bystander(port, "Two files of 9 MB, to the reply", upload)
