"""A `Desk` that knows a Django project's sessions, groups and connections."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.conf import settings as project
from django.contrib import auth
from django.core.handlers.wsgi import WSGIRequest
from django.db import connections
from starlette.requests import HTTPConnection

from frontdesk.core.actor import Actor
from frontdesk.desk import Desk
from frontdesk.hosts import wsgi

ActorOf = Callable[[WSGIRequest], Actor | None]


def django_actor(request: WSGIRequest) -> Actor | None:
    """Whoever is logged in. The names of their groups are their roles."""
    user = request.user
    if not user.is_authenticated:
        return None
    # A project's own user model need have no more than a key and a user name.
    full_name = user.get_full_name() if hasattr(user, "get_full_name") else None
    groups = user.groups.values_list("name", flat=True) if hasattr(user, "groups") else ()
    return Actor(
        id=str(user.pk),
        name=str(full_name or user.get_username()),
        email=getattr(user, user.get_email_field_name(), None) or None,
        roles=set(groups),
    )


class DjangoDesk(Desk):
    """`actor` gets a Django request with its `session` and `user`. Other middleware has not run."""

    def __init__(self, actor: ActorOf = django_actor, **settings: Any) -> None:
        super().__init__(partial(_authenticate, actor), **settings)
        self.settings = wsgi.with_host_names(self.settings, project.ALLOWED_HOSTS)
        self.slices.around = _closing_connections
        self.slices.around_async = _closing_async_connections


def _authenticate(actor: ActorOf, connection: HTTPConnection) -> Actor | None:
    request = WSGIRequest(wsgi.environ(connection))
    with _closing_connections():
        session_key = request.COOKIES.get(project.SESSION_COOKIE_NAME)
        request.session = import_module(project.SESSION_ENGINE).SessionStore(session_key)
        # After SECRET_KEY is rotated Django gives a session a new key, and no cookie of ours would
        # bring that to the browser. The host's own next request does it.
        request.session.cycle_key = lambda: None
        request.user = auth.get_user(request)
        return actor(request)


@contextmanager
def _closing_connections() -> Iterator[None]:
    """Django opens connections for each thread, and closes them only after its own requests."""
    try:
        yield
    finally:
        connections.close_all()


@asynccontextmanager
async def _closing_async_connections() -> AsyncIterator[None]:
    # Without a context of its own, the async ORM of every read would share one thread.
    async with ThreadSensitiveContext():
        try:
            yield
        finally:
            await sync_to_async(connections.close_all)()
