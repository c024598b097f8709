"""Attachments in the form in which the gateway passes them to a model. This blocks.

The gateway reads UTF-8 text, PDF and pictures. It puts a file's text into the prompt, and then
loads any picture whose path stands there, so a user's files are guarded as their message is.
"""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Sequence
from itertools import chain

from pydantic_core import to_json

from frontdesk.core import attachments, file_text
from frontdesk.core.attachments import File
from frontdesk.gateway import commands

NOTE_BYTES = 200
"""The most that the note of its length adds to a text."""
_TEXT_TYPES = ("text/", "application/json")
_PICTURES = {
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/heic": re.compile(rb"....ftyp(hei|mif)", re.DOTALL),
    "image/avif": re.compile(rb"....ftypavi", re.DOTALL),
}
_PICTURE_ENDING = re.compile(rf"\.(?:{commands.PICTURE_ENDINGS})".encode(), re.IGNORECASE)
_PATH_OPENER = re.compile(rb"(?<![\w-])(?:[/~]|[A-Za-z]:[\\/])")
_SPACE_OR_CONTROL = re.compile(rb"[\x00-\x20]")
_PIECE_BYTES = 3 * 256 * 1024
_PATH_BYTES = 4096
# By default the gateway gives a model no more of a file, and does not tell it so.
_SHOWN_CHARS = 60_000
_SHOWN_PAGES = 20


def prepared(files: Sequence[File], *, guarded: bool, keep_originals: bool = False) -> list[File]:
    """With `keep_originals`, a Word or Excel file goes beside its text, for the agent's tools."""
    ready = []
    for file in files:
        ready.append(_prepared(file, guarded))
        if keep_originals and not file.about.url and file_text.is_office(file.about.name):
            ready.append(file)
    return ready


def send_params(key: str, text: str, run_id: str, files: Sequence[File]) -> list[bytes]:
    """The JSON of a `chat.send`, in pieces. Base64 needs no escapes, so it is spliced in."""
    # Should another client get in first, ours waits instead of being merged into its turn.
    params = {"sessionKey": key, "message": text, "idempotencyKey": run_id, "queueMode": "followup"}
    if not files:
        return [to_json(params)]
    pieces = [to_json(params)[:-1], b',"attachments":[']
    for file in files:
        about = {"type": file.about.kind, "mimeType": file.about.media_type}
        pieces += [to_json(about | {"fileName": file.about.name})[:-1], b',"content":"']
        pieces += [*_base64_pieces(file.data), b'"}', b","]
    pieces[-1] = b"]}"
    return pieces


def base64_of(file: File) -> str:
    return b"".join(_base64_pieces(file.data)).decode()


def _base64_pieces(data: bytes) -> list[bytes]:
    """In pieces, since each call holds up every other thread."""
    starts = range(0, len(data), _PIECE_BYTES)
    return [b64encode(data[start : start + _PIECE_BYTES]) for start in starts]


def _prepared(file: File, guarded: bool) -> File:
    name = file.about.name
    if file.about.url:
        return file
    for media_type, start in _PICTURES.items():
        if start.match(file.data):
            # Under another type, the gateway would read text that only begins as a picture does.
            about = file.about.model_copy(update={"kind": "image", "media_type": media_type})
            return file if about == file.about else File(about, file.data)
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
    """A PDF stays one, so that a scan is still seen, unless it is long or may name a picture."""
    try:
        text = file_text.read_text(file.about.name, file.data)
    except file_text.Unreadable as problem:
        raise attachments.refused(str(problem)) from None
    is_long = len(text) > _SHOWN_CHARS or text.count("\f") >= _SHOWN_PAGES
    # Two readers of a PDF may space its letters differently.
    if is_long or _PICTURE_ENDING.search("".join(text.split()).encode(errors="ignore")):
        return _as_text(file, f"{file.about.name}.txt", text, guarded=True)
    return file


def _as_text(file: File, name: str, text: str, guarded: bool) -> File:
    pieces = chain([_length_note(text)], commands.guard_pictures(text)) if guarded else [text]
    data = b"".join(piece.encode(errors="replace") for piece in pieces)
    change = {"kind": "file", "name": name, "media_type": _text_type(file) or "text/plain"}
    return File(file.about.model_copy(update=change), data)


def _length_note(text: str) -> str:
    """A user's agent has no tool to read the rest, and would answer as if it had seen it all."""
    if len(text) <= _SHOWN_CHARS:
        return ""
    return (
        f"[This file has {len(text):,} characters, and you may be shown only the first "
        f"{_SHOWN_CHARS:,}. If your answer could depend on the rest, say so.]\n"
    )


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
