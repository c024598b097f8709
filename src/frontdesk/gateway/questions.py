"""The questions that an agent puts to a person with its `ask_user` tool."""

from typing import Any

from frontdesk.core.errors import Conflict, NotFound
from frontdesk.core.wire import iso
from frontdesk.gateway.errors import Refused, reads_answers
from frontdesk.gateway.handshake import QUESTIONS_SCOPE
from frontdesk.gateway.shapes import Answers, Asking, Option, Question
from frontdesk.gateway.socket import GatewaySocket


@reads_answers
async def pending(socket: GatewaySocket) -> list[Asking]:
    """All but those that ask for a secret, which only OpenClaw's own pages may take."""
    if not (await socket.ready()).grants(QUESTIONS_SCOPE):
        return []
    rows = (await socket.call("question.list"))["questions"]
    return [
        _asking(row)
        for row in rows
        if row["status"] == "pending" and not any(map(_is_secret, row["questions"]))
    ]


async def answer(socket: GatewaySocket, asking_id: str, answers: Answers | None) -> None:
    """With no `answers`, the agent goes on without them."""
    outcome = {"cancel": True} if answers is None else {"answers": {"answers": answers}}
    try:
        await socket.call("question.resolve", id=asking_id, **outcome)
    except Refused as refusal:
        if refusal.reason == "QUESTION_ALREADY_TERMINAL":
            raise Conflict("That question has already been answered.") from None
        if refusal.reason == "QUESTION_NOT_FOUND":
            raise NotFound("question") from None
        raise


def _is_secret(question: dict[str, Any]) -> bool:
    return bool(question.get("isSecret") or question.get("secretStore"))


def _asking(row: dict[str, Any]) -> Asking:
    return Asking(
        id=row["id"],
        session_key=row.get("sessionKey"),
        expires_at=iso(row["expiresAtMs"]),
        questions=[
            Question(
                id=each["questionId"],
                header=each["header"],
                question=each["question"],
                options=[Option.model_validate(option) for option in each["options"]],
                multi_select=bool(each.get("multiSelect")),
            )
            for each in row["questions"]
        ],
    )
