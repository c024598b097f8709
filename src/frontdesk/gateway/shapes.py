"""The allowlisted fields of what a gateway lists."""

from typing import Literal

from frontdesk.core.wire import Wire


class Agent(Wire):
    id: str
    name: str
    capabilities: list[str]


class Model(Wire):
    id: str
    name: str
    provider: str


class Job(Wire):
    id: str
    name: str
    enabled: bool
    schedule: str
    agent_id: str | None
    next_run_at: str | None
    last_run_at: str | None
    last_status: str | None


class Subagent(Wire):
    id: str
    title: str
    status: str
    agent_id: str | None
    session_key: str | None
    started_at: str | None
    ended_at: str | None


Decision = Literal["allow-once", "allow-always", "deny"]


class Approval(Wire):
    """A shell command that waits for an operator's yes or no."""

    id: str
    command: str
    cwd: str | None
    agent_id: str | None
    session_key: str | None
    decisions: list[Decision]
    expires_at: str


class Option(Wire):
    label: str
    description: str | None = None


class Question(Wire):
    id: str
    header: str
    question: str
    options: list[Option]
    multi_select: bool


class Asking(Wire):
    """One to three questions whose answers an agent waits for."""

    id: str
    session_key: str | None
    expires_at: str
    questions: list[Question]


Answers = dict[str, list[str]]
"""By a question's id: the labels of the chosen options, or the person's own words."""
