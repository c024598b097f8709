"""Picks the allowlisted fields out of the gateway's agents, jobs, tasks and approvals. No I/O."""

from typing import Any, get_args

from frontdesk.core.wire import iso
from frontdesk.gateway.commands import Command
from frontdesk.gateway.shapes import Agent, Approval, Decision, Job, Model, Subagent

Row = dict[str, Any]
_CAPABILITIES = ["chat", "streaming", "attachments"]
# Like the options, these are obeyed and cut out where prose follows them.
_INLINE_REPORTS = ("status", "tools")
_UNITS = (("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1000), ("ms", 1))


def agent(row: Row) -> Agent:
    name = row.get("name") or (row.get("identity") or {}).get("name") or row["id"]
    return Agent(id=row["id"], name=name, capabilities=_CAPABILITIES)


def model(row: Row) -> Model:
    return Model(id=row["id"], name=row.get("name") or row["id"], provider=row["provider"])


def command(row: Row) -> Command:
    names = tuple(name.lower() for name in row.get("textAliases") or [f"/{row['name']}"])
    most_words = None
    if not row["acceptsArgs"]:
        most_words = 0
    elif row.get("category") == "options" or row["name"] in _INLINE_REPORTS:
        most_words = max(len(row.get("args") or []), 1)
    return Command(names, row["description"], most_words)


def job(row: Row) -> Job:
    state = row.get("state") or {}
    return Job(
        id=row["id"],
        name=row.get("displayName") or row["name"],
        enabled=row["enabled"],
        schedule=_schedule(row["schedule"]),
        agent_id=row.get("agentId"),
        next_run_at=_time(state.get("nextRunAtMs")),
        last_run_at=_time(state.get("lastRunAtMs")),
        last_status=state.get("lastRunStatus") or state.get("lastStatus"),
    )


def is_subagent(task: Row) -> bool:
    return "subagent" in (task.get("runtime"), task.get("kind"))


def subagent(row: Row) -> Subagent:
    """From a task on the socket, or from a row of the `subagents` tool."""
    return Subagent(
        id=row.get("id") or row["runId"],
        title=row.get("title") or row.get("label") or row.get("task") or "Sub-agent",
        status=row["status"],
        agent_id=row.get("agentId"),
        session_key=row.get("childSessionKey") or row.get("sessionKey"),
        started_at=_time(row.get("startedAt")),
        ended_at=_time(row.get("endedAt")),
    )


def approval(row: Row) -> Approval:
    request = row["request"]
    known = get_args(Decision)
    return Approval(
        id=row["id"],
        command=request["command"],
        cwd=request.get("cwd"),
        agent_id=request.get("agentId"),
        session_key=request.get("sessionKey"),
        decisions=[each for each in request.get("allowedDecisions") or known if each in known],
        expires_at=iso(row["expiresAtMs"]),
    )


def _time(value: int | str | None) -> str | None:
    return iso(value) if isinstance(value, int | float) else value


def _schedule(schedule: Row) -> str:
    match schedule["kind"]:
        case "cron":
            return f"{schedule['expr']} {schedule.get('tz') or ''}".strip()
        case "at":
            return f"at {schedule['at']}"
        case "every":
            period = schedule["everyMs"]
            unit, size = next((unit, size) for unit, size in _UNITS if period % size == 0)
            return f"every {period // size} {unit}"
    return str(schedule["kind"])  # The other kinds hold shell commands.
