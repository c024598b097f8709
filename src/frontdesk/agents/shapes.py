"""Requests and replies of operator chat, under `/api/openclaw`."""

from typing import Annotated, Literal

from pydantic import Field

from frontdesk.core.attachments import Attachments, FileLimits
from frontdesk.core.messages import Context, Message
from frontdesk.core.wire import FreeJson, Line, MessageText, Name, Wire
from frontdesk.gateway.shapes import Agent, Approval, Asking, Decision, Job, Model, Subagent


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


class Owner(Wire):
    id: str
    name: str | None


class OperatorSession(Wire):
    id: str
    title: str
    label: str | None
    status: str
    last_message_at: str | None
    agent_id: str | None
    model: str | None
    archived: bool
    pinned: bool = False
    owner: Owner | None = None
    """Set if it is a user's chat."""
    snippet: str | None = None
    """In the results of a search: the passage that matched."""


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
    pinned: bool | None = None
    model: Name | None = None
    """Null, where it is given, goes back to the agent's own."""


class SessionReply(Wire):
    session: OperatorSession


class MessagePage(Wire):
    configured: bool
    reachable: bool
    session_id: str
    messages: list[Message]
    next_before: str | None = None
    """The `before` that gives the next older page; null on the oldest."""
    session: OperatorSession | None = None
    """On the newest page."""
    live: bool = False
    """Another client's reply is under way, and can be followed at `.../live`."""


class Composition(Wire):
    message: MessageText
    context: Context | None = None


class Composed(Wire):
    text: str


class Sending(Wire):
    """What a message is sent with, on either surface."""

    message: MessageText | None = None
    """May be left out with `retryOf` or `editOf`, to send the same text again."""
    idempotency_key: Name | None = None
    attachments: Attachments | None = None
    retry_of: Name | None = None
    """A run to send again, with its files. If that did not complete, this takes its place."""
    may_fork: bool = False
    """With `retryOf`: go on in a new session, if the agent then forgets only the failed attempt."""
    edit_of: Name | None = None
    """A question's id. This takes its place in a new session, and the old one stays as it is."""
    time_zone: Name | None = None
    route: Line | None = None
    filters: FreeJson | None = None


class OperatorSend(Sending):
    context: Context | None = None


class SendReply(Wire):
    ok: bool = True
    configured: bool = True
    reachable: bool = True
    session_id: str
    message: Message


class Catalog(Wire):
    agents: list[Agent]
    models: list[Model]


class Command(Wire):
    name: str
    description: str
    takes_arguments: bool


class CommandList(Wire):
    commands: list[Command]


class AskingList(Wire):
    questions: list[Asking]


Chosen = Annotated[list[Line], Field(max_length=10)]


class AskingAnswer(Wire):
    answers: Annotated[dict[Name, Chosen], Field(max_length=10)] | None = None
    """By a question's id: the chosen labels, or one's own words. Null skips all the questions."""


class JobList(Wire):
    jobs: list[Job]


class SubagentList(Wire):
    subagents: list[Subagent]


class ApprovalList(Wire):
    approvals: list[Approval]


class ApprovalAnswer(Wire):
    decision: Decision
