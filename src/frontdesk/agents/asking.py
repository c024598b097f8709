"""An agent's questions to a person, on both surfaces."""

from frontdesk.agents import access
from frontdesk.agents.place import Place
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.gateway import Gateway, questions
from frontdesk.gateway.shapes import Answers, Asking


async def pending(gateway: Gateway) -> list[Asking]:
    return await questions.pending(gateway.socket) if await gateway.on_socket() else []


async def shown(place: Place, all_pending: list[Asking]) -> list[Asking]:
    """Those of this session, masked. A question can repeat data, as an answer can."""
    here = [each for each in all_pending if each.session_key == place.key]
    view = await access.view_for(place.commons, place.actor, place.conversation)
    if not view.shows(place.taint):
        return []
    mask = place.commons.redact.everywhere
    return [Asking.model_validate(mask(each.model_dump())) for each in here]


async def answer(place: Place, asking_id: str, answers: Answers | None) -> None:
    waiting = await shown(place, await pending(place.gateway))
    asking = next((each for each in waiting if each.id == asking_id), None)
    if asking is None:
        raise NotFound("question")
    if answers is not None:
        _check(asking, answers)
    await questions.answer(place.gateway.socket, asking_id, answers)
    if place.as_guest or not place.conversation or place.bound.kind == "operator":
        detail = {"id": asking_id, "sessionKey": place.key}
        await place.commons.teams.record(place.actor, "question.answer", detail)


def _check(asking: Asking, answers: Answers) -> None:
    if answers.keys() != {question.id for question in asking.questions}:
        raise Invalid("answers", "must answer each of the questions, and no other")
    for question in asking.questions:
        given = answers[question.id]
        if not given or not all(each.strip() for each in given):
            raise Invalid(f"answers.{question.id}", "must not be empty")
        if len(given) > 1 and not question.multi_select:
            raise Invalid(f"answers.{question.id}", "must be one answer")
