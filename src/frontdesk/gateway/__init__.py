"""Everything that knows OpenClaw's wire: its socket, its HTTP paths and its transcripts."""

from frontdesk.gateway.client import Gateway
from frontdesk.gateway.exposure import Exposure, safe_agent_config
from frontdesk.gateway.keys import scratch_key
from frontdesk.gateway.pool import Gateways

__all__ = ["Exposure", "Gateway", "Gateways", "safe_agent_config", "scratch_key"]
