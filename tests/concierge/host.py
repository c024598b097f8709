"""A small host application, and its users as HTTP clients."""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date

import httpx

from frontdesk import Actor, Desk, SliceContext, Table, testing

API = "/api/concierge"
SALES = testing.Call("read_daily_sales", {"day": "2026-05-04"})
PAYROLL = testing.Call("read_payroll")


async def by_headers(request):
    if user := request.headers.get("x-user"):
        roles = request.headers.get("x-roles", "").split()
        team = request.headers["x-team"]
        return Actor(user, user.title(), roles=roles, team=team, scope=f"scope of {user}")
    return None


@dataclass
class Answer:
    events: list

    @classmethod
    def of(cls, response):
        assert response.status_code == 200, response.text
        lines = response.text.split("\n")
        return cls([json.loads(line[5:]) for line in lines if line.startswith("data:")])

    def all(self, kind):
        return [event for event in self.events if event["type"] == kind]

    @property
    def text(self):
        return "".join(event["text"] for event in self.all("delta"))

    @property
    def end(self):
        return self.events[-1]

    @property
    def id(self):
        return self.events[0]["conversationId"]

    @property
    def run_id(self):
        return self.events[0]["runId"]


class User(httpx.Client):
    def ask(self, message, conversation=None, **fields):
        body = {"message": message, "conversationId": conversation, **fields}
        return Answer.of(self.post(f"{API}/chat", json=body))

    def begin(self, message, conversation=None, **fields):
        body = {"message": message, "conversationId": conversation, **fields}
        return self.post(f"{API}/runs", json=body).raise_for_status().json()

    def follow(self, run_id):
        return Answer.of(self.get(f"/api/runs/{run_id}/events"))

    def read(self, path, **params):
        return self.get(f"{API}/{path}", params=params).raise_for_status().json()

    def archive(self, id):
        return self.post(f"{API}/conversations/{id}/archive")

    def summarize(self, id):
        """Archive, and wait for the summary."""
        self.archive(id).raise_for_status()
        return testing.wait_until(lambda: self.read(f"conversations/{id}")["summary"])

    def messages(self, id, **params):
        return self.read(f"conversations/{id}", **params)["messages"]

    def found(self, **query):
        return [each["id"] for each in self.read("conversations", **query)["conversations"]]

    def configure(self, **config):
        return self.post(f"{API}/config", json=config)

    def audit(self, action):
        entries = self.get("/api/admin/audit").raise_for_status().json()["entries"]
        return [entry for entry in entries if entry["action"] == action]


class Host(ExitStack):
    def __init__(self, **settings):
        super().__init__()
        self.desk = Desk(authenticate=by_headers, **settings)
        self.reads = []

        @self.desk.slice(label="Sales", href="/sales")
        async def daily_sales(ctx: SliceContext, day: date) -> Table:
            """Revenue per store for one day."""
            self.reads.append(("daily_sales", ctx))
            rows = [{"store": "North", "revenue": 4217}, {"store": "=South", "revenue": 980.5}]
            return Table(rows, chart="bar", href=f"/sales?day={day}")

        @self.desk.slice(label="Payroll", href="/payroll", role="hr")
        def payroll(ctx: SliceContext) -> Table:
            """Wages."""
            self.reads.append(("payroll", ctx))
            return Table([{"wages": 73519}])

        self.url = self.enter_context(testing.serve(self.desk))

    def user(self, name="clerk", roles="", team="acme"):
        headers = {"x-user": name, "x-roles": roles, "x-team": team}
        return self.enter_context(User(base_url=self.url, headers=headers, timeout=120))

    def admin(self, team="acme"):
        return self.user("admin", "desk:admin", team)


def sent(request):
    """All that a model was told, as one text."""
    return json.dumps(request.body, ensure_ascii=False)
