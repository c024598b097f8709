"""Django's own login and groups, two slices over its ORM, and Frontdesk at /desk."""

from contextlib import closing
from datetime import date

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.db import connection
from django.db.models import Sum
from django.http import HttpRequest
from starlette.applications import Starlette
from starlette.routing import Mount

from frontdesk import Actor, Desk, SliceContext, Table

django_app = get_asgi_application()  # Models can be imported only after this.

from django.contrib.auth import get_user  # noqa: E402
from django.contrib.sessions.backends.db import SessionStore  # noqa: E402

from django_shop.models import Order  # noqa: E402


@sync_to_async
def authenticate(request) -> Actor | None:
    visit = HttpRequest()
    visit.session = SessionStore(request.cookies.get(settings.SESSION_COOKIE_NAME))
    with closing(connection):  # Django closes connections only after its own requests.
        if not (user := get_user(visit)).is_authenticated:
            return None
        groups = set(user.groups.values_list("name", flat=True))
    return Actor(str(user.pk), name=user.get_username(), roles=groups)


desk = Desk(authenticate=authenticate)


@desk.slice(href="/admin/django_shop/order/")
def my_orders(ctx: SliceContext, since: date) -> Table:
    """The orders that this user has sold since a day."""
    with closing(connection):
        orders = Order.objects.filter(seller_id=ctx.actor.id, day__gte=since)
        return Table(orders.order_by("day").values("day", "total"))


@desk.slice(role="finance")
def revenue(ctx: SliceContext, since: date) -> Table:
    """The whole shop's revenue for each day since a day."""
    with closing(connection):
        days = Order.objects.filter(day__gte=since).values("day").order_by("day")
        return Table(days.annotate(revenue=Sum("total")), chart="line")


routes = [Mount("/desk", desk), Mount("/", django_app)]
application = Starlette(routes=routes, lifespan=desk.lifespan)
