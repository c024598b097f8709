"""The default gateway, and those that single teams have to themselves."""

import asyncio
from collections.abc import Iterator

from frontdesk.config import Resolved
from frontdesk.core.settings import GatewaySettings
from frontdesk.gateway.client import Gateway
from frontdesk.gateway.device import Device
from frontdesk.models.session import Http

DEFAULT = ""


class Gateways:
    def __init__(
        self,
        default: Resolved,
        of_teams: dict[str, GatewaySettings],
        device: Device,
        http: Http,
    ) -> None:
        self.device = device
        self._by_name = {DEFAULT: Gateway(DEFAULT, default.settings, default.problem, device, http)}
        for team, settings in of_teams.items():
            self._by_name[team] = Gateway(team, settings, None, device, http)

    def __iter__(self) -> Iterator[Gateway]:
        return iter(self._by_name.values())

    def for_team(self, team: str) -> Gateway:
        return self._by_name.get(team) or self._by_name[DEFAULT]

    async def close(self) -> None:
        await asyncio.gather(*(gateway.socket.close() for gateway in self))
