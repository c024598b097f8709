"""The user whom a token's claims describe, in the shapes that issuers send."""

from collections.abc import Mapping
from typing import Any

from frontdesk.core.actor import Actor
from frontdesk.core.settings import Settings

# OAuth writes these as one text. Anywhere else a space may be a part of a role's name.
_SPACE_SEPARATED = ("scope", "scp")


class BadClaim(ValueError):
    """Its text names the claim, and never repeats a value."""


def actor_of(claims: Mapping[str, Any], settings: Settings) -> Actor:
    roles = [role for path in roles_claims(settings) for role in _roles(claims, path)]
    try:
        return Actor(
            id=_as_id(claims["sub"]),
            name=_text(claims, "name") or _text(claims, "preferred_username"),
            email=_text(claims, "email"),
            roles=roles,
            team=_team(claims, settings),
            scope=find(claims, settings.jwt_scope_claim),
        )
    except BadClaim:
        raise
    except ValueError:
        team = settings.jwt_team_claim
        raise BadClaim(f"The claims sub and {team} must each hold one id.") from None


def claims_of(actor: Actor, settings: Settings) -> dict[str, Any]:
    """The claims that `actor_of` reads back as `actor`."""
    claims = {
        roles_claims(settings)[0]: sorted(actor.roles),
        settings.jwt_team_claim: actor.team,
        settings.jwt_scope_claim: actor.scope,
        "sub": actor.id,
        "name": actor.name,
        "email": actor.email,
    }
    return {name: value for name, value in claims.items() if value is not None}


def roles_claims(settings: Settings) -> list[str]:
    return [path.strip() for path in settings.jwt_roles_claim.split(",")]


def find(claims: Any, path: str) -> Any:
    """The value at a name or a dotted path, or None. A name may hold dots, as a URL does."""
    if not isinstance(claims, Mapping):
        return None
    if path in claims:
        return claims[path]
    for name, inner in claims.items():
        if path.startswith(f"{name}."):
            found = find(inner, path.removeprefix(f"{name}."))
            if found is not None:
                return found
    return None


def _roles(claims: Mapping[str, Any], path: str) -> list[str]:
    value = find(claims, path)
    if value is None:
        return []
    if isinstance(value, str):
        return value.split() if path in _SPACE_SEPARATED else [value]
    if isinstance(value, Mapping):
        return [role for role, held in value.items() if held is True]
    if isinstance(value, list) and all(isinstance(role, str) for role in value):
        return value
    raise BadClaim(f"The claim {path} must hold a role's name or a list of them.")


def _team(claims: Mapping[str, Any], settings: Settings) -> Any:
    value = find(claims, settings.jwt_team_claim)
    if value is None:
        if "jwt_team_claim" in settings.model_fields_set:
            raise BadClaim(f"The token lacks the claim {settings.jwt_team_claim}, for the team.")
        return "default"
    if isinstance(value, list) and len(value) == 1:
        return _as_id(value[0])
    return _as_id(value)


def _as_id(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _text(claims: Mapping[str, Any], name: str) -> str | None:
    value = _as_id(claims.get(name))
    return value if isinstance(value, str) else None
