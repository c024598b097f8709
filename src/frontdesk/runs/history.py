"""A run as the two messages that history shows."""

from frontdesk.core.events import Done, Failed, RunStatus, Tool
from frontdesk.core.messages import Message
from frontdesk.core.reads import SliceRead
from frontdesk.core.wire import iso
from frontdesk.runs.feed import Feed, View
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
        attachments=run.request.get("attachments", []),
        context=run.request.get("context"),
    )


def reply(feed: Feed, view: View) -> Message:
    run, outcome, marks = feed.run, feed.outcome, feed.shown_marks(view)
    tools = [mark for mark in marks if isinstance(mark, Tool)]
    done = outcome if isinstance(outcome, Done) else Done()
    return Message(
        id=run.id,
        role="assistant",
        content=feed.text(),
        created_at=iso(run.ended_at or run.created_at),
        status="running" if run.status == "queued" else run.status,
        run_id=run.id,
        tools=[_cut_off(tool) for tool in tools] if outcome else tools,
        reads=[mark for mark in marks if isinstance(mark, SliceRead)],
        sources=done.sources,
        unchecked=done.unchecked,
        figures=done.figures,
        error=outcome if isinstance(outcome, Failed) else None,
    )


def _cut_off(tool: Tool) -> Tool:
    return tool.model_copy(update={"status": "failed"}) if tool.status == "running" else tool
