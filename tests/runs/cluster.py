"""Workers of the run core on one database, with a driver that tests steer by hand."""

import asyncio
from collections import defaultdict

from frontdesk.core.actor import Actor
from frontdesk.core.errors import NotFound
from frontdesk.core.events import Delta, Snapshot, Stopped
from frontdesk.core.redaction import Redactor
from frontdesk.core.settings import Limits
from frontdesk.runs import Runs, Submission, View
from frontdesk.store import conversations
from frontdesk.store.database import Database
from frontdesk.store.records import Conversation

ALICE = Actor(id="alice")
BOB = Actor(id="bob")


class Puppet:
    """Gives each turn to the test, which writes to it and then calls `end`."""

    def __init__(self, adoptable):
        self.adoptable = adoptable
        self.prompts = []
        self._started = defaultdict(asyncio.Queue)
        self._outcomes = {}

    async def run(self, turn):
        if not turn.outlives_us:
            await turn.checkpoint(delivered=True)
            self.prompts.append(turn.prompt)
        self._started[turn.run.id].put_nowait(turn)
        while turn.run.id not in self._outcomes and not turn.stop_requested:
            await turn.wake.wait()
            turn.wake.clear()
        outcome = self._outcomes.get(turn.run.id, Stopped())
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def view(self, actor, run, conversation):
        if conversation.user_id != actor.id:
            raise NotFound("run")
        return View()

    async def turn(self, run_id):
        return await asyncio.wait_for(self._started[run_id].get(), 30)

    def end(self, turn, outcome):
        self._outcomes[turn.run.id] = outcome
        turn.wake.set()


class Cluster:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self.concierge, self.agent = Puppet(False), Puppet(True)
        self.workers = []

    async def worker(self, **limits):
        database = Database(self.url, self.folder)
        await database.migrate()
        runs = Runs(database, Limits(**{"lease_seconds": 1.5} | limits), Redactor())
        runs.drivers.update(concierge=lambda: self.concierge, agent=lambda: self.agent)
        await runs.start()
        self.workers.append(runs)
        return runs

    def freeze(self, runs):
        """From here on the worker shows no sign of life, though its runs go on."""
        runs._ticking.cancel()

    async def close(self):
        for runs in self.workers:
            await runs.close(0)
            runs._database.close()


async def send(runs, message="hello", *, to=None, kind="concierge", actor=ALICE, **fields):
    conversation = Conversation(kind, actor.team, actor.id, "A title")
    if to:
        conversation = await runs._database.read(conversations.get, to)
    return await runs.submit(actor, Submission(conversation, message, opens=not to, **fields))


async def events(runs, run_id, cursor=None, actor=ALICE):
    follower = await runs.follow(actor, run_id, cursor)
    return [event async for batch in follower for _, event in batch]


def text_of(seen):
    text = ""
    for event in seen:
        if isinstance(event, Snapshot):
            text = event.text
        elif isinstance(event, Delta):
            text += event.text
    return text
