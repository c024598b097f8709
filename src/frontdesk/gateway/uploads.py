"""Attachments in the form in which the gateway passes them to a model. This blocks.

The gateway reads UTF-8 text, PDF and pictures. It puts a file's text into the prompt, and then
loads any picture whose path stands there, so a user's files are guarded as their message is.
"""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Sequence

from pydantic_core import to_json

from frontdesk.core import attachments, file_text
from frontdesk.core.attachments import File
from frontdesk.gateway import commands

_TEXT_TYPES = ("text/", "application/json")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(hei|mif|avi)", re.S)
_PICTURE_ENDING = re.compile(rf"\.(?:{commands.PICTURE_ENDINGS})".encode(), re.IGNORECASE)
_PATH_OPENER = re.compile(rb"(?<![\w-])(?:[/~]|[A-Za-z]:[\\/])")
_SPACE_OR_CONTROL = re.compile(rb"[\x00-\x20]")
_PIECE_BYTES = 3 * 256 * 1024
_PATH_BYTES = 4096


def prepared(files: Sequence[File], *, guarded: bool, keep_originals: bool = False) -> list[File]:
    """With `keep_originals`, a Word or Excel file goes beside its text, for the agent's tools."""
    ready = []
    for file in files:
        ready.append(_prepared(file, guarded))
        if keep_originals and not file.about.url and file_text.is_office(file.about.name):
            ready.append(file)
    return ready


def send_params(key: str, text: str, run_id: str, files: Sequence[File]) -> bytes:
    """The JSON of a `chat.send`. Base64 needs no escapes, so it is spliced in as it is."""
    # Should another client get in first, ours waits instead of being merged into its turn.
    params = {"sessionKey": key, "message": text, "idempotencyKey": run_id, "queueMode": "followup"}
    if not files:
        return to_json(params)
    pieces = [to_json(params)[:-1], b',"attachments":[']
    for file in files:
        about = {"type": file.about.kind, "mimeType": file.about.media_type}
        pieces += [to_json(about | {"fileName": file.about.name})[:-1], b',"content":"']
        pieces += [*_base64_pieces(file.data), b'"}', b","]
    pieces[-1] = b"]}"
    return b"".join(pieces)


def base64_of(file: File) -> str:
    return b"".join(_base64_pieces(file.data)).decode()


def _base64_pieces(data: bytes) -> list[bytes]:
    """In pieces, since each call holds up every other thread."""
    starts = range(0, len(data), _PIECE_BYTES)
    return [b64encode(data[start : start + _PIECE_BYTES]) for start in starts]


def _prepared(file: File, guarded: bool) -> File:
    name = file.about.name
    if file.about.url or _PICTURE.match(file.data):
        return file
    if file_text.is_office(name):
        return _as_text(file, f"{name}.txt", attachments.text_of(file), guarded)
    if file_text.is_pdf(file.data):
        return _guarded_pdf(file) if guarded else file
    try:
        return _as_text(file, name, file_text.plain_text(name, file.data), guarded)
    except file_text.Unreadable as problem:
        if _text_type(file) or (guarded and _names_a_picture(file.data)):
            raise attachments.refused(str(problem)) from None
    return file


def _guarded_pdf(file: File) -> File:
    """A PDF stays one, so that a scan is still seen, unless its text may name a picture."""
    try:
        text = file_text.read_text(file.about.name, file.data)
    except file_text.Unreadable as problem:
        raise attachments.refused(str(problem)) from None
    # Two readers of a PDF may space its letters differently.
    if _PICTURE_ENDING.search("".join(text.split()).encode(errors="ignore")):
        return _as_text(file, f"{file.about.name}.txt", text, guarded=True)
    return file


def _as_text(file: File, name: str, text: str, guarded: bool) -> File:
    data = (commands.guard_pictures(text) if guarded else text).encode(errors="replace")
    change = {"kind": "file", "name": name, "media_type": _text_type(file) or "text/plain"}
    return File(file.about.model_copy(update=change), data)


def _text_type(file: File) -> str | None:
    """Browsers call a .csv Excel and a .ts video, and the gateway then does not read them."""
    types = (file.about.media_type, mimetypes.guess_type(file.about.name)[0] or "")
    return next((each.partition(";")[0] for each in types if each.startswith(_TEXT_TYPES)), None)


def _names_a_picture(data: bytes) -> bool:
    """Whether bytes that are no text to us could hold a picture's path if they were to another."""
    data = data.replace(b"\0", b"")
    start = 0
    for ending in _PICTURE_ENDING.finditer(data):
        before = data[max(start, ending.start() - _PATH_BYTES) : ending.start()]
        if _PATH_OPENER.search(_SPACE_OR_CONTROL.split(before)[-1]):
            return True
        start = ending.start()
    return False
