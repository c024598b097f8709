"""`frontdesk demo`: a small shop's dashboard with the concierge in it."""

import signal
import socket
import sys
from contextlib import ExitStack
from urllib.parse import quote

import uvicorn

from frontdesk.core.limits import FRAME_BYTES
from frontdesk.demo.stage import staged

_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run(host: str, port: int) -> None:
    """Serve the demo until it is interrupted, and then remove all that it made."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    ipv6 = ":" in host
    family = socket.AF_INET6 if ipv6 else socket.AF_INET
    # The port is taken first, so that a busy one is reported before the slow part.
    with socket.create_server((host, port), family=family) as listener, ExitStack() as stack:
        name = _LOOPBACK.get(host, host)
        address = f"[{name}]" if ipv6 else name
        url = f"http://{address}:{listener.getsockname()[1]}"
        stage = stack.enter_context(staged(url))
        print(f"\nThe demo shop is open. Sign in at:\n\n  {url}/?token={quote(stage.token)}\n")
        if stage.notice:
            print(stage.notice)
        print("Ctrl+C ends it.", flush=True)
        config = uvicorn.Config(
            stage.app,
            log_level="warning",
            proxy_headers=False,
            ws_max_size=FRAME_BYTES,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run([listener])
