"""An ASGI app behind a real server."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from frontdesk.core.limits import FRAME_BYTES
from frontdesk.testing.waiting import wait_until


@contextmanager
def serve(app: Callable[..., Any], *, port: int = 0, **options: Any) -> Iterator[str]:
    """Run `app` under uvicorn in a thread, on a free loopback port, and give its URL.

    `options` go to `uvicorn.Config`.
    """
    defaults: dict[str, Any] = {
        "log_config": None,
        "access_log": False,
        "proxy_headers": False,
        "timeout_graceful_shutdown": 1,
        "ws_max_size": FRAME_BYTES,
    }
    server = uvicorn.Server(uvicorn.Config(app, **defaults | options))
    with socket.create_server(("127.0.0.1", port)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
        thread.start()
    try:
        wait_until(lambda: server.started or not thread.is_alive())
        if not server.started:
            raise RuntimeError("The app failed to start. The log of `uvicorn.error` says why.")
        yield url
    finally:
        server.should_exit = True
        thread.join()
