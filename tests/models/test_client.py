import asyncio
import socket

import pytest
from aiohttp import web

from frontdesk.core.errors import ModelError
from frontdesk.core.items import ModelText, ToolCall
from frontdesk.models import pacing
from frontdesk.models.client import Endpoint, respond
from frontdesk.models.errors import ModelIncomplete, ModelRefused, ModelSilent, ModelUnreachable
from frontdesk.models.session import Http
from tests.models.server import completed, delta, frame, message, serving, stream

PRIVATE = "upstream-words sk-private http://inside.example"
CALL = {"type": "function_call", "call_id": "c1", "name": "read_sales", "arguments": "{}"}
TYPED_CALL = ToolCall(id="c1", name="read_sales", arguments="{}")


async def ask(handler, texts=None, silence_seconds=30):
    on_text = ([] if texts is None else texts).append
    async with serving(handler) as url, Http() as http:
        endpoint = Endpoint(url, {"Authorization": "Bearer key"})
        return await respond(
            http, endpoint, {"model": "m"}, on_text=on_text, silence_seconds=silence_seconds
        )


def sending(*chunks):
    async def handler(request):
        return await stream(request, *chunks)

    return handler


async def test_a_reply_has_its_text_items_usage_and_id():
    async def handler(request):
        assert await request.json() == {"model": "m", "stream": True}
        assert request.headers["Authorization"] == "Bearer key"
        return await stream(
            request,
            frame("response.something_new"),
            delta("Hel"),
            delta("lo"),
            frame("response.output_item.done", item=message("Hello")),
            frame("response.output_item.done", item=CALL),
            completed(id="r1", output=[], usage={"input_tokens": 7, "output_tokens": 2}),
        )

    texts = []
    reply = await ask(handler, texts)
    assert "".join(texts) == "Hello"
    assert reply.items == [ModelText(text="Hello"), TYPED_CALL]
    assert (reply.id, reply.input_tokens, reply.output_tokens) == ("r1", 7, 2)


async def test_a_server_that_sends_no_deltas_still_gives_its_text():
    texts = []
    reply = await ask(sending(completed(output=[message("Whole"), CALL])), texts)
    assert (texts, reply.items[1]) == (["Whole"], TYPED_CALL)


async def test_two_messages_are_two_paragraphs():
    added, texts = frame("response.output_item.added", item={"type": "message"}), []
    await ask(sending(added, delta("One"), added, delta("Two"), completed()), texts)
    assert "".join(texts) == "One\n\nTwo"


async def test_a_stream_left_open_after_its_end_is_complete():
    async def handler(request):
        await stream(request, completed(id="r1"))
        await asyncio.Future()

    assert (await ask(handler)).id == "r1"


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        (b"", "MODEL_INCOMPLETE"),
        (b"data: [DONE]\n\n", "MODEL_INCOMPLETE"),
        (completed()[:-5], "MODEL_INCOMPLETE"),
        (frame("response.incomplete", response={}), "MODEL_INCOMPLETE"),
        (completed(status="incomplete"), "MODEL_INCOMPLETE"),
        (completed(status="failed"), "MODEL_FAILED"),
        (frame("response.failed", response={"error": {"message": PRIVATE}}), "MODEL_FAILED"),
        (frame("error", code="rate_limit_exceeded", message=PRIVATE), "MODEL_RATE_LIMITED"),
        (frame("error", error={"code": "insufficient_quota"}), "MODEL_RATE_LIMITED"),
        (b"data: <html>\n\n" + completed(), "MODEL_FAILED"),
        (b"data: [1]\n\n" + completed(), "MODEL_FAILED"),
        (delta(None) + completed(), "MODEL_FAILED"),
        (frame("response.output_item.done", item=7) + completed(), "MODEL_FAILED"),
    ],
)
async def test_a_bad_ending_is_an_error_and_keeps_the_text(ending, code):
    texts = []
    with pytest.raises(ModelError) as caught:
        await ask(sending(delta("Part") + ending), texts)
    assert (caught.value.code, texts) == (code, ["Part"])
    assert "upstream-words" not in caught.value.message


