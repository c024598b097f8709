"""Django, with Frontdesk at /desk in the same process."""

from django.core.asgi import get_asgi_application
from starlette.applications import Starlette
from starlette.routing import Mount

django_app = get_asgi_application()  # Models can be imported only after this.

from django_shop.desk import desk  # noqa: E402

routes = [Mount("/desk", desk), Mount("/", django_app)]
application = Starlette(routes=routes, lifespan=desk.lifespan)
