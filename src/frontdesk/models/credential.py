"""OpenClaw's stored ChatGPT sign-in. It is read, and never refreshed or written.

A refresh token works once, so a second refresher could sign out every agent on the machine.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jwt

from frontdesk.config.openclaw import LocalOpenClaw, dig, openclaw_path
from frontdesk.core.errors import ModelError
from frontdesk.core.wire import now_ms

PROVIDERS = ("openai", "openai-codex")
SIGN_IN_FIX = "Run `openclaw models auth login --provider openai` on the server."
_FENCE = "openclaw-oauth-refresh-fence:"
_SHARED = (
    "SELECT value_json FROM config_machine_state WHERE state_key = 'authProfiles.store'",
    "SELECT value_json FROM config_machine_state WHERE state_key = 'authProfiles.state'",
)
_AGENT = (
    "SELECT store_json FROM auth_profile_store WHERE store_key = 'primary'",
    "SELECT state_json FROM auth_profile_state WHERE state_key = 'primary'",
)


@dataclass(frozen=True, slots=True)
class Credential:
    access_token: str = field(repr=False)
    account_id: str = field(repr=False)


def default_agent(openclaw: LocalOpenClaw) -> str:
    entries = openclaw.get("agents", "entries")
    ids = entries if isinstance(entries, dict) else ()
    return next((id for id in ids if dig(entries, id, "default") is True), "main")


def read_credential(openclaw: LocalOpenClaw) -> Credential:
    """The sign-in that OpenClaw's default agent would use now. It blocks on the disk."""
    state_dir = openclaw.state_dir
    agent_id = default_agent(openclaw)
    agent_dir = state_dir / "agents" / agent_id / "agent"
    own_dir = openclaw.get("agents", "entries", agent_id, "agentDir")
    if isinstance(own_dir, str):
        agent_dir = openclaw_path(own_dir)
    documents = [
        *_documents(state_dir / "state" / "openclaw.sqlite", _SHARED),
        *_documents(agent_dir / "openclaw-agent.sqlite", _AGENT),
    ]
    profiles: dict[str, Any] = {}
    order = _order(openclaw.get("auth"))
    for document in documents:
        stored = dig(document, "profiles")
        if isinstance(stored, dict):
            profiles |= stored
        order = _order(document) or order
    sign_ins = [profiles[name] for name in order or profiles if _is_sign_in(profiles.get(name))]
    for profile in sign_ins:
        credential = _usable(profile)
        if credential:
            return credential
    raise _why_none(sign_ins)


def _documents(path: Path, queries: tuple[str, ...]) -> Iterator[Any]:
    try:
        if not path.exists():
            return
        # Not `immutable=1`, which misses what is still in the write-ahead log.
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as store:
            for query in queries:
                try:
                    yield from (json.loads(text) for (text,) in store.execute(query))
                except sqlite3.OperationalError as error:
                    if "no such table" not in str(error):
                        raise
    except OSError, sqlite3.Error, ValueError, TypeError:
        raise ModelError(
            f"OpenClaw's {path.name} cannot be read. Run Frontdesk as the user that runs "
            "OpenClaw, and check the file with `openclaw doctor`.",
            "MODEL_UNCONFIGURED",
        ) from None


def _order(document: Any) -> list[str]:
    lists = (dig(document, "order", provider) for provider in PROVIDERS)
    return [str(name) for names in lists if isinstance(names, list) for name in names]


def _is_sign_in(profile: Any) -> bool:
    return (
        dig(profile, "type") == "oauth"
        and dig(profile, "provider") in PROVIDERS
        and isinstance(dig(profile, "access"), str)
        and dig(profile, "setup", "replacement") is not True
    )


def _usable(profile: dict[str, Any]) -> Credential | None:
    access = profile["access"]
    expires = profile.get("expires")
    if access.startswith(_FENCE) or not isinstance(expires, int | float) or expires <= now_ms():
        return None
    account_id = profile.get("accountId") or _claimed_account(access)
    if isinstance(account_id, str) and access and (access + account_id).isprintable():
        return Credential(access, account_id)
    return None


def _claimed_account(access: str) -> Any:
    try:
        claims = jwt.decode(access, options={"verify_signature": False})
    except jwt.InvalidTokenError:
        return None
    return dig(claims, "https://api.openai.com/auth", "chatgpt_account_id")


def _why_none(sign_ins: list[dict[str, Any]]) -> ModelError:
    if not sign_ins:
        return ModelError(
            f"No model is set up: OpenClaw has no ChatGPT sign-in. {SIGN_IN_FIX} "
            "Or set FRONTDESK_MODEL_URL, or FRONTDESK_MODEL=openclaw/<agent>.",
            "MODEL_UNCONFIGURED",
        )
    fences = [profile["access"] for profile in sign_ins if profile["access"].startswith(_FENCE)]
    if any(":failed:" not in fence for fence in fences):
        problem = "OpenClaw is renewing its ChatGPT sign-in. Try again in a moment."
    elif fences:
        problem = f"OpenClaw could not renew its ChatGPT sign-in. {SIGN_IN_FIX}"
    else:
        problem = (
            "OpenClaw's ChatGPT sign-in has expired. Send any message to an OpenClaw agent that "
            f"uses it, which renews it, or sign in again. {SIGN_IN_FIX}"
        )
    return ModelError(problem, "MODEL_UNAUTHORIZED")
