"""An application that mounts Frontdesk at /desk, has its own login, and embeds the drawer."""

import asyncio
import json
import threading
from urllib.parse import quote, unquote

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route

from frontdesk import Actor, Desk, SliceContext, Table

SUGGESTION = "How are sales today?"
SALES = [
    {"store": "North", "revenue": 4217.5, "orders": 31},
    {"store": "South", "revenue": 980.25, "orders": 7},
    {"store": "=Harbour", "revenue": 12040, "orders": 96},
]
# Rules that would wreck the drawer if they reached into it.
HOSTILE_CSS = """
html { font-size: 40px }
* { letter-spacing: 6px; text-transform: uppercase; line-height: 3 }
button, textarea, .panel { display: none }
frontdesk-chat { --frontdesk-accent: rgb(0, 110, 80) }
"""


def cookie_of(user):
    return quote(json.dumps({"id": user.id, "team": user.team, "roles": sorted(user.roles)}))


async def authenticate(request):
    login = request.cookies.get("login")
    return Actor(**json.loads(unquote(login))) if login else None


def page_with(head, body):
    return (
        '<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">'
        '<meta name="viewport" content="width=device-width">'
        f"{head}<main><h1>Shop</h1></main>{body}"
    )


class Host:
    """The ASGI app. Tests hold its slice back, and cut its streams."""

    url: str

    def __init__(self, **settings):
        self.desk = Desk(
            authenticate=authenticate,
            suggestions=[SUGGESTION],
            contexts=[{"appName": "Shop", "repoPath": "/srv/shop"}],
            **settings,
        )
        self.reads = []
        self.may_read = threading.Event()
        self.may_read.set()
        self.cutting = False
        self._define_slices()
        self._app = Starlette(
            lifespan=self.desk.lifespan,
            routes=[
                Mount("/desk", self.desk),
                Route("/hostile.css", Response(HOSTILE_CSS, media_type="text/css")),
                Route("/shop/{page}", self._shop),
            ],
        )

    async def __call__(self, scope, receive, send):
        async def send_or_cut(message):
            if self.cutting and scope["path"].endswith("/events") and message.get("body"):
                self.cutting = False
                await send(message | {"body": message["body"][:-5], "more_body": False})
                raise asyncio.CancelledError
            await send(message)

        await self._app(scope, receive, send_or_cut)

    async def _shop(self, request):
        head = '<script src="/desk/embed.js" defer></script>'
        if "hostile" in request.query_params:
            head += '<link rel="stylesheet" href="/hostile.css">'
        agent = 'agent="desk"' if "agent" in request.query_params else ""
        drawer = f"""<frontdesk-chat {agent} heading="Ask us" filters='{{"store": "North"}}'>"""
        policy = {"Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:"}
        return HTMLResponse(page_with(head, f"{drawer}</frontdesk-chat>"), headers=policy)

    def _define_slices(self):
        @self.desk.slice(label="Sales", href="/shop/sales")
        def sales(ctx: SliceContext) -> Table:
            """Revenue per store."""
            self.reads.append(ctx)
            self.may_read.wait(30)
            return Table(SALES, chart={"x": "store", "y": "revenue"})

        @self.desk.slice(label="Orders", href="/shop/orders")
        def orders(ctx: SliceContext) -> Table:
            """The newest orders."""
            return Table([{"order_id": 1000 + n} for n in range(509)], max_rows=20)

        @self.desk.slice(label="Payroll", role="finance")
        def payroll(ctx: SliceContext) -> str:
            """What the staff were paid."""
            return "52,300"
