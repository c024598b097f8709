"""Finds the feed of any run, and keeps those that other workers write up to date."""

from weakref import WeakValueDictionary

from frontdesk.core.errors import NotFound
from frontdesk.core.events import Stopped
from frontdesk.runs.feed import Feed
from frontdesk.store import run_rows
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation, Run


class Mirrors:
    def __init__(self, database: Database) -> None:
        self._database = database
        # A feed lives as long as its turn or a follower holds it, and all of them share it.
        self._feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()

    def claim(self, run: Run, conversation: Conversation) -> Feed:
        """The feed for a run that this process is about to write."""
        feed = self._feeds.get(run.id)
        if feed is None:
            feed = self._feeds[run.id] = Feed(run, conversation)
        feed.run = run
        feed.local = True
        return feed

    async def find(self, run_id: str) -> Feed:
        feed = self._feeds.get(run_id)
        if feed and feed.local and not feed.outcome:
            return feed
        # Even a feed in memory may belong to a conversation that has since been deleted.
        found = await self._database.read(run_rows.locate, run_id)
        if not found:
            raise NotFound("run")
        return await self.of(*found)

    async def of(self, run: Run, conversation: Conversation) -> Feed:
        feed = self._feeds.get(run.id)
        if feed is None:
            feed = Feed(run, conversation)
            if not feed.outcome:
                self._feeds[run.id] = feed
        if not feed.local and not feed.outcome:
            await self._refresh([feed])
        return feed

    async def refresh(self) -> None:
        feeds = [feed for feed in self._feeds.values() if not feed.local and not feed.outcome]
        if feeds:
            await self._refresh(feeds)

    async def _refresh(self, feeds: list[Feed]) -> None:
        known = {feed.run.id: (feed.epoch, feed.reach) for feed in feeds}
        news = await self._database.read(run_rows.news, known)
        for feed in feeds:
            if feed.local or feed.outcome or feed.epoch != known[feed.run.id][0]:
                continue
            match news[feed.run.id]:
                case None:
                    feed.end(Stopped())
                case Run() as run:
                    feed.settle(run)
                case (epoch, chunks):
                    feed.absorb(epoch, chunks)
