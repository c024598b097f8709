"""Takes a call from the plugin's tools to the run that it belongs to, in whichever worker."""

import asyncio
from contextlib import suppress

from frontdesk.agents import reading
from frontdesk.agents.reading import Call, Reading, Verb
from frontdesk.commons import Commons
from frontdesk.core.errors import Forbidden, StoreError
from frontdesk.core.wire import new_id
from frontdesk.gateway import Gateways
from frontdesk.store import conversations, relayed_calls, run_rows

_POLL_SECONDS = 0.02
# A dead worker's run is adopted after its lease, and then refuses.
_SPARE_SECONDS = 5


class ToolCalls:
    def __init__(self, commons: Commons, gateways: Gateways) -> None:
        self.readings: dict[str, Reading] = {}
        """Those of this worker's runs, by run id."""
        self._commons = commons
        self._gateways = gateways

    async def answer(self, verb: Verb, call: Call) -> str:
        run_id = await self._live_run(call.session_key.lower())
        if run_id in self.readings:
            return await self.readings[run_id].answer(verb, call)
        if run_id is None:
            raise Forbidden(reading.NO_RUN)
        # Another worker has the run, or this one is only now adopting it.
        return await self._relay(run_id, verb, call)

    async def _live_run(self, key: str) -> str | None:
        peek = self._commons.database.peek
        for gateway in self._gateways:
            conversation = await peek(conversations.of_session, gateway.name, key)
            active = await peek(run_rows.active, conversation.id) if conversation else []
            if active:
                return active[0]
        return None

    async def _relay(self, run_id: str, verb: Verb, call: Call) -> str:
        """The asker's roles and scope live only in the worker that took the message."""
        database = self._commons.database
        limits = self._commons.limits
        relayed = relayed_calls.Relayed(new_id(), verb, call.model_dump_json())
        await database.write(relayed_calls.post, run_id, relayed)
        patience = limits.slice_seconds + limits.lease_seconds + reading.HEARING_SECONDS
        try:
            async with asyncio.timeout(patience + _SPARE_SECONDS):
                while await database.peek(run_rows.any_active, [run_id]):
                    await asyncio.sleep(_POLL_SECONDS)
                    answer = await database.peek(relayed_calls.answer_of, relayed.id)
                    if answer is not None:
                        return answer
        except TimeoutError:
            pass
        finally:
            with suppress(StoreError):
                await asyncio.shield(database.write(relayed_calls.remove, relayed.id))
        raise Forbidden(reading.NO_RUN)
