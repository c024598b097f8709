"""What the model is reminded of: earlier turns and summaries, within the user's present roles.

Every answer and summary lists, as its `taint`, the slices that it may have drawn on, also by way
of what the model was reminded of. It is recalled only while all of them may still be read.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from frontdesk.concierge import prompt
from frontdesk.concierge.results import dump
from frontdesk.core.admin import TeamSettings
from frontdesk.core.wire import iso
from frontdesk.models import items
from frontdesk.models.reply import Item
from frontdesk.store import conversations, run_rows, teams
from frontdesk.store.records import Conversation, Run

TURNS = 40
SUMMARIES = 5


class Stored(NamedTuple):
    settings: TeamSettings
    runs: list[Run]
    summarized: list[Conversation]


@dataclass(slots=True)
class Recall:
    groups: list[list[Item]] = field(default_factory=list)
    """Oldest first. A group can be left out only as a whole."""
    taint: set[str] = field(default_factory=set)
    chars: int = 0


def load(connection: Connection, run: Run) -> Stored:
    return Stored(
        teams.settings(connection, run.team),
        run_rows.newest(connection, run.conversation_id, TURNS, run.seq) if run.seq > 1 else [],
        conversations.summarized(connection, run.team, run.user_id, SUMMARIES),
    )


def is_readable(taint: Sequence[str] | None, allowed: Container[str]) -> bool:
    """A run whose worker died has no taint, and so might hold anything."""
    return taint is not None and all(id in allowed for id in taint)


def recall(stored: Stored, allowed: Container[str], model: str | None, room: int) -> Recall:
    """The newest turns whole, then older ones without their results, in `room` characters."""
    found, whole = Recall(), True

    def take(group: list[Item], taint: Sequence[str]) -> bool:
        if found.chars + (size := len(dump(group))) > room:
            return False
        found.groups.insert(0, group)
        found.taint.update(taint)
        found.chars += size
        return True

    for run in reversed(stored.runs):
        if run.cancelled:
            continue
        asked, taint = prompt.question(run.message, run.memo.note), run.memo.taint
        if not is_readable(taint, allowed):
            excuse = prompt.UNFINISHED if taint is None else prompt.WITHHELD
            fits = take([asked, items.assistant(excuse)], ())
        elif whole and (kept := run.memo.items):
            # Reasoning is encrypted for the model that wrote it.
            kept = kept if run.memo.model == model else items.without_reasoning(kept)
            whole = take([asked, *kept], taint or ())
            fits = whole or take([asked, items.assistant(run.text)], taint or ())
        else:
            ending = "" if run.status == "completed" else f"\n\n{prompt.UNFINISHED}"
            fits = take([asked, items.assistant((run.text + ending).strip())], taint or ())
        if not fits:
            break

    readable = [each for each in stored.summarized if is_readable(each.details.taint, allowed)]
    if readable:
        notes = [
            {"date": iso(each.updated_at)[:10], "summary": each.summary or ""} for each in readable
        ]
        tainted = [id for each in readable for id in each.details.taint or ()]
        take([prompt.earlier_conversations(notes)], tainted)
    return found