async def test_a_dropped_connection_is_incomplete():
    async def handler(request):
        response = await stream(request, delta("Part"))
        request.transport.close()
        return response

    texts = []
    with pytest.raises(ModelIncomplete):
        await ask(handler, texts)
    assert texts == ["Part"]


@pytest.mark.parametrize(
    ("status", "body", "code", "says"),
    [
        (401, {"detail": PRIVATE}, "MODEL_UNAUTHORIZED", "refused"),
        (402, {"error": {"message": PRIVATE}}, "MODEL_RATE_LIMITED", "billing"),
        (429, {"error": {"code": "insufficient_quota"}}, "MODEL_RATE_LIMITED", "billing"),
        (429, [PRIVATE], "MODEL_RATE_LIMITED", "too many"),
        (
            429,
            {"error": {"type": "usage_limit_reached", "resets_at": 1_800_000_000}},
            "MODEL_RATE_LIMITED",
            "2027-01-15 08:00 UTC",
        ),
        (400, {"error": {"code": PRIVATE}}, "MODEL_FAILED", "HTTP 400"),
        (503, PRIVATE, "MODEL_FAILED", "HTTP 503"),
    ],
)
async def test_a_refusal_is_explained_in_our_own_words(status, body, code, says):
    async def handler(request):
        return web.json_response(body, status=status)

    with pytest.raises(ModelRefused) as caught:
        await ask(handler)
    error = caught.value
    assert (error.http_status, error.code) == (status, code)
    assert says in error.message
    assert "upstream-words" not in error.message + error.reason


async def test_a_redirect_is_not_followed():
    paths = []

    async def handler(request):
        paths.append(request.path)
        return web.Response(status=307, headers={"Location": "/elsewhere"})

    with pytest.raises(ModelRefused, match="307"):
        await ask(handler)
    assert paths == ["/"]


async def test_a_closed_port_is_unreachable_and_not_named():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        endpoint = Endpoint(f"http://127.0.0.1:{bound.getsockname()[1]}")
        async with Http() as http:
            with pytest.raises(ModelUnreachable) as caught:
                await respond(http, endpoint, {}, on_text=print, silence_seconds=30)
    assert "127.0.0.1" not in caught.value.message + repr(endpoint)


@pytest.mark.parametrize("speaks_first", [False, True])
async def test_silence_ends_the_request(speaks_first):
    async def handler(request):
        if speaks_first:
            await stream(request, delta("Part"))
        await asyncio.Future()

    with pytest.raises(ModelSilent):
        await ask(handler, silence_seconds=0.1)


async def test_the_first_token_comes_alone_and_cancelling_closes_the_connection():
    heard, closed = asyncio.Queue(), asyncio.Event()

    async def handler(request):
        try:
            await stream(request, delta("First"))
            await asyncio.Future()
        finally:
            closed.set()

    async with serving(handler) as url, Http() as http:
        asking = respond(http, Endpoint(url), {}, on_text=heard.put_nowait, silence_seconds=30)
        task = asyncio.create_task(asking)
        assert await heard.get() == "First"
        task.cancel()
        await closed.wait()


async def test_later_tokens_are_merged_and_the_connection_is_used_again(monkeypatch):
    monkeypatch.setattr(pacing, "TICK_SECONDS", 0.02)
    tokens, ports = [f"{number} " for number in range(150)], set()

    async def handler(request):
        ports.add(request.transport.get_extra_info("peername"))
        response = await stream(request)
        for token in tokens:
            await response.write(delta(token))
            await asyncio.sleep(0.001)
        await response.write_eof(completed())
        return response

    async with serving(handler) as url, Http() as http:
        for _ in range(2):
            texts = []
            await respond(http, Endpoint(url), {}, on_text=texts.append, silence_seconds=30)
            assert "".join(texts) == "".join(tokens)
            assert 2 < len(texts) < len(tokens)
    assert len(ports) == 1
