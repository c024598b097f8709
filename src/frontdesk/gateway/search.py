"""The gateway's index of the words in its transcripts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from frontdesk.gateway import keys, transcript
from frontdesk.gateway.errors import reads_answers
from frontdesk.gateway.socket import GatewaySocket

# The gateway's limits for one search.
HITS = 25
SESSIONS = 200
_MESSAGE_CHARS = 200_000


class Hit(NamedTuple):
    key: str
    role: str
    message_id: str


@reads_answers
async def hits(socket: GatewaySocket, words: str, among: Sequence[str] = ()) -> list[Hit]:
    """The best matches in all transcripts, or `among` some sessions of one agent."""
    where: dict[str, Any] = {"scope": {"archived": "all"}}
    if among:
        where = {"sessionKeys": among, "agentId": keys.agent_of(among[0])}
    answer = await socket.call("sessions.search", query=words, limit=HITS, **where)
    return [Hit(row["sessionKey"], row["role"], row["messageId"]) for row in answer["results"]]


@reads_answers
async def text_of(socket: GatewaySocket, hit: Hit) -> str:
    where = {"sessionKey": hit.key, "messageId": hit.message_id}
    answer = await socket.call("chat.message.get", **where, maxChars=_MESSAGE_CHARS)
    return transcript.text_of((answer.get("message") or {}).get("content"))
