"""Params and payloads of the app methods, on `/ws` and `/api/rpc`."""

from typing import Any, Literal

from pydantic import Field

from frontdesk.agents.shapes import AskingAnswer, Sending
from frontdesk.core.attachments import FileLimits
from frontdesk.core.events import RunStatus
from frontdesk.core.messages import Message
from frontdesk.core.wire import FreeJson, Line, MessageText, Name, Wire
from frontdesk.gateway.shapes import Agent, Model


def _absent(value: object) -> bool:
    return value is None


class Params(Wire):
    app_user_id: Name | None = None
    """The user to act for. Only `desk:service` may name someone else."""


class SessionParams(Params):
    session_key: Name


class CreateParams(Params):
    agent_id: Name
    model: Name | None = None
    first_message: MessageText | None = None
    title: Name | None = None
    metadata: FreeJson | None = None
    session_key: Name | None = None
    send: bool = False
    idempotency_key: Name | None = None


class ListParams(Params):
    q: Line | None = None
    limit: int | None = None
    cursor: Name | None = None
    archived: bool = False


class PatchParams(SessionParams):
    label: Name | None = None
    model_override: Name | None = None
    archived: bool | None = None
    pinned: bool | None = None


class HistoryParams(SessionParams):
    limit: int | None = None
    cursor: Name | int | None = None


class SendParams(SessionParams, Sending):
    sender_id: Name | None = None
    sender_name: Name | None = None
    sender_email: Name | None = None


class AnswerParams(SessionParams, AskingAnswer):
    id: Name


class InvokeParams(SessionParams):
    tool: Name
    args: FreeJson = Field(default_factory=dict)


class AbortParams(SessionParams):
    run_id: Name | None = None


class ResumeParams(Params):
    run_id: Name | None = None
    idempotency_key: Name | None = None
    after: Name | None = None


class Session(Wire):
    session_key: str
    session_id: str | None
    label: str | None
    display_name: str
    model_override: str | None
    model: str | None
    model_provider: str | None
    updated_at: int
    agent_id: str | None
    app_user_id: str
    archived: bool
    pinned: bool
    metadata: dict[str, Any] | None


class Product(Wire):
    id: str = "currychat"
    name: str = "Frontdesk"
    version: str


class Bootstrap(Wire):
    plugin: Product
    agents: list[Agent]
    models: list[Model]
    methods: list[str]
    file_limits: FileLimits
    sessions: list[Session] | None = Field(None, exclude_if=_absent)


class SessionPayload(Wire):
    session: Session


class Routing(Wire):
    agent_id: str


class Created(SessionPayload):
    routing: Routing
    request: dict[str, Any]
    run_id: str | None = Field(None, exclude_if=_absent)


class SessionPage(Wire):
    sessions: list[Session]
    next_cursor: str | None = Field(None, exclude_if=_absent)


class TextPart(Wire):
    type: Literal["text"] = "text"
    text: str


class Position(Wire):
    seq: int
    id: str


class GatewayMessage(Message):
    """A `Message` in the gateway's dress: a reply's `content` is a list of parts."""

    content: str | list[TextPart]  # type: ignore[assignment]
    timestamp: int
    position: Position = Field(alias="__openclaw")


class HistoryItem(Wire):
    seq: int
    message: GatewayMessage


class History(SessionPayload):
    items: list[HistoryItem]
    messages: list[GatewayMessage]
    pending: list[Message]
    """What the transcript does not hold: queued, unanswered and undelivered messages."""
    order: list[str]
    """The ids of `messages` and `pending`, in the order in which to show them."""
    has_more: bool
    next_cursor: str | None = Field(None, exclude_if=_absent)


class GatewayRequest(Wire):
    method: Literal["chat.send"] = "chat.send"
    params: dict[str, Any]


class ResumeHint(Wire):
    method: str = "run.resume"
    primary_key: str = "runId"
    fallback_key: str = "idempotencyKey"
    buffered_by: str = "app-proxy"


class StreamHint(Wire):
    transport: str = "websocket"
    gateway_chat_event: str = "chat"
    gateway_tool_event: str = "agent"
    run_id_source: str = "gateway-response"
    resume: ResumeHint = Field(default_factory=ResumeHint)


class Sender(Wire):
    id: str
    name: str | None
    email: str | None


class PreparedSend(SessionPayload):
    sender: Sender
    gateway_request: GatewayRequest
    stream: StreamHint = Field(default_factory=StreamHint)


class Started(Wire):
    run_id: str
    status: RunStatus | Literal["started"]
    session_key: str


class Acknowledged(Wire):
    ok: bool = True


class Invoked(Acknowledged):
    tool: str
    result: Any


class Aborted(Acknowledged):
    aborted: bool
    run_ids: list[str]
