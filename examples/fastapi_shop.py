"""A concierge in a FastAPI app. In this folder: `uvicorn fastapi_shop:app`, and open a link."""

import secrets
from datetime import date

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse

from frontdesk import Actor, Desk, SliceContext, Table

# These two stand for your own login and your own database.
SESSIONS = {
    secrets.token_urlsafe(): Actor("manager", roles={"finance"}, scope={"North", "South"}),
    secrets.token_urlsafe(): Actor("clerk", scope={"South"}),
}
SALES = [
    {"day": date(2026, 5, 4), "store": "North", "revenue": 4217},
    {"day": date(2026, 5, 4), "store": "South", "revenue": 980},
]


async def authenticate(request: Request) -> Actor | None:
    return SESSIONS.get(request.cookies.get("session", ""))


desk = Desk(authenticate=authenticate)


@desk.slice(label="Sales", href="/")
async def daily_sales(ctx: SliceContext, day: date) -> Table:
    """Revenue per store for one day."""
    return Table(row for row in SALES if row["day"] == day and row["store"] in ctx.actor.scope)


@desk.slice(role="finance")
def cash_balance(ctx: SliceContext) -> str:
    """The money in the bank today."""
    return "The balance is $18,250."


app = FastAPI(lifespan=desk.lifespan)
app.mount("/desk", desk)


@app.get("/")
def home(session: str = "") -> HTMLResponse:
    page = HTMLResponse(
        '<script src="/desk/embed.js"></script><frontdesk-chat open></frontdesk-chat>'
    )
    if session in SESSIONS:
        page.set_cookie("session", session, httponly=True)
    return page


for session, user in SESSIONS.items():
    print(f"Sign in as {user.id}: http://127.0.0.1:8000/?session={session}")
