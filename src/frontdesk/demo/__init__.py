"""`frontdesk demo`: a small shop's dashboard with the concierge in it."""

import signal
import socket
import sys
from urllib.parse import quote

import uvicorn

from frontdesk.core.limits import FRAME_BYTES
from frontdesk.demo.stage import staged


def run(host: str, port: int) -> None:
    """Serve the demo until it is interrupted, and then remove all that it made."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    ipv6 = ":" in host
    family = socket.AF_INET6 if ipv6 else socket.AF_INET
    # The port is taken first, so that a busy one is reported before the slow part.
    with socket.create_server((host, port), family=family) as listener, staged() as stage:
        name = "127.0.0.1" if host == "0.0.0.0" else f"[{host}]" if ipv6 else host
        link = f"http://{name}:{listener.getsockname()[1]}/?token={quote(stage.token)}"
        lines = ["", "The demo shop is open. Sign in at:", "", f"  {link}", "", stage.notice]
        print(
            *(line for line in lines if line is not None), "Ctrl+C ends it.", sep="\n", flush=True
        )
        config = uvicorn.Config(
            stage.app,
            log_level="warning",
            proxy_headers=False,
            ws_max_size=FRAME_BYTES,
            timeout_graceful_shutdown=1,
        )
        uvicorn.Server(config).run([listener])
