"""Starts Frontdesk and its peers, each as one process on a core of its own."""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jwt
import psutil

from frontdesk.api.hmac_keys import hmac_key
from frontdesk.cli.listening import accepts
from frontdesk.testing import programs
from frontdesk.testing.process import Child, free_port

SECRET = "the secret that signs the benchmark's users"
PYDANTIC_AI = ["pydantic-ai-slim[openai,ui]==2.85.0", "fastapi", "uvicorn[standard]"]
_HERE = Path(__file__).parent
_CORES = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []


@dataclass
class Server:
    name: str
    port: int
    process: psutil.Process
    path: str
    body: Callable[[str], dict[str, Any]]
    seconds_to_start: float

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 1e6)


def signed(user: str, *roles: str) -> str:
    return jwt.encode(
        {"sub": user, "roles": roles, "exp": time.time() + 86_400},
        hmac_key(SECRET.encode()),
        "HS256",
    )


@contextmanager
def apart(server: Server) -> Iterator[None]:
    """The server has the last core, and the model and the clients have the others."""
    if len(_CORES) < 2:
        yield
        return
    for thread in server.process.threads():
        with suppress(ProcessLookupError):  # It has ended since.
            os.sched_setaffinity(thread.id, _CORES[-1:])
    os.sched_setaffinity(0, _CORES[:-1])
    try:
        yield
    finally:
        os.sched_setaffinity(0, _CORES)


@contextmanager
def frontdesk(model_url: str, api: str = "responses", **variables: str) -> Iterator[Server]:
    variables["FRONTDESK_MODEL_API"] = api
    variables |= {"FRONTDESK_MODEL_URL": model_url, "FRONTDESK_JWT_SECRET": SECRET}
    variables.setdefault("OPENCLAW_ENABLED", str("OPENCLAW_BASE_URL" in variables))
    command = [sys.executable, "-m", "frontdesk", "serve", "host:desk", "--port", "{port}"]
    place = "/api/concierge/chat", lambda message: {"message": message}
    with _running("Frontdesk", command, variables | {"PYTHONPATH": str(_HERE)}, *place) as server:
        yield server


@contextmanager
def vercel(model_url: str, api: str = "responses") -> Iterator[Server]:
    manifest = _HERE / "peers" / "package.json"

    def install(folder: Path) -> None:
        folder.mkdir()
        shutil.copy(manifest, folder)
        env = os.environ | {"PATH": programs.path_with_node()}
        programs.run_installer(["npm", "install"], "Check the network.", cwd=folder, env=env)

    folder = programs.cached(f"bench-vercel-{_digest(manifest.read_text())}", install)
    command = [programs.node(), shutil.copy(_HERE / "peers" / "vercel.mjs", folder)]
    variables = {"MODEL_URL": model_url, "MODEL_API": api, "NODE_ENV": "production"}
    with _running("Vercel AI SDK", command, variables, "/chat", _ui_messages) as server:
        yield server


@contextmanager
def pydantic_ai(model_url: str, api: str = "responses") -> Iterator[Server]:
    assert api == "responses", "It is measured on one format."

    def install(folder: Path) -> None:
        programs.run_installer([sys.executable, "-m", "venv", folder], "Install Python's venv.")
        pip = [folder / "bin" / "pip", "install", "--quiet", *PYDANTIC_AI]
        programs.run_installer(pip, "Check the network.")

    folder = programs.cached(f"bench-pydantic-ai-{_digest(str(PYDANTIC_AI))}", install)
    command = [
        folder / "bin" / "uvicorn",
        "pydantic_app:app",
        "--no-access-log",
        "--port",
        "{port}",
    ]
    variables = {"MODEL_URL": model_url, "PYTHONPATH": str(_HERE / "peers")}
    with _running("pydantic-ai", command, variables, "/chat", _ui_messages) as server:
        yield server


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _ui_messages(message: str) -> dict[str, Any]:
    asked = {"id": "1", "role": "user", "parts": [{"type": "text", "text": message}]}
    return {"id": "chat", "trigger": "submit-message", "messages": [asked]}


@contextmanager
def _running(
    name: str,
    command: Sequence[str | Path],
    variables: dict[str, str],
    path: str,
    body: Callable[[str], dict[str, Any]],
) -> Iterator[Server]:
    port = free_port()
    began = time.perf_counter()
    with TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "PORT": str(port)} | variables
        arguments = [str(part).replace("{port}", str(port)) for part in command]
        child = Child(arguments, Path(home) / "server.log", cwd=home, env=env)
        child.wait_ready(lambda: accepts("127.0.0.1", port))
        try:
            process = psutil.Process(child.process.pid)
            yield Server(name, port, process, path, body, time.perf_counter() - began)
        finally:
            child.kill()
