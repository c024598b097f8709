"""The two agent surfaces and their driver, put together."""

from frontdesk.agents.app_chat import AppChat
from frontdesk.agents.driver import AgentDriver
from frontdesk.agents.operator_chat import OperatorChat
from frontdesk.commons import Commons
from frontdesk.gateway import Gateways


class Agents:
    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self.driver = AgentDriver(commons, gateways)
        self.operator = OperatorChat(commons, gateways)
        self.app_chat = AppChat(commons, gateways)
