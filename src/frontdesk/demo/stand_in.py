"""A stand-in for a language model. It picks reads by keyword, and words their real results."""

import json
import re
from typing import Any

from frontdesk.concierge.prompt import SUMMARY_RULES
from frontdesk.demo.questions import Question
from frontdesk.demo.topics import TOPICS, Found, Topic
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.steps import Call, Say, Step, Together

Result = dict[str, Any]

_CONTEXT = re.compile(r"(.*)\n\n<context>(.*)</context>", re.DOTALL)
_NO_ACCESS = "I cannot see that data with your access."
_FAILED = "I could not read that data."
_HELP = (
    "I am a stand-in model, and go by keywords. Ask me about sales, stores, products, prices, "
    "stock, orders or returns."
)
_AGENT_REPLY = """\
I am a stand-in model behind a **real OpenClaw gateway**. Your message reached me:

> {quote}

I cannot reason about it, but this reply is slow on purpose, so that there is time to try things:

| Try | What happens |
|---|---|
| Reload the page now | The reply carries on where it was, with no gap and no repeat |
| Press Stop | The gateway ends the request, and the text so far is kept |
| Send another message | It waits in the queue, and then gets its own answer |
| Ask the `desk` agent how each store did | It reads the shop's data, with your roles |
| Attach a file | It is passed to the agent, and stays in the history |

For real answers, start the demo with a model of your own:

```sh
export FRONTDESK_MODEL_URL=https://api.openai.com/v1
FRONTDESK_MODEL_KEY=... FRONTDESK_MODEL=... frontdesk demo
```
"""


def stand_in(request: ModelRequest) -> Step:
    if request.instructions == SUMMARY_RULES:
        return "Asked: " + " ".join(turn["question"] for turn in json.loads(request.text))
    results = list(map(json.loads, request.results))
    parts = _CONTEXT.fullmatch(request.text)
    if parts:
        return _as_the_concierge(Question(parts[1], json.loads(parts[2])), request.tools, results)
    is_about_the_shop = any(re.search(t.keywords, request.text.lower()) for t in TOPICS.values())
    if is_about_the_shop and "frontdesk_read" in request.tools:
        return _as_an_agent(request.text, results)
    return _spoken(_AGENT_REPLY.format(quote=" ".join(request.text.split())[:300]), 0.04)


def _as_the_concierge(question: Question, tools: list[str], results: list[Result]) -> Step:
    if not question.topics:
        return _spoken(_HELP)
    topics = [each for each in question.topics if f"read_{each.slice}" in tools]
    if topics and not results:
        return Together(*(Call(f"read_{each.slice}", question.arguments(each)) for each in topics))
    return _after_reading(question, topics, results, "compute")


def _as_an_agent(text: str, results: list[Result]) -> Step:
    """An agent has the same three tools for every user, and asks what this one may read."""
    if not results:
        return Call("frontdesk_describe", {})
    described, *results = results
    if "error" in described:
        return _spoken(_FAILED)
    question = Question(text, described)
    readable = [each["name"] for each in described["slices"]]
    topics = [each for each in question.topics if each.slice in readable]
    if topics and not results:
        reads = [{"slice": each.slice, "arguments": question.arguments(each)} for each in topics]
        return Together(*(Call("frontdesk_read", each) for each in reads))
    return _after_reading(question, topics, results, "frontdesk_compute")


def _after_reading(
    question: Question, topics: list[Topic], results: list[Result], compute: str
) -> Step:
    """It has the totals worked out, and then answers."""
    if not topics:
        return _spoken(_NO_ACCESS)
    if any("error" in result for result in results):
        return _spoken(_FAILED)
    reads = list(zip(topics, results, strict=False))
    computed = results[len(topics) :]
    totals = [
        Call(compute, {"from": result["result"], "select": topic.totals})
        for topic, result in reads
        if topic.totals and _rows(result)
    ]
    if totals and not computed:
        return Together(*totals)
    answers = []
    for topic, result in reads:
        rows = _rows(result)
        if rows:
            sums = _rows(computed.pop(0))[0] if topic.totals else {}
            answers.append(topic.wording(Found(rows, sums, question.when(topic))))
        else:
            answers.append("I found nothing for that in what you can see.")
    return _spoken("\n\n".join(answers))


def _rows(result: Result) -> list[dict[str, Any]]:
    rows = [dict(zip(result["columns"], row, strict=True)) for row in result.get("rows", ())]
    return rows or result.get("passages", [])


def _spoken(text: str, delay: float = 0.015) -> Say:
    return Say(re.findall(r"\S+\s*", text), delay=delay)
