"""Requests and replies of operator chat, under `/api/openclaw`."""

from typing import Literal

from pydantic import Field

from frontdesk.core.attachments import Attachments, FileLimits
from frontdesk.core.messages import Context, Message
from frontdesk.core.wire import MessageText, Name, Wire
from frontdesk.gateway.shapes import Agent, Approval, Decision, Job, Model, Subagent


class Runtime(Wire):
    sessions_count: int
    version: str | None


class GatewayStatus(Wire):
    configured: bool
    enabled: bool
    reachable: bool
    label: str
    default_session: str | None
    message: str
    """The state in words, with the fix when something is wrong."""
    runtime: Runtime | None
    transport: Literal["socket", "http"] | None
    home_session: str
    """Where the page opens: `defaultSession`, or the default agent's main session."""
    file_limits: FileLimits


class OperatorSession(Wire):
    id: str
    title: str
    label: str | None
    status: str
    last_message_at: str | None
    agent_id: str | None
    model: str | None
    archived: bool


class SessionList(Wire):
    configured: bool
    reachable: bool
    label: str
    default_session: str | None
    sessions: list[OperatorSession]
    has_more: bool = False
    error: str | None = Field(None, exclude_if=lambda error: error is None)


class NewSession(Wire):
    key: Name | None = None
    agent_id: Name | None = None
    title: Name | None = None
    model: Name | None = None


class SessionChange(Wire):
    title: Name | None = None
    archived: bool | None = None


class SessionReply(Wire):
    session: OperatorSession


class MessagePage(Wire):
    configured: bool
    reachable: bool
    session_id: str
    messages: list[Message]
    next_before: str | None = None
    """The `before` that gives the next older page; null on the oldest."""


class Composition(Wire):
    message: MessageText
    context: Context | None = None


class Composed(Wire):
    text: str


class OperatorSend(Composition):
    idempotency_key: Name | None = None
    attachments: Attachments | None = None
    retry_of: Name | None = None
    """A run whose attachments are sent again. If it never reached the agent, this replaces it."""


class SendReply(Wire):
    ok: bool = True
    configured: bool = True
    reachable: bool = True
    session_id: str
    message: Message


class Catalog(Wire):
    agents: list[Agent]
    models: list[Model]


class JobList(Wire):
    jobs: list[Job]


class SubagentList(Wire):
    subagents: list[Subagent]


class ApprovalList(Wire):
    approvals: list[Approval]


class ApprovalAnswer(Wire):
    decision: Decision
