"""What the model is reminded of: earlier turns and summaries, within the user's present roles.

Every answer and summary lists, as its `taint`, the grants that it may have drawn on, also by way
of what the model was reminded of. It is recalled only while the user holds all of them.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from frontdesk.concierge import prompt, shrinking
from frontdesk.core.admin import TeamSettings
from frontdesk.core.items import Item, ModelText
from frontdesk.core.wire import iso
from frontdesk.models.request import without_reasoning
from frontdesk.slices.bounding import shortened
from frontdesk.store import conversations, recalled, teams
from frontdesk.store.recalled import PastTurn
from frontdesk.store.records import Conversation, Run

TURNS = 40
SUMMARIES = 5
_RESULT_CHARS = 4_500
"""Of each result of a recent turn. A small table fits whole."""
_RECENT_CHARS = 24_000
"""Of turns further back than this, a result keeps little more than its name."""
_LEAST_TURN_CHARS = 1_000


class Stored(NamedTuple):
    settings: TeamSettings
    turns: list[PastTurn]
    summarized: list[Conversation]


@dataclass(slots=True)
class Recall:
    items: list[Item] = field(default_factory=list)
    run_ids: list[str] = field(default_factory=list)
    """Of the answers among `items` that may have read something, oldest first."""
    taint: set[str] = field(default_factory=set)
    chars: int = 0

    def take(self, items: list[Item], taint: Sequence[str], room: int) -> bool:
        """Puts `items` before the others, if they fit."""
        chars = self.chars + shrinking.size(items)
        if chars > room:
            return False
        self.items[:0] = items
        self.taint.update(taint)
        self.chars = chars
        return True


def load(connection: Connection, run: Run) -> Stored:
    return Stored(
        teams.settings(connection, run.team),
        recalled.turns(connection, run.conversation_id, TURNS, run.seq) if run.seq > 1 else [],
        conversations.summarized(connection, run.team, run.user_id, SUMMARIES),
    )


def is_readable(taint: Sequence[str] | None, grants: Container[str]) -> bool:
    """A run whose worker died has no taint, and so might hold anything."""
    return taint is not None and all(grant in grants for grant in taint)


def recall(stored: Stored, grants: Container[str], model: str | None, room: int) -> Recall:
    """As many of the newest turns as fit in `room` characters, and then the summaries."""
    found = Recall()
    for turn in reversed(stored.turns):
        if turn.memo.refused:
            continue
        is_known = is_readable(turn.memo.taint, grants)
        taint = (turn.memo.taint or []) if is_known else []
        forms = _forms(turn, is_known, model, found.chars, room - found.chars)
        if not any(found.take(items, taint, room) for items in forms):
            break
        if taint:
            found.run_ids.insert(0, turn.id)

    readable = [each for each in stored.summarized if is_readable(each.details.taint, grants)]
    if readable:
        notes = [
            {"date": iso(each.updated_at)[:10], "summary": each.summary or ""} for each in readable
        ]
        taint = [grant for each in readable for grant in each.details.taint or ()]
        found.take([prompt.earlier_conversations(notes)], taint, room)
    return found


def _forms(
    turn: PastTurn, is_known: bool, model: str | None, chars_since: int, room: int
) -> Iterator[list[Item]]:
    """The ways to recall a turn, from the fullest to the shortest."""
    memo = turn.memo
    asked = prompt.question(turn.message, memo.note)
    # Follow-ups are about a file, and nothing can fetch it again.
    question: list[Item] = [*prompt.attached(turn.request.files, room // 2), asked]
    if is_known and memo.items:
        if chars_since < _RECENT_CHARS:
            # Reasoning is signed for the model that wrote it.
            items = memo.items if memo.model == model else without_reasoning(memo.items)
            whole = shrinking.with_short_results(items, _RESULT_CHARS)
            if chars_since + shrinking.size(whole) <= _RECENT_CHARS:
                yield [*question, *whole]
        items = without_reasoning(memo.items)
        yield [*question, *shrinking.with_short_results(items, shrinking.LEAST_CHARS)]
    answer = _answer(turn, is_known)
    yield [*question, ModelText(text=answer)]
    if room >= _LEAST_TURN_CHARS:
        start = prompt.question(shortened(asked.text, room // 4), None)
        yield [start, ModelText(text=shortened(answer, room // 4))]


def _answer(turn: PastTurn, is_known: bool) -> str:
    if not is_known:
        return prompt.UNFINISHED if turn.memo.taint is None else prompt.WITHHELD
    if turn.status == "completed":
        return turn.text
    return f"{turn.text}\n\n{prompt.UNFINISHED}".strip()
