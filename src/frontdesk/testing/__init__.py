"""Helpers for tests: a scripted model, a loopback server and a scratch OpenClaw."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from frontdesk.testing.gateway import ScratchGateway as ScratchGateway
    from frontdesk.testing.model import ScriptedModel as ScriptedModel
    from frontdesk.testing.model_request import ModelRequest as ModelRequest
    from frontdesk.testing.programs import MissingProgram as MissingProgram
    from frontdesk.testing.server import serve as serve
    from frontdesk.testing.slices import SliceTester as SliceTester
    from frontdesk.testing.steps import Call as Call
    from frontdesk.testing.steps import Cut as Cut
    from frontdesk.testing.steps import Fail as Fail
    from frontdesk.testing.steps import Hold as Hold
    from frontdesk.testing.steps import Raw as Raw
    from frontdesk.testing.steps import Say as Say
    from frontdesk.testing.steps import Think as Think
    from frontdesk.testing.steps import Together as Together
    from frontdesk.testing.waiting import eventually as eventually
    from frontdesk.testing.waiting import wait_until as wait_until

# Imported on first use, so that a test of one slice does not load a server.
_MODULES = {
    "gateway": ["ScratchGateway"],
    "model": ["ScriptedModel"],
    "model_request": ["ModelRequest"],
    "programs": ["MissingProgram"],
    "server": ["serve"],
    "slices": ["SliceTester"],
    "steps": ["Call", "Cut", "Fail", "Hold", "Raw", "Say", "Think", "Together"],
    "waiting": ["eventually", "wait_until"],
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
