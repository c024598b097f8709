"""Where settings come from: arguments, variables, files and the local OpenClaw."""

from frontdesk.config.data_dir import own_dir, owner_token, prepare_data_dir, write_private
from frontdesk.config.gateway import Resolved, resolve_gateway
from frontdesk.config.load import load_settings, mistyped_variables
from frontdesk.config.openclaw import LocalOpenClaw, local_openclaw, openclaw_state_dir

__all__ = [
    "LocalOpenClaw",
    "Resolved",
    "load_settings",
    "local_openclaw",
    "mistyped_variables",
    "openclaw_state_dir",
    "own_dir",
    "owner_token",
    "prepare_data_dir",
    "resolve_gateway",
    "write_private",
]
