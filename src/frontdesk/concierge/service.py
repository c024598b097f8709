"""The concierge's parts, put together."""

from frontdesk.commons import Commons
from frontdesk.concierge.archive import Archive
from frontdesk.concierge.asking import Asking
from frontdesk.concierge.chats import Chats
from frontdesk.concierge.config import Config, slice_info
from frontdesk.concierge.destinations import Destinations
from frontdesk.concierge.driver import ConciergeDriver
from frontdesk.concierge.shapes import Question, SliceList
from frontdesk.core.actor import Actor
from frontdesk.core.messages import Accepted
from frontdesk.gateway import Gateways
from frontdesk.models.session import Http


class Concierge:
    """Close it after `runs`, and before `gateways` and `http`."""

    def __init__(self, commons: Commons, http: Http, gateways: Gateways) -> None:
        self._commons = commons
        self._destinations = Destinations(commons.settings, commons.redact, http, gateways)
        self._archive = Archive(commons, self._destinations)
        self.chats = Chats(commons, self._archive)
        self._asking = Asking(commons, self.chats)
        self.config = Config(commons, self._destinations)
        self.driver = ConciergeDriver(commons, self._destinations)

    def start(self) -> None:
        self._archive.start()

    async def close(self) -> None:
        await self._archive.stop()
        await self._destinations.close()

    async def ask(self, actor: Actor, question: Question, *, may_open: bool = False) -> Accepted:
        """Store the question and start its answer. An archived conversation opens again.

        With `may_open`, an unknown `conversation_id` becomes that of a new conversation.
        """
        return await self._asking.ask(actor, question, may_open)

    async def slices(self, actor: Actor) -> SliceList:
        settings = await self._commons.teams.require(actor, "concierge")
        allowed = self._commons.catalog.allowed(actor, settings.enabled_slices)
        return SliceList(slices=[slice_info(entry.slice) for entry in allowed.values()])

    async def check_model(self, team: str = "default") -> str:
        """Have the team's model call a tool. Returns its name, or raises a `DeskError`."""
        return await self._destinations.check(team, await self._commons.teams.settings(team))
