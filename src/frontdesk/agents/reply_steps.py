"""What to do next about a reply, given the gateway's transcript. No I/O, and no clock.

FOLLOWING ── a lost socket, another run's event, silence, an end or a stop ──┐
    ▲                                                                        ▼
    └── our run is under way ─────────────────────────────────────────── DOUBTING
                                                    nothing is under way │  ▲ busy again
COLLECTING ◄── the reply names files ── Finish ◄── an outcome is known ── IDLE
                                        Resend ◄── no run ever began ────┘
"""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from frontdesk.core.events import Done, Failed, Outcome, Stopped
from frontdesk.gateway import transcript
from frontdesk.gateway.history import DROPPED, QUEUED, Page
from frontdesk.gateway.transcript import Entry
from frontdesk.gateway.updates import Ended

ABSENCE_SECONDS = 2
RECOVERY_SECONDS = 20
FILES_SECONDS = 10
LOST = Failed(code="INTERRUPTED", message="This reply was lost. Try again.")
ONLY_QUEUED = Ended(Done(), None)
"""The gateway ends a message's own run as it puts the message in its queue."""
_NAMED_FILE = re.compile(r"^MEDIA:.*", re.MULTILINE)


class Phase(Enum):
    FOLLOWING = auto()
    """Our run is under way, and its events are trusted."""
    DOUBTING = auto()
    """Events may have been missed, so the transcript is read often."""
    IDLE = auto()
    """The gateway is not working on our message, and has not said how it ended."""
    COLLECTING = auto()
    """The reply is whole, and the gateway is still attaching the files that it names."""


@dataclass(frozen=True, slots=True)
class State:
    phase: Phase
    writer: str
    """The gateway run that is answering. A restart or a busy session makes it another."""
    since: float = 0
    """When `IDLE` or `COLLECTING` began."""
    ended: Ended | None = None
    """The writer's last event, once it is heard."""


@dataclass(frozen=True, slots=True)
class Sent:
    """What Frontdesk knows of its own message."""

    run_id: str
    after: int
    """The transcript's length before it."""
    shown: str = ""
    """The text of the reply that followers have."""
    is_command: bool = False
    resent: bool = False
    stop_requested: bool = False


@dataclass(frozen=True, slots=True)
class Wait:
    pass


@dataclass(frozen=True, slots=True)
class CatchUp:
    text: str
    """All that the writer has written."""


@dataclass(frozen=True, slots=True)
class TakeOver:
    """Another gateway run goes on with the reply."""

    earlier: str
    text: str


@dataclass(frozen=True, slots=True)
class Resend:
    """No model has seen the message. Send it again, under the new state's `writer`."""


@dataclass(frozen=True, slots=True)
class Finish:
    outcome: Outcome
    text: str | None = None
    """The whole reply, where the transcript has more than was shown."""


Step = Wait | CatchUp | TakeOver | Resend | Finish


@dataclass(frozen=True, slots=True)
class Found:
    """Our message and its reply, as far as the transcript has them."""

    question: Entry | None
    reply: Entry | None
    latest: bool
    """No other question has come after ours."""

    @classmethod
    def of(cls, page: Page, run_id: str) -> Found:
        ours = {entry.role: entry for entry in page.entries if entry.run_id == run_id}
        question = ours.get("user")
        newest = max((entry.seq for entry in page.entries if entry.role == "user"), default=0)
        return cls(question, ours.get("assistant"), question is None or question.seq == newest)

    @property
    def text(self) -> str:
        return self.reply.text() if self.reply else ""

    @property
    def finished(self) -> bool:
        return self.reply is not None and self.reply.outcome == Done()

    @property
    def open(self) -> bool:
        """Whatever the gateway is working on may be our message."""
        return self.latest and not self.finished


