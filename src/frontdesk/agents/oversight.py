"""What an operator watches over beside the chats: jobs, sub-agents, approvals and questions."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from frontdesk.agents import asking, shapes
from frontdesk.agents.place import Place
from frontdesk.commons import Commons
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Invalid, NotFound
from frontdesk.core.wire import Wire
from frontdesk.gateway import Gateway
from frontdesk.gateway.shapes import Answers, Approval, Asking, Decision


class Oversight:
    """`gateway` and `place` refuse whoever may not operate there."""

    def __init__(
        self,
        commons: Commons,
        gateway: Callable[[Actor], Awaitable[Gateway]],
        place: Callable[[Actor, str], Awaitable[Place]],
    ) -> None:
        self._commons = commons
        self._gateway = gateway
        self._place = place

    async def catalog(self, actor: Actor) -> shapes.Catalog:
        gateway = await self._gateway(actor)
        agents = await gateway.agents()
        agents.sort(key=lambda agent: agent.id != gateway.settings.default_agent_id)
        return shapes.Catalog(agents=agents, models=await gateway.models())

    async def jobs(self, actor: Actor) -> shapes.JobList:
        jobs = await (await self._gateway(actor)).jobs()
        return shapes.JobList(jobs=[self._masked(job, "name") for job in jobs])

    async def subagents(self, actor: Actor) -> shapes.SubagentList:
        tasks = await (await self._gateway(actor)).subagents()
        return shapes.SubagentList(subagents=[self._masked(task, "title") for task in tasks])

    async def approvals(self, actor: Actor) -> shapes.ApprovalList:
        gateway = await self._gateway(actor)
        theirs: list[Approval] = []
        for approval in await gateway.approvals():
            with suppress(NotFound):
                if approval.session_key:
                    await self._place(actor, approval.session_key)
                theirs.append(self._masked(approval, "command"))
        return shapes.ApprovalList(approvals=theirs)

    async def decide(self, actor: Actor, approval_id: str, decision: Decision) -> None:
        gateway = await self._gateway(actor)
        await gateway.require_socket()
        approval = next(
            (each for each in await gateway.approvals() if each.id == approval_id), None
        )
        detail: dict[str, Any] = {"id": approval_id, "decision": decision}
        chat = None
        if approval:
            if approval.session_key:
                try:
                    chat = (await self._place(actor, approval.session_key)).conversation
                except NotFound:
                    raise NotFound("approval") from None
            if decision not in approval.decisions:
                raise Invalid("decision", "is not one that this approval offers")
            detail |= {"command": self._commons.redact(approval.command)}
            detail |= {"sessionKey": approval.session_key}
        await gateway.answer_approval(approval_id, decision)
        # The command is the model's text, so it is hidden and erased as that chat's replies are.
        await self._commons.teams.record(
            actor,
            "approval.answer",
            detail,
            conversation_id=chat.id if chat else None,
            after=chat.details.drew_on if chat else (),
        )

    async def commands(self, actor: Actor, agent_id: str | None) -> shapes.CommandList:
        gateway = await self._gateway(actor)
        known = await gateway.commands((agent_id or gateway.settings.default_agent_id).lower())
        return shapes.CommandList(
            commands=[
                shapes.Command(
                    name=each.names[0],
                    description=self._commons.redact(each.description),
                    takes_arguments=each.most_words != 0,
                )
                for each in known
            ]
        )

    async def questions(self, actor: Actor) -> shapes.AskingList:
        pending = await asking.pending(await self._gateway(actor))
        theirs: list[Asking] = []
        for each in pending:
            with suppress(NotFound):
                if each.session_key:
                    theirs += await asking.shown(await self._place(actor, each.session_key), [each])
        return shapes.AskingList(questions=theirs)

    async def answer(self, actor: Actor, asking_id: str, answers: Answers | None) -> None:
        shown = (await self.questions(actor)).questions
        key = next((each.session_key for each in shown if each.id == asking_id), None)
        if key is None:
            raise NotFound("question")
        await asking.answer(await self._place(actor, key), asking_id, answers)

    def _masked[W: Wire](self, item: W, field: str) -> W:
        return item.model_copy(update={field: self._commons.redact(getattr(item, field))})
