"""Signed tokens: by shared secret, or by the keys at an issuer's JWKS URL."""

import logging
import time
from typing import Any, Literal, NamedTuple

import jwt
from cachetools import TTLCache

from frontdesk.api.claims import BadClaim, actor_of
from frontdesk.api.hmac_keys import hmac_key
from frontdesk.api.issuer_keys import IssuerKeys
from frontdesk.core.actor import Actor
from frontdesk.core.errors import Unauthenticated
from frontdesk.core.settings import Settings
from frontdesk.models.session import Http

Reason = Literal["expired", "invalid", "too-large"]
_PUBLIC_KEY_ALGORITHMS = [
    *("RS256", "RS384", "RS512"),
    *("PS256", "PS384", "PS512"),
    *("ES256", "ES384", "ES512"),
    "EdDSA",
]
_VERIFIED_TOKENS = 4_096
_VERIFIED_SECONDS = 10
_log = logging.getLogger("frontdesk.signin")


class Signed(NamedTuple):
    actor: Actor
    expires_at: float


class BadToken(Unauthenticated):
    def __init__(self, message: str = "The token is not valid.", reason: Reason = "invalid"):
        super().__init__(message)
        self.reason = reason


class Tokens:
    def __init__(self, settings: Settings, http: Http) -> None:
        self._settings = settings
        self._issuer = IssuerKeys(settings.jwks_url, http) if settings.jwks_url else None
        # Checking a signature costs more than most requests.
        self._verified: TTLCache[str, Signed] = TTLCache(_VERIFIED_TOKENS, _VERIFIED_SECONDS)

    async def verify(self, token: str) -> Signed:
        """Raises `BadToken`, which says more than "not valid" only if the signature is good."""
        signed = self._verified.get(token)
        if signed is None:
            try:
                signed = await self._verify(token)
            except BadClaim as error:
                raise BadToken(str(error)) from None
            except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
                _log.debug("a token was refused: %s", type(error).__name__)
                raise BadToken from None
            self._verified[token] = signed
        if not time.time() < signed.expires_at:
            raise BadToken("The token has expired.", "expired")
        return signed

    def close(self) -> None:
        if self._issuer:
            self._issuer.close()

    async def _verify(self, token: str) -> Signed:
        settings = self._settings
        # Reading the header takes a third of the time, and only chooses between two kinds of key.
        header = jwt.get_unverified_header(token) if self._issuer else {"alg": "HS256"}
        if header.get("alg") == "HS256" and settings.jwt_secret:
            claims = self._decode(token, hmac_key(settings.jwt_secret.encode()), ["HS256"])
            expires_at = float(claims["exp"])
        elif header.get("alg") in _PUBLIC_KEY_ALGORITHMS and self._issuer:
            key = await self._issuer.key(header.get("kid"))
            if key is None:
                raise BadToken
            claims = self._decode(token, key, _PUBLIC_KEY_ALGORITHMS)
            expires_at = float(claims["exp"]) + settings.jwt_leeway_seconds
        else:
            raise BadToken
        _check_audience(claims, settings.jwt_audience)
        return Signed(actor_of(claims, settings), expires_at)

    def _decode(self, token: str, key: jwt.PyJWK, algorithms: list[str]) -> dict[str, Any]:
        return jwt.decode(
            token,
            key,
            algorithms,
            options={
                "require": ["exp", "sub"],
                "verify_exp": False,
                "verify_aud": False,
                "verify_iat": False,
                "verify_sub": False,
            },
            issuer=self._settings.jwt_issuer,
            leeway=self._settings.jwt_leeway_seconds,
        )


def _check_audience(claims: dict[str, Any], audience: str | None) -> None:
    """Some issuers send no `aud`, and name only the client that the token was given to."""
    meant_for = claims.get("aud")
    if audience is None:
        if meant_for:
            raise BadClaim("The token has the claim aud, so the setting jwt_audience must be set.")
        return
    if not meant_for:
        meant_for = [claims.get("azp"), claims.get("client_id")]
    if audience not in (meant_for if isinstance(meant_for, list) else [meant_for]):
        raise BadClaim("The token is not meant for the setting jwt_audience.")
