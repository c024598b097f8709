"""Sets the demo up in a scratch folder. The user's own OpenClaw and data are never touched."""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from starlette.applications import Starlette

from frontdesk.config import load_settings
from frontdesk.core.settings import GatewaySettings, Settings
from frontdesk.core.wire import new_secret
from frontdesk.demo import records
from frontdesk.demo.dashboard import routes
from frontdesk.demo.sign_in import SignIn
from frontdesk.demo.slices import shop_slices
from frontdesk.demo.stand_in import stand_in
from frontdesk.desk import Desk
from frontdesk.testing.gateway import ScratchGateway
from frontdesk.testing.gateway_config import reading_agent
from frontdesk.testing.model import ScriptedModel
from frontdesk.testing.programs import MissingProgram

CASES = Path(__file__).with_name("cases.toml")

_AGENT = "desk"
_STAND_IN = {
    "model": "stand-in",
    "model_api": "responses",
    "model_key": None,
    "notice": "Answers come from a stand-in model. Set FRONTDESK_MODEL_URL for a real one.",
}
_GATEWAY_APIS = {
    "responses": "openai-responses",
    "chat": "openai-completions",
    "anthropic": "anthropic-messages",
}
_SUGGESTIONS = [
    "How did each store do last week?",
    "Which products sell best?",
    "What is running low?",
    "What was payroll last month?",
    "Which web orders are open?",
    "What is our returns policy?",
]


class Stage(NamedTuple):
    app: Starlette
    token: str
    notice: str | None


class _Shop:
    """The shop's records and its model, which last as long as `stack`."""

    def __init__(self, stack: ExitStack) -> None:
        self.own = load_settings()
        self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="frontdesk-demo-")))
        self.database = records.create(self.folder / "shop.sqlite", datetime.now(UTC).date())
        self.model_url = self.own.model_url or ""
        self._model: dict[str, Any] = {}
        if not self.model_url:
            self.model_url = stack.enter_context(ScriptedModel(stand_in, record=False)).url
            self._model = _STAND_IN | {"model_url": self.model_url}

    def desk(self, **settings: Any) -> Desk:
        desk = Desk(data_dir=self.folder, database_url=None, **self._model, **settings)
        for each in shop_slices(self.database):
            desk.add_slice(each)
        return desk


@contextmanager
def staged(url: str) -> Iterator[Stage]:
    """`url` is where the app will be served, for the gateway's plugin to call."""
    with ExitStack() as stack:
        shop = _Shop(stack)
        gateway = _start_gateway(stack, shop, f"{url}/desk")
        sign_in = SignIn(shop.own.token or new_secret())
        openclaw = GatewaySettings(enabled=False)
        if gateway:
            openclaw = gateway.settings.model_copy(update={"label": "Demo gateway"})
        desk = shop.desk(
            authenticate=sign_in.authenticate,
            openclaw=openclaw,
            agent_slices={_AGENT: ["*"]},
            suggestions=_SUGGESTIONS,
        )

        @asynccontextmanager
        async def lifespan(_app: Starlette) -> AsyncIterator[None]:
            async with desk.lifespan():
                if gateway:
                    gateway.add_plugin(f"{url}/desk", await desk.issue_plugin_token("openclaw"))
                yield

        app = Starlette(routes=routes(desk, sign_in, shop.database), lifespan=lifespan)
        yield Stage(app, sign_in.token, desk.settings.notice)


@contextmanager
def shop_desk() -> Iterator[Desk]:
    """The shop's concierge alone, for `frontdesk eval --demo`."""
    with ExitStack() as stack:
        desk = _Shop(stack).desk(openclaw=GatewaySettings(enabled=False))
        if desk.settings.notice:
            print(desk.settings.notice, file=sys.stderr)
        yield desk


def _start_gateway(stack: ExitStack, shop: _Shop, desk_url: str) -> ScratchGateway | None:
    print("Starting a scratch OpenClaw gateway for agent and operator chat…", file=sys.stderr)
    try:
        gateway = ScratchGateway(
            shop.model_url, _real_model(shop.own) if shop.own.model_url else {}
        )
        stack.callback(gateway.close)
        gateway.configure(reading_agent(_AGENT))
        gateway.add_plugin(desk_url, token="")  # The token follows, once the desk has started.
        gateway.start()
        return gateway
    except (MissingProgram, OSError) as error:
        print(f"No gateway, so only the concierge will work. {error}", file=sys.stderr)
        return None


def _real_model(own: Settings) -> dict[str, Any]:
    name = own.model or "default"
    url = own.model_url or ""
    if own.model_api == "anthropic":
        url = url.removesuffix("/v1")  # The gateway adds it.
    provider = {
        "baseUrl": url,
        "apiKey": own.model_key or "none",
        "api": _GATEWAY_APIS[own.model_api],
        "headers": own.model_headers,
        "models": [{"id": name, "name": name, "input": ["text", "image"]}],
    }
    return {
        "models": {"providers": {"own": provider, "lab": None, "billing": None, "throttled": None}},
        "agents": {
            "defaults": {"model": {"primary": f"own/{name}"}},
            # A real model would use its shell, and the gateway runs as the user.
            "entries": {"main": {"tools": {"deny": ["*"]}}},
        },
    }
