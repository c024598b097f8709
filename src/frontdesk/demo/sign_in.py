"""The demo's login: whoever has the printed link may be any of the shop's users."""

import secrets

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from frontdesk.core.actor import ADMIN, AUDITOR, OPERATOR, Actor
from frontdesk.demo.records import STORES
from frontdesk.demo.slices import PAYROLL_ROLE

USERS = {
    user.id: user
    for user in (
        Actor(
            "manager", "Manager", roles={PAYROLL_ROLE, ADMIN, AUDITOR, OPERATOR}, scope=list(STORES)
        ),
        Actor("buyer", "Buyer", scope=list(STORES)),
        Actor("clerk", "Clerk", scope=["Riverside"]),
    )
}


class SignIn:
    def __init__(self, token: str) -> None:
        self.token = token
        # Cookies ignore the port, so two demos on one machine need a name each.
        self._cookie = f"shop_{secrets.token_hex(4)}"

    def accepts(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.token.encode())

    async def authenticate(self, request: HTTPConnection) -> Actor | None:
        if self.accepts(request.headers.get("authorization", "").removeprefix("Bearer ")):
            return USERS["manager"]
        user_id, _, token = request.cookies.get(self._cookie, "").partition(":")
        return USERS.get(user_id) if self.accepts(token) else None

    def enter(self, user: Actor, path: str) -> Response:
        response = RedirectResponse(path, status_code=303)
        response.set_cookie(self._cookie, f"{user.id}:{self.token}", httponly=True, samesite="lax")
        return response
