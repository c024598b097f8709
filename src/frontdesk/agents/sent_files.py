"""The pictures and files that an agent sends. The gateway holds them, and we name them."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable

from frontdesk.agents import access, policy
from frontdesk.agents.place import Place
from frontdesk.core.access import may
from frontdesk.core.attachments import File
from frontdesk.core.errors import NotFound
from frontdesk.core.events import Attachment
from frontdesk.core.settings import Settings
from frontdesk.gateway import artifacts, keys

PREFIX = "agent."
_STORED_NAME = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def named(
    files: Iterable[Attachment], key: str, settings: Settings, *, guarded: bool
) -> list[Attachment]:
    """With ids that `locate` reads. `guarded` is for a reader who is no operator."""
    session = urlsafe_b64encode(key.encode()).decode().rstrip("=")
    shown = []
    for file in files:
        served = file.id and not (guarded and _may_be_anothers(file, key, settings))
        file_id = f"{PREFIX}{session}.{file.id}" if served else None
        shown.append(file.model_copy(update={"id": file_id}))
    return shown


def locate(reference: str) -> tuple[str, str]:
    """The session's key and the artifact's id in what follows `PREFIX`."""
    session, _, artifact_id = reference.partition(".")
    try:
        key = urlsafe_b64decode(session + "==").decode()
    except ValueError:
        key = ""
    if not key or not key.isprintable():
        raise NotFound("file")
    return key, artifact_id


async def fetch(place: Place, artifact_id: str) -> File:
    commons = place.commons
    view = await access.view_for(commons, place.actor, place.conversation)
    if not view.shows(place.taint):
        raise NotFound("file")
    socket = await place.gateway.require_socket()
    file = await artifacts.download(socket, place.gateway.http, place.key, artifact_id)
    if not may(place.actor, "operate") and _may_be_anothers(
        file.about, place.key, commons.settings
    ):
        raise NotFound("file")
    return file


def _may_be_anothers(file: Attachment, key: str, settings: Settings) -> bool:
    """The gateway attaches any file that a reply names, and a user can tell a model what to say.

    Within its reach are the workspace's notes, and every user's uploads under their stored names.
    A tool's output is stored likewise, so those names pass where the host vouches for a tool.
    """
    accepted = policy.accepted_risks(settings, keys.agent_of(key) or "")
    if file.name.lower().endswith(".md"):
        return "write" not in accepted
    makes_files = any(name == "exec" or name.endswith(("_generate", "tts")) for name in accepted)
    return not makes_files and bool(_STORED_NAME.search(file.name))
