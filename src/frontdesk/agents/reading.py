"""An agent's reads of slices within one run, always as the person who asked."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal

from pydantic import Field
from pydantic_core import from_json, to_json

from frontdesk.agents import policy
from frontdesk.commons import Commons
from frontdesk.core.actor import Actor
from frontdesk.core.errors import DeskError, StoreError
from frontdesk.core.events import Done, Tool
from frontdesk.core.reads import COMPUTE, SliceRead
from frontdesk.core.wire import Line, Wire
from frontdesk.gateway import Gateway, keys
from frontdesk.runs import Turn
from frontdesk.runs.feed import Feed
from frontdesk.slices import figures
from frontdesk.slices.contract import SliceContext, context_now
from frontdesk.slices.offers import DESCRIBE, READ
from frontdesk.slices.query.shape import COMPUTE_GUIDE, GUIDE
from frontdesk.slices.tools import Toolbox
from frontdesk.store import conversations, relayed_calls, sessions
from frontdesk.store.records import Conversation

Verb = Literal["describe", "read", "compute"]
CALLS_PER_RUN = 40
HEARING_SECONDS = 8
"""How long a call waits for its event. Where events are lost, the transcript is read by then."""
NO_RUN = "Data can be read only while answering a message that a user sent through Frontdesk."
_RECALLED_RUNS = 20
_POLL_SECONDS = 0.02


class Call(Wire):
    """What the plugin forwards. Only `arguments` is the model's."""

    session_key: Line
    call_id: Line
    arguments: dict[str, Any] = Field(default_factory=dict)


class _Refusal(Exception):
    """Its text is for the model."""


