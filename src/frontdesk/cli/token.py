"""`frontdesk token`."""

import time

import jwt

from frontdesk.api.claims import claims_of
from frontdesk.api.hmac_keys import hmac_key
from frontdesk.core.actor import Actor
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Settings


def signed_token(settings: Settings, actor: Actor, hours: float) -> str:
    if not settings.jwt_secret:
        raise SettingsError(
            "Set FRONTDESK_JWT_SECRET to the secret that the server has. "
            "To make one: openssl rand -hex 32"
        )
    claims = claims_of(actor, settings) | {"exp": round(time.time() + hours * 3600)}
    if settings.jwt_issuer:
        claims["iss"] = settings.jwt_issuer
    if settings.jwt_audience:
        claims["aud"] = settings.jwt_audience
    return jwt.encode(claims, hmac_key(settings.jwt_secret.encode()), algorithm="HS256")
