"""What a Flask application's own code sees of a request and of a read."""

from flask import Flask, abort, current_app, g, redirect, request

from frontdesk import Actor, testing
from frontdesk.hosts.flask import FlaskDesk
from tests.site import Caller


def shop():
    app = Flask("shop")
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", ".shop.example"]

    @app.before_request
    def load_user():
        g.user = request.headers.get("X-User")
        if g.user == "banned":
            abort(403)
        return redirect("/new-password") if g.user == "expired" else None

    return app, FlaskDesk(app, lambda: g.user and Actor(g.user))


def test_before_request_loads_the_user_and_can_turn_them_away():
    _, desk = shop()
    with testing.serve(desk) as url, Caller(url, None) as browser:

        def who(**headers):
            response = browser.get("/api/me", headers=headers)
            return response.json().get("id", response.status_code)

        assert who(**{"X-User": "ann", "Host": "www.shop.example"}) == "ann"
        assert who(**{"X-User": "ann", "Host": "other.example"}) == 403
        assert who(**{"X-User": "banned"}) == who(**{"X-User": "expired"}) == 401
        assert who(X_User="ann") == who() == 401


def test_each_read_has_an_application_context_that_ends():
    app, desk = shop()
    ended = []
    app.teardown_appcontext(ended.append)

    @desk.slice()
    def blocking() -> str:
        return current_app.name

    @desk.slice()
    async def awaited() -> str:
        return current_app.name

    tester = testing.SliceTester(desk, Actor("ann"))
    assert [tester.read("blocking"), tester.read("awaited")] == ["shop", "shop"]
    assert len(ended) >= 2
