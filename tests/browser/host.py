"""An application that mounts Frontdesk at /desk, has its own login, and embeds the drawer."""

import asyncio
import base64
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from urllib.parse import quote, unquote

import jwt
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route

from frontdesk import Actor, Desk, SliceContext, Table, document_slice
from frontdesk.api.hmac_keys import hmac_key
from frontdesk.core.settings import GatewaySettings
from frontdesk.testing import Call
from tests.gateway.files import docx, xlsx

SECRET = "a-secret-that-only-these-tests-know-of"
SUGGESTION = "How are sales today?"
SALES = [
    {"store": "North", "revenue": 4217.5, "orders": 31},
    {"store": "South", "revenue": 980.25, "orders": 7},
    {"store": "=Harbour", "revenue": 12040, "orders": 96},
]
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
# As people save them: by name, their bytes and a piece of their text.
SAVED_FILES = {
    "prices.csv": ("name,city\nMüller,Köln\nRenée,Zürich".encode("cp1252"), "Müller,Köln"),
    "stock.xlsx": (xlsx("Tents"), "Tents,2026-05-04"),
    "offer.docx": (docx("Valid until May."), "Valid until May."),
}
_SIZES = {
    "id": "size",
    "header": "Size",
    "question": "Which tent?",
    "options": [{"label": "Small", "description": "For two"}, {"label": "Large"}],
}
ASK_USER = Call("tool_call", {"id": "ask_user", "args": {"questions": [_SIZES]}})
HANDBOOK = {
    "title": "Returns",
    "text": "😀 Tents can be returned within 45 days, with a <b>receipt</b>.",
    "href": "/shop/returns",
}
STRINGS = {
    "de": {"Send": "Abschicken", "Save changes": "Sichern"},
    "ar": {"Ask a question": "اطرح سؤالاً"},
}
# Rules that would wreck the drawer if they reached into it.
HOSTILE_CSS = """
html { font-size: 40px }
* { letter-spacing: 6px; text-transform: uppercase; line-height: 3 }
button, textarea, .panel { display: none }
frontdesk-chat { --frontdesk-accent: rgb(0, 110, 80) }
"""


def token_for(user, seconds=600, **claims):
    claims |= {"sub": user, "exp": int(time.time()) + seconds}
    return jwt.encode(claims, hmac_key(SECRET.encode()), "HS256")


def plugin_token(data, plugin):
    async def issue():
        desk = Desk(data_dir=data, openclaw=GatewaySettings(enabled=False))
        desk.visiting = True
        async with desk.lifespan():
            return await desk.issue_plugin_token(plugin)

    # Playwright has this thread's event loop.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, issue()).result()


def cookie_of(user):
    login = {"id": user.id, "name": user.name, "team": user.team, "roles": sorted(user.roles)}
    return quote(json.dumps(login))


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
    """The ASGI app. Tests hold its slice back, cut its streams and ask for a CSRF token."""

    url: str

    def __init__(self, **settings):
        self.desk = Desk(
            authenticate=authenticate,
            suggestions=[SUGGESTION],
            contexts=[{"appName": "Shop", "repoPath": "/srv/shop"}],
            strings=STRINGS,
            jwt_secret=SECRET,
            csrf={"cookie": "xsrf"},
            **settings,
        )
        self.reads = []
        self.may_read = threading.Event()
        self.may_read.set()
        self.cutting = False
        self.csrf_token = None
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

        app = Response("Forbidden", 403) if self._is_forged(scope) else self._app
        await app(scope, receive, send_or_cut)

    def _is_forged(self, scope):
        if not self.csrf_token or scope.get("method", "GET") == "GET":
            return False
        return Headers(scope=scope).get("x-csrftoken") != self.csrf_token

    async def _shop(self, request):
        head = '<script src="/desk/embed.js" defer></script>'
        if "hostile" in request.query_params:
            head += '<link rel="stylesheet" href="/hostile.css">'
        agent = f'agent="{request.query_params.get("agent", "")}"'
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

        @self.desk.slice(label="Daily sales", href="/shop/daily")
        def daily(ctx: SliceContext, store: str, since: date) -> Table:
            """A week of one store."""
            rows = [
                {
                    "day": since.replace(day=since.day + n),
                    "fiscalYear": 2026,
                    "area": "90210",
                    "revenue": 26190.6 - 1500 * n,
                    "margin": 0.245,
                }
                for n in range(7)
            ]
            chart = {"x": "day", "y": ["fiscalYear", "revenue"]}
            return Table(rows, formats={"revenue": "money", "margin": "percent"}, chart=chart)

        @self.desk.slice(label="Stock")
        def stock(ctx: SliceContext) -> Table:
            """Units of each product."""
            return Table([{"product": f"Tent P{n}", "units": 5000 + 7 * n} for n in range(2000)])

        @self.desk.slice(label="Losses")
        def losses(ctx: SliceContext) -> Table:
            """What each region lost."""
            return Table([{"region": name, "net": -750_000} for name in "AB"], chart="bar")

        @self.desk.slice(label="Suppliers")
        def suppliers(ctx: SliceContext) -> Table:
            """Deliveries from each supplier."""
            names = [f"Outdoor Supply Company {letter}" for letter in "ABCDEFGH"]
            return Table([{"name": name, "crates": 12} for name in names], chart="bar")

        self.desk.add_slice(
            document_slice("handbook", lambda ctx: [HANDBOOK], description="The shop's rules.")
        )

        @self.desk.slice(label="Payroll", role="finance")
        def payroll(ctx: SliceContext) -> str:
            """What the staff were paid."""
            return "52,300"
