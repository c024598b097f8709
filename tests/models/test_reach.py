"""Getting to a company's server: its URL, headers, keys, proxy and certificates."""

import asyncio
import ssl
from base64 import b64encode

import pytest
import trustme
from aiohttp import web

from frontdesk.models import network
from frontdesk.models.errors import ModelFault
from frontdesk.testing import Fail
from tests.models.server import completed, delta, serving, stream


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


async def ask(host):
    return await asyncio.to_thread(host.user().ask, "Hi")


def test_azures_query_header_and_options_are_sent(open_host, lab):
    host = open_host(
        model_api="chat",
        model_url=f"{lab.url}/?api-version=2024-10-21",
        model_headers={"api-key": "the-azure-key"},
        model_options={"temperature": 0, "prompt_cache_key": None, "messages": []},
    )
    assert host.user().ask("Hi").end["type"] == "done"
    (request,) = lab.requests
    assert request.query == {"api-version": "2024-10-21"}
    assert request.headers["api-key"] == "the-azure-key"
    assert "Authorization" not in request.headers
    assert request.body["temperature"] == 0 and "prompt_cache_key" not in request.body


def test_anthropic_gets_its_own_headers_and_the_hosts_win(open_host, lab):
    own = {"model_headers": {"Anthropic-Version": "2099"}, "model_options": {"max_tokens": 50}}
    open_host(model_api="anthropic", model_key="the-key", **own).user().ask("Hi")
    (request,) = lab.requests
    assert request.headers["x-api-key"] == "the-key"
    assert request.headers.getall("anthropic-version") == ["2099"]
    assert request.body["max_tokens"] == 50


@pytest.mark.parametrize("is_async", [False, True])
def test_a_function_gives_the_current_key(open_host, lab, caplog, is_async):
    keys = ["an-old-key", "a-newer-key"]

    def current():
        return keys[0]

    async def current_async():
        return current()

    def expiring(request):
        if request.headers["Authorization"] == "Bearer a-newer-key":
            return "Fine."
        return Fail(401, f"{keys.pop(0)} has expired")

    lab.default = expiring
    clerk = open_host(model_key=current_async if is_async else current).user()
    assert clerk.ask("Hi").text == "Fine."
    assert "has expired" in caplog.text and "an-old-key" not in caplog.text
    keys.clear()
    assert "could not get the model's key" in clerk.ask("Hi").end["message"]


@pytest.mark.parametrize(
    ("url", "proxy"),
    [
        ("https://model.example/v1", "http://secure.example:1"),
        ("http://model.example/v1", "http://any.example:2"),
        ("http://llm.inside.example:8000/v1", None),
        ("http://10.1.2.3/v1", None),
        ("http://localhost:8000/v1", None),
        ("http://127.0.0.2/v1", None),
        ("http://[::1]:8000/v1", None),
    ],
)
def test_the_proxy_variables_are_honoured_except_for_loopback(monkeypatch, url, proxy):
    monkeypatch.setenv("HTTPS_PROXY", "secure.example:1")
    monkeypatch.setenv("all_proxy", "http://any.example:2")
    monkeypatch.setenv("NO_PROXY", ".inside.example, 10.0.0.0/8")
    assert network.proxy_for(url) == proxy


def test_a_socks_proxy_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1")
    with pytest.raises(ModelFault, match="proxy"):
        network.proxy_for("https://model.example")


async def test_https_goes_through_a_proxy_to_a_server_that_ssl_cert_file_vouches_for(
    open_host, monkeypatch, tmp_path
):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("model.invalid").configure_cert(context)
    tunnels = []

    async def model(request):
        return await stream(request, delta("Through."), completed())

    async def pipe(source, sink):
        while data := await source.read(65536):
            sink.write(data)
        sink.close()

    async def tunnel(reader, writer):
        tunnels.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    proxy = await asyncio.start_server(tunnel, "127.0.0.1")
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:pw@127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    async with serving(model, context) as url:
        port = int(url.rpartition(":")[2])
        untrusted = await ask(open_host(model_url="https://model.invalid/v1"))
        authority.cert_pem.write_to_path(tmp_path / "company.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
        trusted = await ask(open_host(model_url="https://model.invalid/v1"))
    proxy.close()
    assert "certificate is not trusted" in untrusted.end["message"]
    assert trusted.text == "Through."
    assert tunnels[-1].startswith(b"CONNECT model.invalid:443 ")
    assert b64encode(b"me:pw") in tunnels[-1]


async def test_a_server_of_another_format_is_named_as_that(open_host):
    async def only_chat(request):
        return web.json_response({"detail": "Not Found"}, status=404)

    async with serving(only_chat) as url:
        answer = await ask(open_host(model_url=url))
    assert "does not serve this API format" in answer.end["message"]
