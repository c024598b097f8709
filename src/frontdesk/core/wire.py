"""What all JSON shapes are built from: camelCase models and checked kinds of text."""

import json
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import from_json, to_json

from frontdesk.core import limits
from frontdesk.core.errors import Invalid

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_PROBLEMS = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "string_too_long": "must be at most {max_length:,} characters",
    "string_too_short": "must not be blank",
    "string_pattern_mismatch": "is not in the right form",
    "too_long": "must have at most {max_length:,} entries",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "string_type": "must be text",
    "list_type": "must be a list",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "must be an object"),
}


class Wire(BaseModel):
    """snake_case in Python, camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        json_schema_serialization_defaults_required=True,
    )


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not contain the NUL character")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _small(value: dict[str, Any]) -> dict[str, Any]:
    if len(to_json(value)) > limits.FREE_JSON_BYTES:
        raise ValueError(f"must be at most {limits.FREE_JSON_BYTES} bytes of JSON")
    if _depth(value) > limits.JSON_DEPTH:
        raise ValueError(f"must be nested at most {limits.JSON_DEPTH} deep")
    return value


_NO_NUL = AfterValidator(_without_nul)
_NOT_BLANK = AfterValidator(_not_blank)
Name = Annotated[str, StringConstraints(min_length=1, max_length=256), _NO_NUL, _NOT_BLANK]
Line = Annotated[str, StringConstraints(max_length=2000), _NO_NUL]
Prose = Annotated[str, StringConstraints(max_length=limits.PROSE_CHARS), _NO_NUL]
MessageText = Annotated[
    str, StringConstraints(max_length=limits.MESSAGE_CHARS), _NO_NUL, _NOT_BLANK
]
FreeJson = Annotated[dict[str, Any], AfterValidator(_small)]


def invalid(errors: Sequence[Mapping[str, Any]]) -> Invalid:
    """The first of pydantic's complaints, naming its field."""
    error = errors[0]
    path = [str(part) for part in error["loc"]]
    if len(path) > 1 and path[0] in ("body", "query", "path", "header"):
        del path[0]
    return Invalid(".".join(path) or "body", _problem(error))


def _problem(error: Mapping[str, Any]) -> str:
    kind: str = error["type"]
    if kind in _PROBLEMS:
        return _PROBLEMS[kind].format_map(error.get("ctx", {}))
    message: str = error["msg"].removeprefix("Value error, ")
    return re.sub(r"^\w+ should ", "must ", message)


def parse[M: BaseModel](model: type[M], data: Any) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)) from None


def load_upstream(data: str | bytes) -> Any:
    """Parse an upstream's JSON. JavaScript cuts strings in mid-emoji; the halves become U+FFFD."""
    try:
        return from_json(data)
    except ValueError:
        lenient = json.dumps(json.loads(data), ensure_ascii=False)
        return json.loads(_LONE_SURROGATE.sub("\ufffd", lenient))


def new_id() -> str:
    return secrets.token_hex(10)


def new_secret() -> str:
    """Masking holds back a stream's end that could start a secret. Few texts end in a Q."""
    return "Q" + secrets.token_urlsafe(32)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def iso(milliseconds: float) -> str:
    moment = datetime.fromtimestamp(milliseconds / 1000, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
