"""The real OpenClaw gateway, under a scratch home and on loopback."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from frontdesk.core.settings import GatewaySettings
from frontdesk.core.wire import new_secret
from frontdesk.gateway import trust
from frontdesk.gateway.exposure import PLUGIN_ID
from frontdesk.testing.gateway_config import gateway_config, patched
from frontdesk.testing.process import Child, free_port
from frontdesk.testing.programs import node, openclaw_modules, path_with_node

_PLUGIN = Path(__file__).parents[1] / "plugins" / "openclaw"
_EMBEDDED = {
    "DO_NOT_TRACK": "1",
    "NO_COLOR": "1",
    "OPENCLAW_DISABLE_BONJOUR": "1",
    "OPENCLAW_EXEC_SHELL_SNAPSHOT": "0",
    "OPENCLAW_NO_AUTO_UPDATE": "1",
    "OPENCLAW_NO_RESPAWN": "1",
    "OPENCLAW_SKIP_CHANNELS": "1",
}


class ScratchGateway:
    """A gateway whose model is the chat-completions server at `model_url`.

        with ScriptedModel() as model, ScratchGateway(model.url) as gateway:
            desk = Desk(openclaw=gateway.settings)

    Its agents are `main` (OpenClaw's default tools, a shell among them), `desk` (no tools and no
    shared memory: fit for ordinary users) and `careful` (each command needs an approval).
    `config` is merged into its `openclaw.json`. Leaving the `with` block deletes the home.
    If its models are on loopback, it fetches nothing from anywhere else.
    """

    def __init__(self, model_url: str, config: Mapping[str, Any] | None = None) -> None:
        self._command = [node(), openclaw_modules() / "openclaw" / "openclaw.mjs"]
        self._child: Child | None = None
        self.port = free_port()
        self.token = new_secret()
        self.home = Path(tempfile.mkdtemp(prefix="frontdesk-gateway-")).resolve()
        self.state_dir = self.home / ".openclaw"
        self.config_path = self.state_dir / "openclaw.json"
        self.log = self.home / "gateway.log"
        self.state_dir.mkdir()
        (self.home / "tmp").mkdir()
        self.env = _EMBEDDED | {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": path_with_node(),
        }
        # OpenClaw logs to a folder that every gateway on the machine shares, unless told.
        logging = {"logging": {"file": str(self.home / "openclaw.log")}}
        base = gateway_config(self.port, self.token, model_url) | logging
        whole = patched(base, config or {})
        if _has_only_local_models(whole):
            # OpenClaw fetches a catalog of plugins by itself. As its own proxy, it gets nowhere.
            whole.setdefault("proxy", {"proxyUrl": f"http://127.0.0.1:{self.port}"})
        self._write_config(whole)
        self._tls = bool(whole["gateway"].get("tls", {}).get("enabled"))
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self.port}"

    @property
    def settings(self) -> GatewaySettings:
        certificate = self.state_dir / "gateway" / "tls" / "gateway-cert.pem"
        ca_file = certificate if self._tls else None
        return GatewaySettings(base_url=self.url, auth_token=self.token, ca_file=ca_file)

    def configure(self, patch: Mapping[str, Any]) -> None:
        """Merge `patch` into `openclaw.json`; None removes a key. A running gateway reloads it."""
        self._write_config(patched(json.loads(self.config_path.read_text()), patch))

    def add_plugin(self, desk_url: str, token: str) -> None:
        """Install Frontdesk's plugin, before `start`. Later calls point it at another desk.

        `token` is from `desk.issue_plugin_token("openclaw")`.
        """
        folder = self.state_dir / "extensions" / PLUGIN_ID
        if not folder.exists():
            folder.mkdir(mode=0o700, parents=True)
            for file in _PLUGIN.iterdir():
                shutil.copyfile(file, folder / file.name)
            self.configure({"plugins": {"entries": {PLUGIN_ID: {"enabled": True}}}})
        (folder / "connection.json").write_text(json.dumps({"url": desk_url, "token": token}))

    def start(self) -> None:
        """Start it, unless it runs, and wait until it is ready. Port and state are kept."""
        if self._child and self._child.process.poll() is None:
            return
        self.kill()
        self._child = Child([*self._command, "gateway"], self.log, cwd=self.home, env=self.env)
        self._child.wait_ready(self._ready)

    def stop(self) -> None:
        """Shut it down in good order."""
        if self._child:
            self._child.stop()

    def kill(self) -> None:
        if self._child:
            self._child.kill()

    def restart(self) -> None:
        self.stop()
        self.start()

    def cli(self, *arguments: str | Path) -> str:
        """Run `openclaw ARGUMENTS` in this gateway's home, and give what it prints."""
        done = subprocess.run(
            [*self._command, *arguments],
            cwd=self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise ChildProcessError(f"openclaw failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def call(self, method: str, params: Mapping[str, Any] | None = None) -> Any:
        """One gateway method, through OpenClaw's own command line. It takes a few seconds."""
        options = ["--params", json.dumps(params or {}), "--timeout", "60000", "--json"]
        return json.loads(self.cli("gateway", "call", method, *options))

    def close(self) -> None:
        self.kill()
        shutil.rmtree(self.home, ignore_errors=True)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write_config(self, config: Mapping[str, Any]) -> None:
        draft = self.home / "openclaw.json.new"
        draft.write_text(json.dumps(config, indent=2))
        draft.chmod(0o600)
        draft.replace(self.config_path)

    def _ready(self) -> bool:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=5)
        ca_file = self.settings.ca_file
        if ca_file and ca_file.exists():
            context = trust.context(ca_file)
            connection = HTTPSConnection("127.0.0.1", self.port, timeout=5, context=context)
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except OSError, HTTPException:
            return False
        finally:
            connection.close()


def _has_only_local_models(config: Mapping[str, Any]) -> bool:
    providers = config["models"]["providers"].values()
    return all(urlsplit(each.get("baseUrl", "")).hostname == "127.0.0.1" for each in providers)