class Reading:
    def __init__(self, commons: Commons, gateway: Gateway, turn: Turn) -> None:
        self._commons = commons
        self._gateway = gateway
        self._turn = turn
        self._key = turn.conversation.session_key or ""
        self._agent_id = keys.agent_of(self._key) or ""
        self._begun: dict[str, str] = {}
        """The tools that the gateway has begun in this run and not yet asked us for, by call."""
        self._heard = asyncio.Event()
        self._calls = 0
        self._box: Toolbox | None = None
        self._opening = asyncio.Lock()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._relayed: set[str] = set()
        self._polling: asyncio.Task[None] | None = None

    def hear(self, tool: Tool) -> None:
        """One of our tools has begun or ended, in the gateway run that answers our message."""
        if tool.status == "running":
            self._begun[tool.id] = tool.name
            self._heard.set()
            if not self._polling or self._polling.done():
                self._polling = self._spawn(self._take_relayed())
        elif self._begun.pop(tool.id, None):
            self._turn.mark(Tool(id=tool.id, name=tool.name, status="failed"))

    async def answer(self, verb: Verb, call: Call) -> str:
        """JSON for the model. A read does not outlast its run."""
        answering = self._spawn(self._answer(verb, call))
        await asyncio.wait([answering])
        return refusal(NO_RUN) if answering.cancelled() else str(answering.result())

    async def close(self) -> None:
        """Ends the reads under way, and notes what the reply may have drawn on."""
        self._begun.clear()
        for task in self._tasks:
            task.cancel()
        memo = self._turn.run.memo
        if memo.taint is None:
            with suppress(StoreError):  # It then stays unknown, which hides the reply from others.
                memo.taint = (await self._conversation()).details.drew_on

    async def checked(self) -> Done:
        """The reply's sources and figures."""
        turn = self._turn
        earlier = {}
        with suppress(StoreError):  # A finished reply is not failed for that.
            earlier = await self._recalled()
        return await figures.checked(turn.text(), turn.run.message, _reads_in(turn.feed), earlier)

    async def _recalled(self) -> dict[str, list[SliceRead]]:
        """The earlier reads that the asker may still see."""
        actor = self._turn.actor
        if actor is None:
            return {}
        grants = self._commons.catalog.grants(actor, await self._enabled(actor))
        return {
            run_id: [read for read in reads if read.needs <= grants]
            for run_id, reads in (await self._earlier()).items()
        }

    async def _answer(self, verb: Verb, call: Call) -> str:
        try:
            await self._claim(verb, call.call_id)
            box = await self._toolbox()
            text = await self._use(box, verb, call.arguments)
            # Stored first: from now on the agent remembers it, whatever becomes of this run.
            await self._commons.database.write(
                conversations.edit, self._turn.conversation.id, _noting(box.touched, box.named)
            )
        except _Refusal as problem:
            return refusal(str(problem))
        except DeskError:
            return refusal("The data is not available now. Tell the user so.")
        return text

    async def _claim(self, verb: Verb, call_id: str) -> None:
        """Anyone who may invoke a tool can name our session, but only our run's calls are heard."""
        try:
            async with asyncio.timeout(HEARING_SECONDS):
                while self._begun.get(call_id) != f"frontdesk_{verb}":
                    self._heard.clear()
                    await self._heard.wait()
        except TimeoutError:
            raise _Refusal(NO_RUN) from None
        del self._begun[call_id]
        self._calls += 1
        if self._calls > CALLS_PER_RUN:
            raise _Refusal(f"{CALLS_PER_RUN} calls is the limit. Answer with what you have.")

    async def _toolbox(self) -> Toolbox:
        turn = self._turn
        actor = turn.actor
        if actor is None:
            raise _Refusal("The server restarted during this reply. Ask the user to send it again.")
        if (actor.team, actor.id) != (turn.conversation.team, turn.conversation.user_id):
            raise _Refusal("Data is read only for the person whose chat this is.")
        enabled = await self._enabled(actor)
        async with self._opening:
            self._box = self._box or await self._open(actor, enabled)
        self._box.switch(enabled)
        return self._box

    async def _open(self, actor: Actor, enabled: frozenset[str]) -> Toolbox:
        commons = self._commons
        # An ordinary user's agent was checked before the message went.
        if not self._turn.run.request.guarded and await policy.risks(
            self._gateway, commons.settings, self._agent_id, self._key
        ):
            raise _Refusal("This agent is not isolated, so it may read no data.")
        details = (await self._conversation()).details

        async def audit(action: str, detail: Mapping[str, Any]) -> None:
            await commons.teams.record(
                actor,
                action,
                {**detail, "agentId": self._agent_id},
                conversation_id=self._turn.conversation.id,
                after={*details.drew_on, *(grant for read in box.reads for grant in read.needs)},
            )

        async def load_earlier(_: set[int] | None) -> Iterable[SliceRead]:
            return [read for reads in (await self._earlier()).values() for read in reads]

        box: Toolbox = Toolbox(
            commons.reader,
            self._context(actor),
            enabled,
            audit=audit,
            load_earlier=load_earlier,
            named=details.tables_named,
            on_mark=self._turn.mark,
        )
        return box

    async def _use(self, box: Toolbox, verb: Verb, arguments: dict[str, Any]) -> str:
        if verb == "compute":
            return (await box.call(COMPUTE, to_json(arguments).decode())).text
        if verb == "read":
            name = str(arguments.get("slice")).removeprefix(READ)
            given = arguments.get("arguments") or {}
            text = given if isinstance(given, str) else to_json(given).decode()
            return (await box.call(READ + name, text)).text
        listed = from_json((await box.call(DESCRIBE, to_json(arguments).decode())).text)
        assert self._turn.actor
        context = self._context(self._turn.actor)
        about = {"today": context.today, "timeZone": context.time_zone}
        return to_json(listed | about | {"queries": GUIDE, "compute": COMPUTE_GUIDE}).decode()

    def _context(self, actor: Actor) -> SliceContext:
        request = self._turn.run.request
        return context_now(actor, request.time_zone, request.route, request.filters)

    async def _enabled(self, actor: Actor) -> frozenset[str]:
        team = await self._commons.teams.settings(actor.team)
        wanted = policy.slices_of(self._commons.settings, self._agent_id)
        on = self._commons.catalog.grants(actor, team.enabled_slices)
        return on if "*" in wanted else on.intersection(wanted)

    async def _conversation(self) -> Conversation:
        known = self._turn.conversation
        return await self._commons.database.peek(conversations.get, known.id) or known

    async def _earlier(self) -> dict[str, list[SliceRead]]:
        conversation = await self._conversation()
        if not conversation.details.drew_on:
            return {}
        runs = await self._commons.database.read(sessions.ended_runs, conversation, _RECALLED_RUNS)
        return await asyncio.to_thread(
            lambda: {run.id: _reads_in(Feed(run, conversation)) for run in runs}
        )

    async def _take_relayed(self) -> None:
        """Serves the calls that reached other workers, for as long as one is to come."""
        read = self._commons.database.read
        while self._begun:
            await asyncio.sleep(_POLL_SECONDS)
            with suppress(StoreError):
                for each in await read(relayed_calls.waiting, self._turn.run.id):
                    if each.id not in self._relayed:
                        self._relayed.add(each.id)
                        self._spawn(self._answer_relayed(each))

    async def _answer_relayed(self, relayed: relayed_calls.Relayed) -> None:
        verb: Any = relayed.tool
        text = await self._answer(verb, Call.model_validate_json(relayed.arguments))
        with suppress(StoreError):
            await self._commons.database.write(relayed_calls.answer, relayed.id, text)

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def refusal(problem: str) -> str:
    return to_json({"error": problem}).decode()


def _noting(touched: Iterable[str], named: int) -> Callable[[Conversation], None]:
    grants = set(touched)

    def note(stored: Conversation) -> None:
        stored.details.drew_on = sorted(grants.union(stored.details.drew_on))
        stored.details.tables_named = max(named, stored.details.tables_named)

    return note


def _reads_in(feed: Feed) -> list[SliceRead]:
    return [mark for _, mark in feed.marks if isinstance(mark, SliceRead)]
