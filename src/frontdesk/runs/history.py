"""A run as the two messages that history shows."""

from frontdesk.core.events import Done, Failed, RunStatus, Tool
from frontdesk.core.messages import Message, Sender
from frontdesk.core.reads import SliceRead
from frontdesk.core.view import View, outline
from frontdesk.core.wire import iso
from frontdesk.runs.feed import Feed
from frontdesk.store.records import Run


def question(run: Run) -> Message:
    status: RunStatus = "completed"
    if run.status == "queued" or (run.outcome and not run.delivered):
        status = run.status
    return Message(
        id=f"{run.id}:user",
        role="user",
        content=run.message,
        created_at=iso(run.created_at),
        status=status,
        run_id=run.id,
        attachments=run.request.attachments,
        context=run.request.context,
        sender=run.request.sender or Sender(id=run.user_id),
    )


def reply(feed: Feed, view: View) -> Message:
    run = feed.run
    outcome = feed.outcome
    hidden = not view.shows(run.memo.taint)
    marks = feed.shown_marks(view)
    if hidden:
        marks = list(map(outline, marks))
    tools = [mark for mark in marks if isinstance(mark, Tool)]
    done = outcome if isinstance(outcome, Done) and not hidden else Done()
    return Message(
        id=run.id,
        role="assistant",
        content="" if hidden else feed.text(),
        created_at=iso(run.ended_at or run.created_at),
        status="running" if run.status == "queued" else run.status,
        run_id=run.id,
        attachments=done.attachments,
        tools=[_cut_off(tool) for tool in tools] if outcome else tools,
        reads=[mark for mark in marks if isinstance(mark, SliceRead)],
        sources=done.sources,
        unchecked=done.unchecked,
        figures=done.figures,
        error=outcome if isinstance(outcome, Failed) else None,
        hidden=hidden,
        feedback=run.feedback,
    )


def _cut_off(tool: Tool) -> Tool:
    return tool.model_copy(update={"status": "failed"}) if tool.status == "running" else tool
