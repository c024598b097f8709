"""`frontdesk serve`."""

import asyncio
import logging
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn

from frontdesk.api.app import first_routes
from frontdesk.cli import interpreter
from frontdesk.cli.listening import accepts, claim_port, reachable_host
from frontdesk.cli.target import find_desk, visit
from frontdesk.config import owner_token, resolve_gateway
from frontdesk.core.errors import SettingsError
from frontdesk.core.limits import FRAME_BYTES
from frontdesk.core.settings import Settings
from frontdesk.desk import Desk

_TARGET_VARIABLE = "_FRONTDESK_SERVE_TARGET"
_OPTIONS: dict[str, Any] = {
    "lifespan": "on",
    # Identity headers count from the proxy's own address, which X-Forwarded-For would replace.
    "proxy_headers": False,
    # A sign-in link's token would be in it.
    "access_log": False,
    "server_header": False,
    "ws_max_size": FRAME_BYTES,
    # Its buffers would be most of an idle socket's memory.
    "ws_per_message_deflate": False,
    # Longer than a proxy keeps an idle connection, or the two race to close it.
    "timeout_keep_alive": 95,
    # How long open streams get. After that they resume elsewhere, and the Desk drains its runs.
    "timeout_graceful_shutdown": 5,
    "timeout_worker_healthcheck": 60,
}


class _NotShutdownNoise(logging.Filter):
    """uvicorn logs a traceback for each stream that it cuts when it stops."""

    def filter(self, record: logging.LogRecord) -> bool:
        return not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)


_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"quiet": {"()": _NotShutdownNoise}},
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["quiet"]}
    },
    "loggers": {
        "frontdesk": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
    },
}


def serve(target: str | None, data_dir: Path | None, host: str, port: int, workers: int) -> None:
    desk = find_desk(target, data_dir)
    port = claim_port(host, port)
    options = {**_OPTIONS, "host": host, "port": port, "log_config": _LOGGING}
    threading.Thread(target=_announce, args=(desk.settings, host, port), daemon=True).start()
    if workers == 1:
        _serve_alone(desk, options)
        return
    interpreter.resume_collecting()
    # uvicorn would restart for ever a worker that cannot start.
    asyncio.run(_try_to_start(desk))
    os.environ[_TARGET_VARIABLE] = target or ""
    uvicorn.run(f"{__name__}:worker_desk", factory=True, workers=workers, **options)


def worker_desk() -> Desk:
    interpreter.tune()  # A worker is a new interpreter.
    return _settled(find_desk(os.environ[_TARGET_VARIABLE] or None, None))


def _settled(desk: Desk) -> Desk:
    first_routes()
    interpreter.resume_collecting()
    return desk


def _serve_alone(desk: Desk, options: dict[str, Any]) -> None:
    try:
        uvicorn.run(_settled(desk), workers=1, **options)
    except SystemExit as stop:
        raise SystemExit(1 if stop.code else 0) from None


async def _try_to_start(desk: Desk) -> None:
    async with visit(desk):
        pass


def _announce(settings: Settings, host: str, port: int) -> None:
    """The link is printed once it works, so that a script can wait for it."""
    host = reachable_host(host)
    while not accepts(host, port):
        time.sleep(0.02)
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    invitation = "Frontdesk is at (sign in with /?token= and your FRONTDESK_TOKEN):"
    if not settings.token:
        # With no disk there is no owner token, and users come by the other ways in.
        invitation = "Frontdesk is at:"
        with suppress(SettingsError):
            link += f"?token={owner_token(settings)}"
            invitation = "Frontdesk is ready. Sign in at:"
    print(f"{invitation}\n\n  {link}\n\n{_about_gateway(settings)}", flush=True)


def _about_gateway(settings: Settings) -> str:
    gateway, problem = resolve_gateway(settings)
    if problem:
        return f"The gateway is not configured: {problem}"
    if gateway.configured or settings.gateways:
        return "If something does not work, `frontdesk doctor` says why."
    return "No OpenClaw gateway is set up, so agent chat is off. `frontdesk doctor` says more."
