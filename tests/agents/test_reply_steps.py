"""What follows from a state, a transcript and a time."""

from dataclasses import replace

import pytest

from frontdesk.agents import reply_steps as steps
from frontdesk.agents.reply_steps import CatchUp, Finish, Phase, Resend, Sent, State, TakeOver, Wait
from frontdesk.core.events import Done, Failed, Stopped
from frontdesk.core.messages import Attachment
from frontdesk.gateway.history import DROPPED, QUEUED, Page
from frontdesk.gateway.transcript import CUT_SHORT, Entry
from frontdesk.gateway.updates import Ended

FOLLOWING, DOUBTING, IDLE, COLLECTING = Phase
BROKE = Failed(code="AGENT_FAILED", message="It broke.")
QUESTION = Entry("user", "q", 3, 1000, "ours")
ANOTHERS = Entry("user", "x", 5, 2000, "theirs")
CHART = Attachment(kind="image", name="chart.png", media_type="image/png")
NOW = 100


def reply(text, outcome=Done(), **fields):  # noqa: B008
    return Entry("assistant", "r", 4, 1001, "ours", [("ours", text)], outcome=outcome, **fields)


def page(*entries, **fields):
    idle = Page(list(entries), False, 4, None, False, {}, 1000, None, None)
    return replace(idle, **{"busy": "in_flight" in fields} | fields)


def state(phase=DOUBTING, seconds=0, **fields):
    return State(phase, "ours", NOW - seconds, **fields)


def sent(**fields):
    return Sent("ours", after=2, **fields)


# fmt: off
CASES = {
    "our run is under way":
        (state(), sent(), page(QUESTION, in_flight=("ours", "So")), FOLLOWING, CatchUp("So")),
    "a restart hands the reply to another run":
        (state(), sent(), page(QUESTION, reply("Begun.", None), in_flight=("new", "On")),
         DOUBTING, TakeOver("Begun.", "On")),
    "another's run follows our finished reply":
        (state(), sent(), page(QUESTION, reply("Yes."), in_flight=("new", "No")),
         IDLE, Finish(Done(), "Yes.")),
    "the end was heard, and the transcript masks the text":
        (state(ended=Ended(Done(), "a key")), sent(shown="a key"), page(QUESTION, reply("a *")),
         DOUBTING, Finish(Done())),
    "the end was heard, and the transcript has more":
        (state(ended=Ended(Done(), "B")), sent(shown="B"), page(QUESTION, reply("A B")),
         DOUBTING, Finish(Done(), "A B")),
    "the end only meant that it was queued":
        (state(ended=steps.ONLY_QUEUED), sent(), page(busy=True, unread={"ours": QUEUED}),
         DOUBTING, Wait()),
    "the agent chose silence":
        (state(ended=Ended(Done(), None)), sent(), page(QUESTION), IDLE, Finish(Done())),
    "a failure was heard":
        (state(ended=Ended(BROKE, None)), sent(), page(QUESTION), IDLE, Finish(BROKE)),
    "a first idle look proves nothing":
        (state(), sent(), page(QUESTION, reply("Half", None), last_outcome=BROKE), IDLE, Wait()),
    "a second takes the session's outcome":
        (state(IDLE, 1), sent(), page(QUESTION, reply("Half", None), last_outcome=BROKE),
         IDLE, Finish(BROKE, "Half")),
    "a length limit cut it":
        (state(IDLE, 1), sent(shown="Half"), page(QUESTION, reply("Half", CUT_SHORT)),
         IDLE, Finish(CUT_SHORT)),
    "a restarted gateway may yet recover it":
        (state(IDLE, 19), sent(), page(QUESTION), IDLE, Wait()),
    "it did not":
        (state(IDLE, 21), sent(), page(QUESTION), IDLE, Finish(steps.LOST)),
    "an abort by a restart is no stop":
        (state(ended=Ended(Stopped(), None)), sent(), page(QUESTION), IDLE, Wait()),
    "our stop is confirmed":
        (state(ended=Ended(Stopped(), None)), sent(stop_requested=True), page(QUESTION),
         IDLE, Finish(Stopped())),
    "another's question came after ours, unanswered":
        (state(IDLE, 1), sent(), page(QUESTION, ANOTHERS), IDLE, Finish(steps.LOST)),
    "the message may only be slow":
        (state(IDLE, 1), sent(), page(), IDLE, Wait()),
    "it never arrived":
        (state(IDLE, 3), sent(), page(), DOUBTING, Resend()),
    "it was stored, and no run began":
        (state(IDLE, 3), sent(), page(QUESTION, last_start=900), DOUBTING, Resend()),
    "it is sent again only once":
        (state(IDLE, 3), sent(resent=True), page(), IDLE, Finish(steps.LOST)),
    "a command's absence proves nothing":
        (state(IDLE, 3), sent(is_command=True), page(), IDLE, Finish(steps.LOST)),
    "nor does absence after a reset":
        (state(IDLE, 3), sent(), page(total=0), IDLE, Finish(steps.LOST)),
    "a stopped message is not sent again":
        (state(IDLE, 3), sent(stop_requested=True), page(), IDLE, Finish(Stopped())),
    "a named file is not attached yet":
        (state(ended=Ended(Done(), "Here")), sent(shown="Here"),
         page(QUESTION, reply("Here\nMEDIA:/a.png")), COLLECTING, Wait()),
    "now it is":
        (state(COLLECTING, 1, ended=Ended(Done(), "Here")), sent(shown="Here"),
         page(QUESTION, reply("Here", attachments=[CHART])), COLLECTING, Finish(Done())),
    "it never is, and its path is not shown":
        (state(COLLECTING, 11), sent(shown="Here"), page(QUESTION, reply("Here\nMEDIA:/a.png")),
         COLLECTING, Finish(Done())),
}
# fmt: on


@pytest.mark.parametrize("case", CASES)
def test_the_next_step(case):
    before, message, transcript, phase, expected = CASES[case]
    after, step = steps.step(before, message, transcript, NOW)
    assert (after.phase, step) == (phase, expected)


def test_a_message_that_a_restart_dropped_goes_under_a_new_key():
    after, step = steps.step(state(IDLE, 3), sent(), page(unread={"ours": DROPPED}), NOW)
    assert (after.writer, step) == ("ours:again", Resend())
