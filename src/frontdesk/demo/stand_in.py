"""A stand-in for a language model. It picks slices by keyword, and words their real results."""

import json
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from frontdesk.concierge.prompt import SUMMARY_RULES
from frontdesk.demo.records import STORES
from frontdesk.testing.model_request import ModelRequest
from frontdesk.testing.steps import Call, Say, Step, Together

Rows = list[dict[str, Any]]

_CONTEXT = re.compile(r"(.*)\n\n<context>(.*)</context>", re.DOTALL)
_TOPICS = {
    "payroll": r"payroll|wage|salar|\bpay\b|\bpaid\b|staff|labou?r",
    "store_policies": r"polic|return|refund|opening|\bhours\b|sunday",
    "low_stock": r"stock|reorder|running (low|out)|inventory",
    "open_orders": r"\borders?\b|\bpack\b|collect",
    "product_sales": r"product|best.?sell|sell(s|ing)? best|\bitems?\b",
    "store_sales": r"\bstores\b|(which|each|best|by|per) store|compare|yesterday|today",
    "daily_sales": r"sales|revenue|trend|\bsold\b|takings|(best|each|per|by) day",
}
_OF_PAGE = {
    "products": "product_sales",
    "stock": "low_stock",
    "orders": "open_orders",
    "payroll": "payroll",
    "policies": "store_policies",
}
_AGENT_REPLY = """\
I am a stand-in model behind a **real OpenClaw gateway**. Your message reached me:

> {quote}

I cannot reason about it, but this reply is slow on purpose, so that there is time to try things:

| Try | What happens |
|---|---|
| Reload the page now | The reply carries on where it was, with no gap and no repeat |
| Press Stop | The gateway ends the request, and the text so far is kept |
| Send another message | It waits in the queue, and then gets its own answer |
| Attach a file | It is passed to the agent, and stays in the history |

For real answers, start the demo with a model of your own:

```sh
export FRONTDESK_MODEL_URL=https://api.openai.com/v1
FRONTDESK_MODEL_KEY=... FRONTDESK_MODEL=... frontdesk demo
```
"""


def stand_in(request: ModelRequest) -> Step:
    if request.api == "chat":
        return _spoken(_AGENT_REPLY.format(quote=" ".join(request.text.split())[:300]), 0.04)
    if request.body.get("instructions") == SUMMARY_RULES:
        return "Asked: " + " ".join(turn["question"] for turn in json.loads(request.text))
    if not (parts := _CONTEXT.fullmatch(request.text)):
        return "Ready."
    if request.results:
        made = [item for item in request.body["input"] if item["type"] == "function_call"]
        answers = map(_answer, made[-len(request.results) :], map(json.loads, request.results))
        return _spoken("\n\n".join(answers))
    question, context = parts[1].lower(), json.loads(parts[2])
    topics = _topics(question, context.get("page", ""))
    if not topics:
        return _spoken(
            "I am a stand-in model, and go by keywords. Ask me about sales, stores, products, "
            "stock, orders or returns."
        )
    calls = [Call(f"read_{topic}", _arguments(topic, question, context)) for topic in topics]
    offered = [call for call in calls if call.name in request.tools]
    return Together(*offered) if offered else _spoken("I cannot see that data with your access.")


def _spoken(text: str, delay: float = 0.015) -> Say:
    return Say(re.findall(r"\S+\s*", text), delay=delay)


def _topics(question: str, page: str) -> list[str]:
    topics = [topic for topic, words in _TOPICS.items() if re.search(words, question)]
    if len(topics) > 1 and " and " not in question:
        return topics[:1]
    if not topics and re.search(r"\b(this|here|these)\b", question):
        return [_OF_PAGE.get(page.partition("?")[0].strip("/"), "daily_sales")]
    return topics


def _arguments(topic: str, question: str, context: dict[str, Any]) -> dict[str, Any]:
    if topic == "store_policies":
        return {}
    today, filters = date.fromisoformat(context["today"][-10:]), context.get("filters", {})
    named = (store for store in STORES if store.lower() in question)
    arguments = {"store": next(named, filters.get("store"))}
    month_end = today.replace(day=1) - timedelta(1)
    if topic == "payroll":
        arguments["month"] = f"{month_end:%Y-%m}"
    elif topic.endswith("_sales"):
        counted = re.search(r"\b([1-9]\d{0,2}) days", question)
        days = int(counted[1]) if counted else 7 if "week" in question else filters.get("days", 30)
        start, end = today - timedelta(days), today - timedelta(1)
        if "last month" in question:
            start, end = month_end.replace(day=1), month_end
        elif "today" in question or "yesterday" in question:
            start = end = today if "today" in question else end
        arguments |= {"start": str(start), "end": str(end)}
    return {name: value for name, value in arguments.items() if value}


def _answer(call: dict[str, Any], result: dict[str, Any]) -> str:
    if "error" in result:
        return "I could not read that data."
    if "text" in result:
        return "\n".join(f"- {line}" for line in result["text"].splitlines())
    rows = [dict(zip(result["columns"], row, strict=True)) for row in result["rows"]]
    if not rows:
        return "I found nothing for that in the stores that you can see."
    arguments, when = json.loads(call["arguments"]), ""
    if "month" in arguments:
        when = f"In {date.fromisoformat(arguments['month'] + '-01'):%B %Y}"
    elif "start" in arguments:
        start, end = _day(arguments["start"]), _day(arguments["end"])
        when = f"On {start}" if start == end else f"From {start} to {end}"
    return _WORDING[call["name"].removeprefix("read_")](rows, when)


def _day(text: str) -> str:
    day = date.fromisoformat(text)
    return f"{day:%B} {day.day}"


def _total(rows: Rows, column: str) -> str:
    return f"${sum(row[column] for row in rows):,.2f}"


def _ranking(rows: Rows, name: str, amount: str, count: str) -> str:
    return "\n".join(
        f"- **{row[name]}**: ${row[amount]:,.2f} ({row[count]:,} {count.lower()})"
        for row in rows[:3]
    )


def _daily_sales(rows: Rows, when: str) -> str:
    worst, best = (pick(rows, key=lambda row: row["Revenue"]) for pick in (min, max))
    return (
        f"{when}, revenue adds up to **{_total(rows, 'Revenue')}**. The best day was "
        f"{_day(best['Day'])} with ${best['Revenue']:,.2f}, and the quietest was "
        f"{_day(worst['Day'])} with ${worst['Revenue']:,.2f}."
    )


_WORDING: dict[str, Callable[[Rows, str], str]] = {
    "daily_sales": _daily_sales,
    "store_sales": lambda rows, when: (
        f"{when}, revenue adds up to **{_total(rows, 'Revenue')}**:\n\n"
        + _ranking(rows, "Store", "Revenue", "Units")
    ),
    "product_sales": lambda rows, when: (
        f"{when}, these brought in the most:\n\n" + _ranking(rows, "Product", "Revenue", "Units")
    ),
    "payroll": lambda rows, when: (
        f"{when}, payroll adds up to **{_total(rows, 'Pay')}**:\n\n"
        + _ranking(rows, "Store", "Pay", "Hours")
    ),
    "low_stock": lambda rows, _: (
        "The most urgent to reorder:\n\n"
        + "\n".join(
            f"- **{row['Product']}** at {row['Store']}: {row['On hand']} left" for row in rows[:3]
        )
    ),
    "open_orders": lambda rows, _: (
        f"The open orders add up to **{_total(rows, 'Total')}**. The oldest is "
        f"{rows[0]['Order']} from {_day(rows[0]['Placed'])}, for ${rows[0]['Total']:,.2f}."
    ),
}
