"""Helpers for tests: a scripted model, a loopback server and a scratch OpenClaw."""

# Loaded on first use, so that a test of one slice does not load a server.
lazy from frontdesk.testing.gateway import ScratchGateway
lazy from frontdesk.testing.model import ScriptedModel
lazy from frontdesk.testing.model_request import ModelRequest
lazy from frontdesk.testing.programs import MissingProgram
lazy from frontdesk.testing.server import serve
lazy from frontdesk.testing.slices import SliceTester
lazy from frontdesk.testing.steps import Call, Cut, Fail, Hold, Raw, Say, Think, Together
lazy from frontdesk.testing.waiting import eventually, wait_until

__all__ = [
    "Call",
    "Cut",
    "Fail",
    "Hold",
    "MissingProgram",
    "ModelRequest",
    "Raw",
    "Say",
    "ScratchGateway",
    "ScriptedModel",
    "SliceTester",
    "Think",
    "Together",
    "eventually",
    "serve",
    "wait_until",
]
