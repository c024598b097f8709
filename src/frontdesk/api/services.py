"""What the routes stand on, and how they reach it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from frontdesk.api.credential import Credential
from frontdesk.api.in_flight import InFlight
from frontdesk.commons import Commons
from frontdesk.concierge.client_chats import ClientChats
from frontdesk.concierge.service import Concierge
from frontdesk.core.actor import Actor
from frontdesk.core.errors import RateLimited
from frontdesk.core.settings import Settings
from frontdesk.gateway import Gateways
from frontdesk.mcp import McpEndpoint
from frontdesk.runs import Runs
lazy from frontdesk.agents.app_chat import AppChat
lazy from frontdesk.agents.operator_chat import OperatorChat
lazy from frontdesk.agents.service import Agents


@dataclass(frozen=True)
class Services:
    commons: Commons
    gateways: Gateways
    concierge: Concierge
    connections: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Each user's open sockets and streams in this worker."""

    @property
    def settings(self) -> Settings:
        return self.commons.settings

    @property
    def runs(self) -> Runs:
        return self.commons.runs

    @cached_property
    def agents(self) -> Agents:
        """Their code is a tenth of a worker's start, so it is loaded after that."""
        return Agents(self.commons, self.gateways)

    @property
    def operator(self) -> OperatorChat:
        return self.agents.operator

    @property
    def app_chat(self) -> AppChat:
        return self.agents.app_chat

    @cached_property
    def in_flight(self) -> InFlight:
        return InFlight(self.settings.limits.upload_bytes)

    @cached_property
    def client_chats(self) -> ClientChats:
        return ClientChats(self.commons, self.concierge)

    @cached_property
    def mcp(self) -> McpEndpoint:
        return McpEndpoint(self.commons.reader, self.commons.teams)

    def require_room(self, actor: Actor) -> None:
        most = self.settings.limits.sockets_per_user
        if self.connections[actor.team, actor.id] >= most:
            raise RateLimited(f"You have {most} sockets and streams open, which is the limit.", 5)

    @contextmanager
    def connection(self, actor: Actor) -> Iterator[None]:
        whose = actor.team, actor.id
        self.connections[whose] += 1
        try:
            yield
        finally:
            self.connections[whose] -= 1
            if not self.connections[whose]:
                del self.connections[whose]


@dataclass(frozen=True, slots=True)
class Visit:
    """One signed-in request."""

    services: Services
    credential: Credential

    @property
    def actor(self) -> Actor:
        return self.credential.actor


async def _visit(connection: HTTPConnection) -> Visit:
    visit: Visit = connection.scope["frontdesk.visit"]
    return visit


Caller = Annotated[Visit, Depends(_visit)]
