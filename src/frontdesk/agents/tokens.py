"""A reply's tokens. Only its row in the transcript has them, and we may hear of that late."""

import asyncio
from contextlib import ExitStack, suppress
from typing import Any

from frontdesk.commons import Commons
from frontdesk.gateway import Gateway, commands, transcript
from frontdesk.runs import Turn
from frontdesk.store.usage import CHARS_PER_TOKEN, Tokens

_ROW_SECONDS = 3


def estimate_unreported(turn: Turn) -> None:
    """The gateway reports none for a round that was stopped, cut or failed."""
    if turn.run.delivered and not commands.may_be_command(turn.prompt):
        guess = _estimate(turn)
        turn.input_tokens = turn.input_tokens or guess.read
        turn.output_tokens = turn.output_tokens or guess.written


def count_when_heard(commons: Commons, gateway: Gateway, turn: Turn) -> None:
    """For a reply that has ended before its row. Listening begins before this returns."""
    run = turn.run
    heard: asyncio.Future[transcript.Entry] = asyncio.get_running_loop().create_future()

    def hear(event: str, payload: dict[str, Any]) -> None:
        row = payload.get("message") or {}
        if event == "session.message" and transcript.meta(row).get("runId") == run.id:
            replies = [each for each in transcript.fold([row]) if each.role == "assistant"]
            if replies and not heard.done():
                heard.set_result(replies[0])

    listening = ExitStack()
    listening.enter_context(gateway.watches.listen(turn.conversation.session_key or "", hear))

    async def reported() -> Tokens:
        with listening, suppress(TimeoutError):
            reply = await asyncio.wait_for(heard, _ROW_SECONDS)
            if reply.input_tokens:
                return Tokens(
                    turn.model, reply.input_tokens, reply.output_tokens, reply.cached_tokens
                )
        return _estimate(turn)

    commons.teams.count_later(run, reported())


def _estimate(turn: Turn) -> Tokens:
    read = len(turn.prompt) // CHARS_PER_TOKEN + 1
    return Tokens(turn.model, read, turn.feed.chars // CHARS_PER_TOKEN)
