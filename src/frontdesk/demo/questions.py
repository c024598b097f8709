"""What the stand-in model makes of a question: its topics, its period and its stores."""

import re
from datetime import date, timedelta
from typing import Any

from frontdesk.demo.records import STORES
from frontdesk.demo.topics import TOPICS, Topic, spoken_day
from frontdesk.demo.view import Period


class Question:
    def __init__(self, text: str, context: dict[str, Any]) -> None:
        self._text = text.lower()
        self._today = date.fromisoformat(context["today"][-10:])
        self._filters = context.get("filters", {})
        self.topics = [each for each in TOPICS.values() if re.search(each.keywords, self._text)]
        if " and " not in self._text or "orders" in self._text:
            del self.topics[1:]
        if not self.topics and re.search(r"\b(this|here|these)\b", self._text):
            page = context.get("page", "").partition("?")[0].strip("/")
            self.topics = [TOPICS.get(page, TOPICS["sales"])]
            self._text = "returns" if page == "handbook" else self._text

    def arguments(self, topic: Topic) -> dict[str, Any]:
        if topic.slice == "handbook":
            return topic.query | {"query": self._text[:200]}
        conditions = [topic.query.get("where")]
        first, last = self._period(topic)
        field = "month" if topic.slice == "payroll" else "day"
        conditions += [first and f"{field} >= '{first}'", last and f"{field} <= '{last}'"]
        stores = [each for each in STORES if each.lower() in self._text]
        stores = stores or [each for each in STORES if each in self._filters.get("store", ())]
        if stores and topic.slice != "products":
            conditions.append(f"store in ({', '.join(map(repr, stores))})")
        where = " and ".join(filter(None, conditions))
        return topic.query | {"where": where} if where else topic.query

    def when(self, topic: Topic) -> str:
        first, last = self._period(topic)
        if not first or not last:
            return ""
        if topic.slice == "payroll":
            return f"In {first:%B %Y}"
        if first == last:
            return f"On {spoken_day(first)}"
        return f"From {spoken_day(first)} to {spoken_day(last)}"

    def _period(self, topic: Topic) -> Period:
        today = self._today
        yesterday = today - timedelta(1)
        counted = re.search(r"\b([1-9]\d{0,2}) days", self._text)
        if topic.slice not in ("sales", "payroll"):
            return Period()
        if topic.slice == "payroll" or "last month" in self._text:
            last = today.replace(day=1) - timedelta(1)
            return Period(last.replace(day=1), last)
        if "this month" in self._text:
            return Period(today.replace(day=1), today)
        if "week" in self._text:
            monday = today - timedelta(today.weekday())
            if "this week" in self._text:
                return Period(monday, today)
            return Period(monday - timedelta(7), monday - timedelta(1))
        if "today" in self._text or "yesterday" in self._text:
            return Period(today, today) if "today" in self._text else Period(yesterday, yesterday)
        on_the_page = Period.between(self._filters.get("from"), self._filters.get("to"))
        if all(on_the_page) and not counted:
            return on_the_page
        return Period(today - timedelta(int(counted[1]) if counted else 30), yesterday)
