"""A concierge in a FastAPI app. In this folder: `uvicorn fastapi_shop:app`, and open a link."""

import secrets
from datetime import date

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from sqlalchemy import Column, Date, MetaData, Numeric, String, Table, create_engine, select

from frontdesk import Actor, Desk, Field, SliceContext, sql_dataset

# These stand for your own login and your own database.
SESSIONS = {
    secrets.token_urlsafe(): Actor("manager", roles={"finance"}, scope={"North", "South"}),
    secrets.token_urlsafe(): Actor("clerk", scope={"South"}),
}
engine = create_engine("sqlite:///fastapi_shop.sqlite")
columns = Column("day", Date), Column("store", String), Column("revenue", Numeric(10, 2))
sales = Table("sales", MetaData(), *columns)
with engine.begin() as connection:
    sales.drop(connection, checkfirst=True)
    sales.create(connection)
    rows = [(date(2026, 5, 4), "North", 4217), (date(2026, 5, 4), "South", 980)]
    connection.execute(sales.insert().values(rows))


async def authenticate(request: Request) -> Actor | None:
    return SESSIONS.get(request.cookies.get("session", ""))


desk = Desk(authenticate=authenticate)
desk.add_slice(
    sql_dataset(
        "sales",
        description="One row for each day of each store that this user manages.",
        database=engine,
        sql=lambda ctx: select(sales).where(sales.c.store.in_(ctx.actor.scope)),
        fields={"revenue": Field(format="money")},
        href="/",
    )
)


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
