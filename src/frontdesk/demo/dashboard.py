"""The host application: the shop's own pages and login, with a `Desk` mounted at /desk."""

import json
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template
from typing import Any
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from frontdesk.core.actor import ADMIN, OPERATOR, Actor
from frontdesk.demo.pages import PAGES, View
from frontdesk.demo.records import SHOP
from frontdesk.demo.sign_in import USERS, SignIn
from frontdesk.demo.widgets import card, paragraphs
from frontdesk.desk import Desk
from frontdesk.slices.contract import SliceContext

_PERIODS = {"7": 7, "30": 30, "90": 90}
_DESK_PAGES = [
    ("/desk/", "Chat", None),
    ("/desk/openclaw", "Operator chat", OPERATOR),
    ("/desk/settings", "Settings", ADMIN),
]


def dashboard(desk: Desk, sign_in: SignIn) -> Starlette:
    layout = Template(files(__package__).joinpath("layout.html").read_text("utf-8"))
    style = files(__package__).joinpath("shop.css").read_bytes()

    async def page(request: Request) -> Response:
        path = request.scope["path"]
        if sign_in.accepts(request.query_params.get("token", "")):
            return sign_in.enter(USERS["manager"], path)
        if not (user := await sign_in.authenticate(request)):
            return PlainTextResponse("Open the link that `frontdesk demo` printed.", 401)
        filters = _filters(request, user, PAGES[path].filters)
        view = View(desk.slices.allowed(user), SliceContext(user, path, filters))
        permitted = PAGES[path].needs in view.allowed
        if permitted:
            content = await run_in_threadpool(PAGES[path].render, view)
        else:
            content = card("No access", paragraphs("Your role cannot see this page."), wide=True)
        html = layout.substitute(_frame(view, path), content=content)
        return HTMLResponse(html, 200 if permitted else 403, {"Cache-Control": "no-store"})

    async def switch_user(request: Request) -> Response:
        user = USERS.get(request.path_params["user"])
        foreign = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
        if not user or foreign or not await sign_in.authenticate(request):
            return PlainTextResponse("Open the link that `frontdesk demo` printed.", 401)
        path = request.query_params.get("page", "/")
        stays = path in PAGES and PAGES[path].needs in desk.slices.allowed(user)
        return sign_in.enter(user, path if stays else "/")

    routes = [
        *(Route(path, page) for path in PAGES),
        Route("/users/{user}", switch_user, methods=["POST"]),
        Route("/shop.css", lambda _: Response(style, media_type="text/css")),
        Mount("/desk", desk),
    ]
    return Starlette(routes=routes, lifespan=desk.lifespan)


def _filters(request: Request, user: Actor, names: Iterable[str]) -> dict[str, Any]:
    store = request.query_params.get("store")
    chosen = {
        "days": _PERIODS.get(request.query_params.get("days", ""), 30),
        "store": store if store in user.scope else None,
    }
    return {name: chosen[name] for name in names if chosen[name]}


def _frame(view: View, path: str) -> dict[str, str]:
    user, filters = view.context.actor, dict(view.context.filters)

    def choices(name: str, labels: dict[Any, str]) -> str:
        links = ""
        for value, label in labels.items():
            query = {key: each for key, each in (filters | {name: value}).items() if each}
            links += _link(f"{path}?{urlencode(query)}", label, filters.get(name) == value)
        return f'<nav class="choices" aria-label="{name.capitalize()}">{links}</nav>'

    controls = ""
    if "store" in PAGES[path].filters and len(user.scope) > 1:
        controls += choices("store", {None: "All stores"} | {name: name for name in user.scope})
    if "days" in filters:
        controls += choices("days", {days: f"{days} days" for days in _PERIODS.values()})
    return {
        "shop": SHOP,
        "title": PAGES[path].title,
        "stores": escape(", ".join([filters["store"]] if "store" in filters else user.scope)),
        "controls": controls,
        "filters": escape(json.dumps(filters)),
        "pages": "".join(
            _link(href, page.title, href == path)
            for href, page in PAGES.items()
            if page.needs in view.allowed
        ),
        "desk_pages": "".join(
            _link(href, title)
            for href, title, role in _DESK_PAGES
            if not role or role in user.roles
        ),
        "users": "".join(
            f'<button formaction="/users/{each.id}?page={path}" '
            f'aria-pressed="{str(each == user).lower()}">{each.name}</button>'
            for each in USERS.values()
        ),
    }


def _link(href: str, label: str, current: bool = False) -> str:
    marker = ' aria-current="true"' * current
    return f'<a href="{escape(href)}"{marker}>{escape(label)}</a>'
