"""An operator's search: titles, our own index, and the gateway's of all its transcripts."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from frontdesk.agents import access
from frontdesk.agents.place import Place
from frontdesk.agents.shapes import OperatorSession
from frontdesk.commons import Commons
from frontdesk.core.actor import Actor
from frontdesk.core.messages import Kind
from frontdesk.gateway import Gateway, keys, search
from frontdesk.gateway.errors import Refused
from frontdesk.store import conversations
from frontdesk.store.search import Onlooker

_OWN_MATCHES = 500
_MOST_CALLS = 12
_SNIPPET_BEFORE = 40
_SNIPPET_CHARS = 160
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Search:
    commons: Commons
    gateway: Gateway
    actor: Actor
    words: str

    async def among(self, rows: list[OperatorSession]) -> list[OperatorSession]:
        """Only what the operator could read matches: no key, masked secret or hidden answer."""
        snippets = await self._in_transcripts([row.id for row in rows])
        found = await self._in_our_index()
        return [
            row.model_copy(update={"snippet": snippets.get(row.id)})
            for row in rows
            if row.id in snippets or row.id in found or self._names(row)
        ]

    def _names(self, row: OperatorSession) -> bool:
        part = self.words.strip().casefold()
        if ":" in part and part in row.id:
            return True
        title = "" if row.title == row.id else row.title
        owner = row.owner and (row.owner.name or row.owner.id)
        return part in f"{title} {owner or ''}".casefold()

    async def _in_our_index(self) -> set[str | None]:
        actor = self.actor
        onlooker = Onlooker(actor.id, await access.view_for(self.commons, actor, None))
        kinds: list[Kind] = ["operator", "agent"]
        found: set[str | None] = set()
        for kind in kinds:
            wanted = conversations.Filter(
                kind, actor.team, None, words=self.words, onlooker=onlooker
            )
            page, _ = await self.commons.database.read(conversations.page, wanted, _OWN_MATCHES)
            found.update(each.session_key for each in page)
        return found

    async def _in_transcripts(self, session_keys: list[str]) -> dict[str, str]:
        """The gateway gives few hits at once, so it is asked again without the sessions found."""
        snippets: dict[str, str] = {}
        if not await self.gateway.on_socket():
            return snippets
        allowed = set(session_keys)
        with suppress(Refused):  # The gateway gives this one up if sessions change meanwhile.
            hits = await search.hits(self.gateway.socket, self.words)
            await self._take([hit for hit in hits if hit.key in allowed], snippets)
            if len(hits) < search.HITS:
                return snippets
        batches = _batches([key for key in session_keys if key not in snippets])
        for _ in range(_MOST_CALLS):
            if not batches:
                break
            batch = batches.pop(0)
            hits = await search.hits(self.gateway.socket, self.words, batch)
            await self._take(hits, snippets)
            found = {hit.key for hit in hits}
            rest = [key for key in batch if key not in found]
            if len(hits) == search.HITS and rest:
                batches.append(rest)
        return snippets

    async def _take(self, hits: list[search.Hit], snippets: dict[str, str]) -> None:
        for hit in hits:
            if hit.key in snippets or not await self._may_read(hit):
                continue
            with suppress(Refused):
                # The whole message, since the gateway's snippet may begin inside a secret.
                text = self.commons.redact(await search.text_of(self.gateway.socket, hit))
                snippet = _snippet(text, self.words)
                if snippet:
                    snippets[hit.key] = snippet

    async def _may_read(self, hit: search.Hit) -> bool:
        commons = self.commons
        ours = await commons.database.peek(conversations.of_session, self.gateway.name, hit.key)
        view = await access.view_for(commons, self.actor, ours)
        place = Place(commons, self.gateway, self.actor, hit.key, ours)
        return hit.role == "user" or view.shows(place.taint)


def _batches(session_keys: list[str]) -> list[list[str]]:
    by_agent = defaultdict(list)
    for key in session_keys:
        if keys.agent_of(key):
            by_agent[keys.agent_of(key)].append(key)
    return [
        of_agent[start : start + search.SESSIONS]
        for of_agent in by_agent.values()
        for start in range(0, len(of_agent), search.SESSIONS)
    ]


def _snippet(text: str, words: str) -> str | None:
    """None unless all the words are in `text`."""
    text = " ".join(text.split())
    folded = _folded(text)
    places = [folded.find(word) for word in _WORD.findall(_folded(words))]
    if not places or -1 in places:
        return None
    start = max(0, places[0] - _SNIPPET_BEFORE)
    end = start + _SNIPPET_CHARS
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def _folded(text: str) -> str:
    """Without case and accents, as the gateway's index has it. Each letter keeps its place."""
    plain = {ord(each): unicodedata.normalize("NFD", each)[0].lower()[0] for each in set(text)}
    return text.translate(plain)
