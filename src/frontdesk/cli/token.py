"""`frontdesk token`."""

import time

import jwt

from frontdesk.core.actor import Actor
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Settings


def signed_token(settings: Settings, actor: Actor, hours: float) -> str:
    if not settings.jwt_secret:
        raise SettingsError(
            "Set FRONTDESK_JWT_SECRET to the secret that the server has. "
            "To make one: openssl rand -hex 32"
        )
    claims = {
        "sub": actor.id,
        "exp": round(time.time() + hours * 3600),
        "roles": sorted(actor.roles),
        "team": actor.team,
        "name": actor.name,
        "email": actor.email,
        "iss": settings.jwt_issuer,
        "aud": settings.jwt_audience,
    }
    given = {claim: value for claim, value in claims.items() if value is not None}
    return jwt.encode(given, settings.jwt_secret, algorithm="HS256")
