"""Signed tokens: by shared secret, by a JWKS URL, and the owner's cookie."""

import asyncio
import hashlib
import logging
import time
from typing import Any, NamedTuple

import aiohttp
import jwt

from frontdesk.core.actor import OWNER, Actor
from frontdesk.core.settings import Settings

_PUBLIC_KEY_ALGORITHMS = [
    "RS256",
    "RS384",
    "RS512",
    "PS256",
    "PS384",
    "PS512",
    "ES256",
    "ES384",
    "ES512",
    "EdDSA",
]
_KEYS_SECONDS = 300
_REFETCH_SECONDS = 10
_VERIFIED_TOKENS = 4_096
_OWNER_COOKIE_SECONDS = 30 * 24 * 3600
_OWNER_KEY_ID = "frontdesk-owner"
_log = logging.getLogger("frontdesk.signin")


class Signed(NamedTuple):
    actor: Actor
    expires_at: float


class Tokens:
    def __init__(self, settings: Settings, owner_token: str, http: aiohttp.ClientSession) -> None:
        self._settings, self._http = settings, http
        # Derived, so that the cookie does not hold the owner token and ends with it.
        self._owner_key = hashlib.sha256(f"cookie {owner_token}".encode()).digest()
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = float("-inf")
        self._fetching = asyncio.Lock()
        self._verified: dict[str, tuple[Signed, float]] = {}

    def owner_cookie(self) -> str:
        claims = {"sub": OWNER.id, "exp": round(time.time()) + _OWNER_COOKIE_SECONDS}
        return jwt.encode(claims, self._owner_key, "HS256", headers={"kid": _OWNER_KEY_ID})

    async def verify(self, token: str) -> Signed | None:
        """Checking a signature costs more than most requests, so a good one is kept for a while."""
        now = time.time()
        signed, until = self._verified.get(token, (None, now))
        if until <= now and (signed := await self._verify(token)):
            if len(self._verified) >= _VERIFIED_TOKENS:
                self._verified.clear()
            self._verified[token] = signed, min(signed.expires_at, now + _REFETCH_SECONDS)
        return signed

    async def _verify(self, token: str) -> Signed | None:
        settings = self._settings
        try:
            header = jwt.get_unverified_header(token)
            if header.get("kid") == _OWNER_KEY_ID:
                return Signed(OWNER, jwt.decode(token, self._owner_key, ["HS256"])["exp"])
            key: str | jwt.PyJWK | None = settings.jwt_secret
            algorithms = ["HS256"]
            if header.get("alg") != "HS256":
                key, algorithms = await self._public_key(header.get("kid")), _PUBLIC_KEY_ALGORITHMS
            if not key:
                return None
            claims = jwt.decode(
                token,
                key,
                algorithms,
                # `iat` is left alone: an issuer's clock may run a little ahead of ours.
                options={"require": ["exp", "sub"], "verify_iat": False, "verify_sub": False},
                issuer=settings.jwt_issuer,
                audience=settings.jwt_audience,
            )
            return Signed(_actor(claims), float(claims["exp"]))
        except (jwt.PyJWTError, ValueError, TypeError) as error:
            _log.debug("a token was refused: %s", type(error).__name__)
            return None

    async def _public_key(self, key_id: str | None) -> jwt.PyJWK | None:
        if not self._settings.jwks_url:
            return None
        async with self._fetching:
            known = any(key.key_id == key_id for key in self._keys)
            if time.monotonic() - self._fetched_at > (_KEYS_SECONDS if known else _REFETCH_SECONDS):
                await self._fetch_keys(self._settings.jwks_url)
        return next((key for key in self._keys if key_id in (key.key_id, None)), None)

    async def _fetch_keys(self, url: str) -> None:
        """If that fails, the keys that we have stay in use."""
        try:
            timeout = aiohttp.ClientTimeout(total=5)
            async with self._http.get(url, timeout=timeout, raise_for_status=True) as response:
                keys = jwt.PyJWKSet.from_dict(await response.json(content_type=None)).keys
            self._keys = [key for key in keys if key.key_type != "oct"]
        except (
            aiohttp.ClientError,
            TimeoutError,
            jwt.PyJWTError,
            ValueError,
            AttributeError,
        ) as error:
            _log.warning("jwks_url could not be read: %s", type(error).__name__)
        self._fetched_at = time.monotonic()


def _actor(claims: dict[str, Any]) -> Actor:
    def text(name: str) -> Any:
        return str(value) if type(value := claims.get(name)) is int else value

    roles = claims.get("roles") or []
    name, email = (each if isinstance(each, str) else None for each in map(text, ("name", "email")))
    return Actor(
        id=text("sub"),
        name=name,
        email=email,
        roles=[roles] if isinstance(roles, str) else roles,
        team="default" if text("team") is None else text("team"),
    )
