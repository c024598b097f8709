"""Reading settings files, with errors that name the file and the cause."""

import json
import tomllib
from pathlib import Path
from typing import Any

lazy import json5

from frontdesk.core.errors import SettingsError
from frontdesk.core.limits import MIB

FILE_BYTES = 2 * MIB


def read_text(path: Path) -> str | None:
    """The file's text, or None if there is no such file."""
    try:
        if path.stat().st_size > FILE_BYTES:
            raise SettingsError(f"{path} is larger than {FILE_BYTES // MIB} MB.")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError, NotADirectoryError:
        return None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path) or "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None


def read_json(path: Path) -> Any:
    """JSON, with the comments and trailing commas of JSON5. None if the file is absent or blank."""
    text = read_text(path)
    if not text or text.isspace():
        return None
    try:
        return _parse_json5(text)
    except (ValueError, RecursionError) as error:
        problem = str(error).replace("<string>:", "line ")
        raise SettingsError(f"{path} is not valid JSON: {problem}.") from None


def read_object(path: Path) -> dict[str, Any] | None:
    content = read_json(path)
    if content is not None and not isinstance(content, dict):
        raise SettingsError(f"{path} must hold one JSON object.")
    return content


def _parse_json5(text: str) -> Any:
    try:
        # Most of these files are plain JSON, which this reads hundreds of times faster.
        return json.loads(text)
    except json.JSONDecodeError:
        return json5.loads(text)
