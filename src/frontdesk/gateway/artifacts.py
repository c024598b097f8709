"""The pictures and files that an agent has sent."""

import asyncio

from frontdesk.core.attachments import File, from_base64
from frontdesk.core.errors import NotFound
from frontdesk.core.events import Attachment
from frontdesk.gateway.errors import Refused, reads_answers
from frontdesk.gateway.http import GatewayHttp
from frontdesk.gateway.socket import GatewaySocket


@reads_answers
async def download(socket: GatewaySocket, http: GatewayHttp, key: str, artifact_id: str) -> File:
    """The gateway looks only among the replies of the session `key`."""
    try:
        answer = await socket.call(
            "artifacts.download", sessionKey=key, artifactId=artifact_id, messageRole="assistant"
        )
        if answer.get("data"):
            data = await asyncio.to_thread(from_base64, answer["data"])
        elif answer.get("url", "").startswith("/api/"):
            data = await http.download(answer["url"])
        else:
            raise NotFound("file")  # It lies elsewhere, and Frontdesk fetches no outside URL.
    except Refused as refusal:
        if refusal.code in ("OPENCLAW_NOT_FOUND", "OPENCLAW_REQUEST_FAILED"):
            raise NotFound("file") from None
        raise
    artifact = answer["artifact"]
    about = Attachment(
        kind="image" if artifact["type"] == "image" else "file",
        name=artifact["title"],
        media_type=artifact.get("mimeType") or "application/octet-stream",
        size=len(data),
    )
    return File(about, data)
