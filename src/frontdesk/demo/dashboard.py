"""The host application: the shop's own pages and login, with a `Desk` mounted at /desk."""

import json
from html import escape
from importlib.resources import files
from string import Template
from urllib.parse import urlencode

from sqlalchemy import Engine
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from frontdesk import Actor, Desk, SliceContext
from frontdesk.core.actor import ADMIN, OPERATOR
from frontdesk.core.errors import Invalid
from frontdesk.demo.pages import PAGES, Page
from frontdesk.demo.records import SHOP
from frontdesk.demo.sign_in import USERS, SignIn
from frontdesk.demo.view import PERIODS, Period, View
from frontdesk.demo.widgets import card, paragraphs
from frontdesk.slices.contract import context_now

_SIGNED_OUT = "Open the link that `frontdesk demo` printed."
_DESK_PAGES = [
    ("/desk/", "Chat", None),
    ("/desk/openclaw", "Operator chat", OPERATOR),
    ("/desk/settings", "Settings", ADMIN),
]


def routes(desk: Desk, sign_in: SignIn, database: Engine) -> list[BaseRoute]:
    layout = Template(files(__package__).joinpath("layout.html").read_text("utf-8"))
    style = files(__package__).joinpath("shop.css").read_bytes()

    async def show(request: Request) -> Response:
        path = request.scope["path"]
        if sign_in.accepts(request.query_params.get("token", "")):
            return sign_in.enter(USERS["manager"], path)
        user = await sign_in.authenticate(request)
        if not user:
            return PlainTextResponse(_SIGNED_OUT, 401)
        view = _view(request, user, database)
        is_open = _may_open(user, PAGES[path].role)
        if is_open:
            content = await run_in_threadpool(PAGES[path].render, view)
        else:
            content = card("No access", paragraphs("Your role cannot see this page."), wide=True)
        html = layout.substitute(_frame(view, path, request.query_params), content=content)
        return HTMLResponse(html, 200 if is_open else 403, {"Cache-Control": "no-store"})

    async def switch_user(request: Request) -> Response:
        user = USERS.get(request.path_params["user"])
        foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
        if not user or foreign or not await sign_in.authenticate(request):
            return PlainTextResponse(_SIGNED_OUT, 401)
        path = request.query_params.get("page", "/")
        stays = path in PAGES and _may_open(user, PAGES[path].role)
        return sign_in.enter(user, path if stays else "/")

    return [
        *(Route(path, show) for path in PAGES),
        Route("/users/{user}", switch_user, methods=["POST"]),
        Route("/shop.css", lambda _: Response(style, media_type="text/css")),
        Mount("/desk", desk),
    ]


def _may_open(user: Actor, role: str | None) -> bool:
    return role is None or role in user.roles


def _view(request: Request, user: Actor, database: Engine) -> View:
    page = PAGES[request.scope["path"]]
    query = request.query_params
    context = _context(request, user)
    period = Period.asked_for(query, context.today, page.unit) if page.unit else Period()
    chosen = {name: query.getlist(name) for name in page.lists if query.get(name)}
    return View(database, context, period, chosen)


def _context(request: Request, user: Actor) -> SliceContext:
    """The layout's script stores the browser's zone, so that a page's today is the concierge's."""
    try:
        return context_now(user, request.cookies.get("shop_zone"))
    except Invalid:
        return context_now(user, None)


def _frame(view: View, path: str, query: QueryParams) -> dict[str, str]:
    user = view.context.actor
    page = PAGES[path]
    shown = {"store": user.scope} | view.chosen if page.lists else {}
    subtitle = [", ".join(names) for names in shown.values()]
    days = {name: str(day) for name, day in zip(("from", "to"), view.period, strict=True) if day}
    return {
        "shop": SHOP,
        "title": page.title,
        "subtitle": escape(" · ".join([str(view.period), *subtitle] if page.unit else subtitle)),
        "controls": _controls(view, page, query),
        "filters": escape(json.dumps(days | view.chosen)),
        "zone": escape(view.context.time_zone),
        "pages": "".join(
            _link(href, each.title, is_current=href == path)
            for href, each in PAGES.items()
            if _may_open(user, each.role)
        ),
        "desk_pages": "".join(
            _link(href, title) for href, title, role in _DESK_PAGES if _may_open(user, role)
        ),
        "users": "".join(
            f'<button formaction="/users/{each.id}?page={path}" '
            f'aria-pressed="{str(each == user).lower()}">{each.name}</button>'
            for each in USERS.values()
        ),
    }


def _controls(view: View, page: Page, query: QueryParams) -> str:
    def link(label: str, *, without: tuple[str, ...], is_current: bool, **added: str) -> str:
        kept = [(name, value) for name, value in query.multi_items() if name not in without]
        return _link(f"?{urlencode([*kept, *added.items()])}", label, is_current=is_current)

    groups = {}
    stores = view.context.actor.scope
    if page.lists and len(stores) > 1:
        chosen = view.chosen.get("store")
        groups["Store"] = [
            link("All stores", without=("store",), is_current=not chosen),
            *(link(s, without=("store",), is_current=chosen == [s], store=s) for s in stores),
        ]
    if page.unit == "day":
        groups["Period"] = []
        for days in PERIODS:
            period = Period.asked_for(QueryParams(days=days), view.context.today, "day")
            is_current = period == view.period
            groups["Period"].append(
                link(
                    f"{days} days", without=("days", "from", "to"), is_current=is_current, days=days
                )
            )
    return "".join(
        f'<nav class="choices" aria-label="{name}">{"".join(links)}</nav>'
        for name, links in groups.items()
    )


def _link(href: str, label: str, *, is_current: bool = False) -> str:
    marker = ' aria-current="true"' if is_current else ""
    return f'<a href="{escape(href)}"{marker}>{escape(label)}</a>'
