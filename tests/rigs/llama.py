"""The real llama.cpp server on loopback, with a real small model. Both are fetched once."""

import os
from contextlib import contextmanager, suppress
from typing import NamedTuple
from unittest.mock import patch

import httpx

from frontdesk.testing import programs
from frontdesk.testing.process import Child, free_port

BUILD = "9222"
CONTEXT_TOKENS = 2304


def server_program():
    fix = "The model tests need conda-forge's llama.cpp."
    folder = programs.from_conda(f"llama.cpp-{BUILD}", f"llama.cpp={BUILD}=cpu*", fix)
    return folder / "llama-server"


def model_file():
    def install(folder):
        from tests.rigs.llama_weights import write_model

        folder.mkdir()
        write_model(folder / "model.gguf")

    return programs.cached("granite-4.0-350m", install) / "model.gguf"


class Llama(NamedTuple):
    address: str

    @property
    def url(self):
        return f"{self.address}/v1"

    def is_ready(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.address}/health", trust_env=False).is_success

    def is_idle(self):
        slots = httpx.get(f"{self.address}/slots", trust_env=False, timeout=60).json()
        return not any(slot["is_processing"] for slot in slots)


@contextmanager
def llama_server(log, real_environment):
    with patch.dict(os.environ, real_environment):  # The installers need the real home's settings.
        command = [server_program(), "--model", model_file()]
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --jinja --ctx-size {CONTEXT_TOKENS} --parallel 1"
    # Threads that wait for each other are many times slower than one, on a busy machine.
    child = Child([*command, *options.split(), "--threads", "1", "--poll", "0"], log)
    llama = Llama(f"http://127.0.0.1:{port}")
    child.wait_ready(llama.is_ready)
    try:
        yield llama
    finally:
        child.kill()
