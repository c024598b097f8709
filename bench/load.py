"""Heavy use of one process, and what another user's stream notices of it."""

import asyncio
import json
import resource
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from random import Random
from string import ascii_lowercase
from typing import Any

from bench import servers
from bench.bystander import with_bystander
from bench.client import Client, clients, timed
from bench.report import compare
from frontdesk.core import limits
from frontdesk.testing import Call, Hold, Say, ScriptedModel, Together

CHAT = "/api/concierge/chat"
RUNS = "/api/concierge/runs"


async def slices(rounds: int) -> None:
    """Four slow slices in one turn, and a turn with 200 on offer."""
    with ScriptedModel("Done.", record=False) as model:
        turns = {}
        for count in (4, 200):
            with servers.frontdesk(model.url, SLOW_SLICES=str(count)) as server:
                async with clients(server) as client:

                    def ask(reads: int) -> Any:
                        calls = [Together(*(Call(f"read_slow_{n}") for n in range(reads)))]
                        message = model.script(*calls * bool(reads), "Done.").marker
                        return timed(partial(client("ann").raw, CHAT, {"message": message}), 15)

                    turns[f"{count + 1} slices"] = await ask(0)
                    if count == 4:
                        reading = {"one": await ask(1), "four": await ask(4)}
                        compare("A turn that reads slices of 200 ms", "ms", reading)
        compare("A turn without a read, with on offer", "ms", turns)


async def load(rounds: int) -> None:
    """Long replies, many followers, idle sockets, and 10,000 runs."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with ScriptedModel("Done.", record=False) as model, servers.frontdesk(model.url) as server:
        async with clients(server) as client:
            ann = client("ann")
            heavy = partial(with_bystander, server.port)
            cpu = {}
            for tokens in (100, 3_000, 30_000):
                script = model.script(Say(["word "] * tokens, delay=0.001))
                before = server.cpu_seconds()
                await ann.raw(CHAT, {"message": script.marker})
                cpu[f"{tokens:,} tokens"] = [(server.cpu_seconds() - before) * 1000]
            compare("CPU for a reply", "ms", dict(list(cpu.items())[1:]))

            async def followers() -> None:
                script = model.script(Say(["word "] * 300, delay=0.015))
                run_id = (await ann.json(RUNS, {"message": script.marker}))["runId"]
                await asyncio.gather(*(ann.raw(f"/api/runs/{run_id}/events") for _ in range(200)))

            await heavy("200 followers of a 4.5 s reply", followers)
            await _long_reply(server, model, ann)
            await _many_runs(server, client)
            await _stalled_readers(server, model, ann)

            await _largest_sends(server, ann)

            sockets = []
            before = server.megabytes()

            async def connect() -> None:
                for batch in range(500):
                    sockets.extend(
                        await asyncio.gather(*(client(f"{batch}-{n}").socket() for n in range(10)))
                    )

            await heavy("Opening 5,000 sockets", connect)
            each = (server.megabytes() - before) * 1000 / len(sockets)
            spent = server.cpu_seconds()
            await asyncio.sleep(15)
            share = (server.cpu_seconds() - spent) / 15
            await heavy("Holding them idle", partial(asyncio.sleep, 15))
            print(f"Each idle socket: {each:.0f} KB; all of them: {share:.0%} of a core")


async def _long_reply(server: servers.Server, model: ScriptedModel, user: Client) -> None:
    """Of varied words, since each new one is a term for the search index."""
    random = Random(1)
    words = [
        "".join(random.choices(ascii_lowercase, k=random.randint(3, 9))) for _ in range(50_000)
    ]
    pieces = [" ".join(random.choices(words, k=1_430)) + " " for _ in range(190)]
    message = model.script(Say(pieces, delay=0.02)).marker
    ask = partial(user.raw, CHAT, {"message": message})
    await with_bystander(server.port, "A reply of 1.9 MB", ask)


async def _largest_sends(server: servers.Server, user: Client) -> None:
    """To no session, so that this is the cost of reading and parsing alone."""
    files = [{"name": "a.bin", "data": "QUJD" * (limits.ATTACHMENT_BYTES // 3)}] * 5
    body = json.dumps({"sessionKey": "agent:desk:none", "message": "Look", "attachments": files})
    data = body.encode()

    async def send() -> None:
        with suppress(AssertionError):  # The 404.
            await user.raw("/api/rpc/chat.send", data)

    most = server.megabytes()

    async def sends() -> None:
        nonlocal most
        sending = asyncio.gather(*(send() for _ in range(10)))
        while not sending.done():
            most = max(most, server.megabytes())
            await asyncio.sleep(0.01)
        await sending

    await with_bystander(server.port, "Ten sends of 67 MB at once, from one user", sends)
    print(f"The most memory meanwhile: {most:.0f} MB")


async def _stalled_readers(server: servers.Server, model: ScriptedModel, user: Client) -> None:
    hold = Hold()
    script = model.script(hold, Say(["word " * 2_000] * 190, delay=0.02))
    run_id = (await user.json(RUNS, {"message": script.marker}))["runId"]
    lines = [f"GET /api/runs/{run_id}/events HTTP/1.1", "Host: localhost"]
    request = "\r\n".join([*lines, f"Authorization: Bearer {servers.signed('ann')}", "", ""])
    before = server.megabytes()
    with ExitStack() as stack:
        for _ in range(200):
            reader = stack.enter_context(socket.socket())
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            reader.connect(("127.0.0.1", server.port))
            reader.sendall(request.encode())
        hold.release()
        await user.raw(f"/api/runs/{run_id}/events")
        print(
            f"200 readers who never read a 1.9 MB reply: {server.megabytes() - before:.0f} MB more"
        )


async def _many_runs(server: servers.Server, client: Callable[..., Client]) -> None:
    async def ask(user: Client, times: int) -> None:
        for _ in range(times):
            await user.raw(CHAT, {"message": "Hello"})

    users = [client(f"user-{n}") for n in range(20)]
    megabytes = {}
    began = time.perf_counter()
    for name, times in (("1,000 runs", 50), ("10,000 runs", 450)):
        await asyncio.gather(*(ask(user, times) for user in users))
        megabytes[name] = [server.megabytes()]
    compare(
        f"Memory at {10_000 / (time.perf_counter() - began):.0f} runs a second", "MB", megabytes
    )
