"""A `Desk` inside a host whose own code gets in the way."""

import threading
from concurrent.futures import ThreadPoolExecutor

from fastapi import FastAPI, Response

from frontdesk import Actor, Desk, testing
from tests.site import Caller


def test_a_hanging_check_gets_a_deadline_and_leaves_the_hosts_threads_free():
    database_is_back = threading.Event()

    def authenticate(request):
        database_is_back.wait()
        return Actor("ann")

    desk = Desk(authenticate, limits={"authenticate_seconds": 0.5})
    app = FastAPI(lifespan=desk.lifespan)
    app.mount("/desk", desk)
    app.get("/sync")(lambda: "Served from the host's pool of 40 threads.")
    with testing.serve(app) as url, Caller(url, None) as user, ThreadPoolExecutor(50) as pool:
        try:
            refusals = list(pool.map(user.get, ["/desk/api/me"] * 50))
            assert {each.json()["code"] for each in refusals} == {"SIGN_IN_UNAVAILABLE"}
            assert user.get("/sync").is_success
        finally:
            database_is_back.set()
        testing.wait_until(lambda: user.get("/desk/api/me").is_success)


def test_a_page_can_learn_the_hosts_csrf_token_and_send_with_it(model):
    csrf = {"cookie": "csrftoken", "header": "X-CSRFToken"}
    desk = Desk(lambda request: Actor("ann"), csrf=csrf, model_url=model.url)
    app = FastAPI(lifespan=desk.lifespan)
    app.mount("/desk", desk)

    @app.middleware("http")
    async def double_submit(request, call_next):
        proven = request.headers.get("x-csrftoken") == request.cookies["csrftoken"]
        return (
            await call_next(request) if proven or request.method == "GET" else Response(None, 403)
        )

    with testing.serve(app) as url, Caller(f"{url}/desk", None) as page:
        page.cookies["csrftoken"] = "a-token"
        question = {"message": "Hello"}
        assert page.post("/api/concierge/chat", json=question).status_code == 403
        named = page.ok("GET", "/api/me")["csrf"]
        page.headers[named["header"]] = page.cookies[named["cookie"]]
        assert '"type":"done"' in page.post("/api/concierge/chat", json=question).text
