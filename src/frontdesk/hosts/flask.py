"""A `Desk` that knows a Flask application's sessions and contexts."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from flask import Flask
from starlette.requests import HTTPConnection
from werkzeug.exceptions import HTTPException

from frontdesk.core.actor import Actor
from frontdesk.desk import Desk
from frontdesk.hosts import wsgi

CurrentActor = Callable[[], Actor | None]


class FlaskDesk(Desk):
    """`actor` runs as a view would, with `session`, `g` and `current_user`.

    Each read of a slice has an application context, whose end returns its database connection.
    """

    def __init__(self, app: Flask, actor: CurrentActor, **settings: Any) -> None:
        super().__init__(partial(_authenticate, app, actor), **settings)
        self.settings = wsgi.with_host_names(self.settings, app.config.get("TRUSTED_HOSTS") or ())
        self.slices.around = app.app_context
        self.slices.around_async = partial(_in_app_context, app)


def _authenticate(app: Flask, actor: CurrentActor, connection: HTTPConnection) -> Actor | None:
    with app.request_context(wsgi.environ(connection)):
        try:
            # Many applications load `g.user` in `before_request`, and turn strangers away there.
            turned_away = app.preprocess_request() is not None
            return None if turned_away else actor()
        except HTTPException:
            return None


@asynccontextmanager
async def _in_app_context(app: Flask) -> AsyncIterator[None]:
    with app.app_context():
        yield
