"""Sets the demo up in a scratch folder. The user's own OpenClaw and data are never touched."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from starlette.applications import Starlette

from frontdesk.config import load_settings
from frontdesk.core.settings import GatewaySettings, Settings
from frontdesk.demo import records
from frontdesk.demo.dashboard import dashboard
from frontdesk.demo.sign_in import SignIn
from frontdesk.demo.slices import shop_slices
from frontdesk.demo.stand_in import stand_in
from frontdesk.desk import Desk
from frontdesk.testing.gateway import ScratchGateway
from frontdesk.testing.model import ScriptedModel
from frontdesk.testing.programs import MissingProgram

_STAND_IN = "Answers come from a stand-in model. Set FRONTDESK_MODEL_URL for a real one."
_SUGGESTIONS = [
    "How did each store do last week?",
    "Which products sell best?",
    "What is running low?",
    "What was payroll last month?",
]


class Stage(NamedTuple):
    app: Starlette
    token: str
    notice: str | None


@contextmanager
def staged() -> Iterator[Stage]:
    own = load_settings()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="frontdesk-demo-")))
        records.create(folder / "shop.sqlite", datetime.now(UTC).date())
        model, url, key, notice = own.model, own.model_url, own.model_key, None
        if not url:
            url = stack.enter_context(ScriptedModel(stand_in, record=False)).url
            model, key, notice = "stand-in", None, _STAND_IN
        gateway = _start_gateway(stack, url, own)
        sign_in = SignIn(own.token or secrets.token_urlsafe(24))
        desk = Desk(
            authenticate=sign_in.authenticate,
            data_dir=folder,
            database_url=None,
            model=model,
            model_url=url,
            model_key=key,
            openclaw=gateway or GatewaySettings(enabled=False),
            suggestions=_SUGGESTIONS,
            notice=notice,
        )
        for each in shop_slices(folder / "shop.sqlite"):
            desk.add_slice(each)
        yield Stage(dashboard(desk, sign_in), sign_in.token, notice)


def _start_gateway(stack: ExitStack, model_url: str, own: Settings) -> GatewaySettings | None:
    print("Starting a scratch OpenClaw gateway for agent and operator chat…", file=sys.stderr)
    try:
        scratch = ScratchGateway(model_url, _real_model(own) if own.model_url else {})
        return stack.enter_context(scratch).settings.model_copy(update={"label": "Demo gateway"})
    except (MissingProgram, OSError) as error:
        print(f"No gateway, so only the concierge will work. {error}", file=sys.stderr)
        return None


def _real_model(own: Settings) -> dict[str, Any]:
    name = own.model or "default"
    provider = {
        "baseUrl": own.model_url,
        "apiKey": own.model_key or "none",
        "api": "openai-responses",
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
