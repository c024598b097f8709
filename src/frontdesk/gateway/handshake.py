"""The `connect` request of protocol 4, and what its answer says. No I/O."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from frontdesk.core import limits
from frontdesk.core.attachments import FileLimits
from frontdesk.core.settings import GatewaySettings
from frontdesk.core.version import version
from frontdesk.gateway import errors
from frontdesk.gateway.device import Device

PROTOCOL = 4

ADMIN_SCOPE = "operator.admin"
QUESTIONS_SCOPE = "operator.questions"
NEEDED_SCOPES = ("operator.read", "operator.write", "operator.approvals")
ALL_SCOPES = (*NEEDED_SCOPES, QUESTIONS_SCOPE)
_CLIENT = {"id": "gateway-client", "mode": "backend", "platform": sys.platform}
_CAPABILITIES = ["session-scoped-events", "tool-events", "approvals", "exec-approvals"]


@dataclass(frozen=True, slots=True)
class Hello:
    version: str | None
    main_key: str
    frame_bytes: int
    file_limits: FileLimits
    scopes: frozenset[str]

    def grants(self, scope: str) -> bool:
        return scope in self.scopes or ADMIN_SCOPE in self.scopes


def auth_headers(settings: GatewaySettings) -> dict[str, str]:
    if not settings.auth_token:
        return {}
    return {settings.auth_header: f"{settings.auth_scheme} {settings.auth_token}".lstrip()}


def connect_params(
    device: Device | None, token: str | None, challenge: dict[str, Any], scopes: Sequence[str]
) -> dict[str, Any]:
    params: dict[str, Any] = {
        "minProtocol": PROTOCOL,
        "maxProtocol": PROTOCOL,
        "client": {**_CLIENT, "version": version(), "displayName": "Frontdesk"},
        "role": "operator",
        "scopes": scopes,
        "caps": _CAPABILITIES,
    }
    if device:
        params["device"] = _proof(device, token, challenge, scopes)
    if token:
        params["auth"] = {"token": token}  # A gateway in password mode takes its password here.
    return params


def _proof(
    device: Device, token: str | None, challenge: dict[str, Any], scopes: Sequence[str]
) -> dict[str, Any]:
    nonce = challenge["nonce"]
    signed_at = challenge["ts"]
    claims = [device.id, _CLIENT["id"], _CLIENT["mode"], "operator", ",".join(scopes), signed_at]
    signed = "|".join(map(str, ["v3", *claims, token or "", nonce, _CLIENT["platform"], ""]))
    return {
        "id": device.id,
        "publicKey": device.public_key,
        "signature": device.sign(signed),
        "signedAt": signed_at,
        "nonce": nonce,
    }


def read_hello(payload: dict[str, Any]) -> Hello:
    granted = (payload.get("auth") or {}).get("scopes") or []
    if ADMIN_SCOPE not in granted and "operator.write" not in granted:
        raise errors.no_scopes()
    policy = payload.get("policy") or {}
    frame_bytes = policy.get("maxPayload") or limits.FRAME_BYTES
    files = policy.get("attachments") or {}
    ours = FileLimits()
    # One frame holds the text and every file, in base64.
    room = (frame_bytes - min(limits.MIB, frame_bytes // 8)) * 3 // 4
    file_bytes = min(ours.file_bytes, room, files.get("maxBytes") or room)
    defaults = (payload.get("snapshot") or {}).get("sessionDefaults") or {}
    return Hello(
        version=(payload.get("server") or {}).get("version"),
        main_key=defaults.get("mainKey") or "main",
        frame_bytes=frame_bytes,
        scopes=frozenset(granted),
        file_limits=FileLimits(
            file_bytes=file_bytes,
            image_bytes=min(file_bytes, files.get("maxImageBytes") or room),
            total_bytes=min(ours.total_bytes, room),
        ),
    )
