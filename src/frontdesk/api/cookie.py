"""The pages' own cookie: a page session's id, and the token that it was opened with."""

import hashlib
import time
from typing import NamedTuple
from urllib.parse import quote

import jwt
from starlette.requests import HTTPConnection
from starlette.responses import Response

from frontdesk.api.hmac_keys import hmac_key
from frontdesk.api.tokens import BadToken
from frontdesk.core.wire import new_id

_SECONDS = 30 * 24 * 3600
# A browser drops a larger cookie without a word, and keeps the one that it had.
_MOST_BYTES = 4096


class Held(NamedTuple):
    session: str
    token: str


class Cookie:
    def __init__(self, installation: str, owner_token: str) -> None:
        # Browsers share cookies between ports, so each installation needs a name of its own.
        self._name = f"frontdesk_{_digest(f'name {installation}').hex()[:10]}"
        self._owner_token = owner_token

    def read(self, connection: HTTPConnection) -> Held | None:
        session, _, token = connection.cookies.get(self._name, "").partition("~")
        return Held(session, token) if session.isalnum() and token else None

    def for_user(self, token: str) -> Held:
        held = Held(new_id(), token)
        if len(f"{self._name}={held.session}~{token}") > _MOST_BYTES:
            raise BadToken("The token is too large for a cookie.", "too-large")
        return held

    def for_owner(self) -> Held:
        """It does not hold the owner token, and ends when that changes."""
        session = new_id()
        claims = {"exp": round(time.time()) + _SECONDS}
        return Held(session, jwt.encode(claims, self._owner_key(session), "HS256"))

    def owner_until(self, held: Held) -> float | None:
        """When it expires, if it is a good cookie of the owner's."""
        try:
            return float(jwt.decode(held.token, self._owner_key(held.session), ["HS256"])["exp"])
        except jwt.PyJWTError:
            return None

    def write(self, response: Response, connection: HTTPConnection, held: Held | None) -> None:
        """With None, the browser drops it."""
        schemes = connection.scope.get("scheme"), connection.headers.get("x-forwarded-proto")
        response.set_cookie(
            self._name,
            "~".join(held) if held else "",
            max_age=_SECONDS if held else 0,
            path=quote(connection.scope.get("root_path", "")) or "/",
            secure="https" in schemes,
            httponly=True,
            samesite="lax",
        )

    def _owner_key(self, session: str) -> jwt.PyJWK:
        return hmac_key(_digest(f"cookie {session} {self._owner_token}"))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