def step(state: State, sent: Sent, page: Page, now: float) -> tuple[State, Step]:
    found = Found.of(page, sent.run_id)
    if state.ended == ONLY_QUEUED and page.unread.get(state.writer) in (QUEUED, DROPPED):
        state = replace(state, ended=None)
    if page.in_flight:
        writer, text = page.in_flight
        if writer != state.writer and found.question and found.open:
            earlier = found.reply.text(without_run=writer) if found.reply else ""
            return State(Phase.DOUBTING, writer), TakeOver(earlier, text)
        if writer == state.writer and not state.ended:
            return State(Phase.FOLLOWING, writer), CatchUp(text)

    if found.finished and _awaits_files(found, sent):
        state = _enter(state, Phase.COLLECTING, now)
        if now - state.since < FILES_SECONDS:
            return state, Wait()
        return state, Finish(Done())
    ended = state.ended
    if ended and ended.text and not isinstance(ended.outcome, Stopped):
        # The transcript masks some text, so it replaces a whole reply only to add to it.
        longer = len(_unspaced(found.text)) > len(_unspaced(sent.shown))
        return state, Finish(ended.outcome, found.text if longer else None)
    if page.busy and found.open:
        return replace(state, phase=Phase.DOUBTING), Wait()
    return _when_idle(state, sent, page, found, now)


def _when_idle(
    state: State, sent: Sent, page: Page, found: Found, now: float
) -> tuple[State, Step]:
    first_look = state.phase is not Phase.IDLE
    state = _enter(state, Phase.IDLE, now)
    if not state.ended and _never_began(found, page):
        return _when_absent(state, sent, page, now)
    if first_look and not state.ended and not found.finished:
        return state, Wait()  # A page's rows can be older than its status, so look once more.
    outcome = _conclusion(state.ended, sent, found, page)
    if outcome is None and now - state.since <= RECOVERY_SECONDS:
        return state, Wait()  # After a restart the gateway may take the reply up again.
    fuller = _unspaced(found.text) not in _unspaced(sent.shown)
    outcome = outcome or (Stopped() if sent.stop_requested else LOST)
    return state, Finish(outcome, found.text if fuller else None)


def _when_absent(state: State, sent: Sent, page: Page, now: float) -> tuple[State, Step]:
    if now - state.since < ABSENCE_SECONDS:
        return state, Wait()
    if sent.stop_requested:
        return state, Finish(Stopped())
    # A command may leave no row, and a reset removes the rows: then absence proves nothing.
    unprovable = sent.is_command or page.total < sent.after
    if unprovable or sent.shown or sent.resent:
        return state, Finish(LOST)
    # The same key guards against a first copy that is only slow, but a dropped one is refused.
    suffix = transcript.SECOND_TRY if page.unread.get(state.writer) == DROPPED else ""
    return State(Phase.DOUBTING, state.writer + suffix), Resend()


def _conclusion(ended: Ended | None, sent: Sent, found: Found, page: Page) -> Outcome | None:
    stored = found.reply.outcome if found.reply else None
    heard = ended.outcome if ended else None
    of_session = page.last_outcome if found.latest else LOST
    if stored in (Done(), transcript.CUT_SHORT):
        return stored
    if heard == Done():
        return heard
    if sent.stop_requested and (heard or stored or of_session):
        return Stopped()
    if of_session is None:
        return heard if isinstance(heard, Failed) else None
    return heard or stored or of_session


def _never_began(found: Found, page: Page) -> bool:
    if found.question is None:
        return True
    return found.latest and not found.reply and page.last_start < found.question.at


def _awaits_files(found: Found, sent: Sent) -> bool:
    """The gateway keeps a line that names a file out of its events, and later swaps it for one."""
    named = _NAMED_FILE.findall(found.text)
    attached = found.reply is not None and bool(found.reply.attachments)
    return not attached and any(line not in sent.shown for line in named)


def _enter(state: State, phase: Phase, now: float) -> State:
    return state if state.phase is phase else replace(state, phase=phase, since=now)


def _unspaced(text: str) -> str:
    """The gateway spaces one text in several ways."""
    return "".join(text.split())
