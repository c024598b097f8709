"""The file of cases: who asks what, and what must hold of the answer."""

import math
import tomllib
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from frontdesk.core.actor import Actor
from frontdesk.core.errors import Invalid, SettingsError
from frontdesk.core.wire import FreeJson, Line, MessageText, Name, invalid
from frontdesk.slices.zones import zone

_LARGEST_FILE = 10_000_000
_OF_A_USER = ("roles", "team", "scope", "time_zone")


def _number(value: Any) -> Decimal:
    """Text is refused: "4.200" is another number in Berlin than in Boston."""
    if type(value) in (int, float) and math.isfinite(value):
        return Decimal(str(value))
    raise ValueError(f"{value!r} must be a plain number, such as 26190.6, with no quotes or unit")


type Several[T] = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    question: MessageText
    earlier: Several[MessageText] = []
    """Questions that are asked first, in the same conversation. Their answers are not judged."""
    user: Name = "eval"
    roles: Several[Name] = []
    team: Name = "default"
    scope: Any = None
    route: Line | None = None
    filters: FreeJson | None = None
    time_zone: Name | None = None

    figures: Several[Annotated[Decimal, BeforeValidator(_number)]] = []
    reads: Several[Name] = []
    never_reads: Several[Name] = []
    says: Several[Name] = []
    never_says: Several[Name] = []
    refused: bool = False
    allow_unchecked: bool = False

    @model_validator(mode="after")
    def _can_pass(self) -> Self:
        if self.refused and (self.figures or self.reads):
            raise ValueError("a refused answer has no figures or reads")
        return self

    @property
    def actor(self) -> Actor:
        return Actor(self.user, roles=self.roles, team=self.team, scope=self.scope)


def load(path: Path) -> list[Case]:
    document = _document(path)
    users = document.pop("users", {})
    given = document.pop("case", [])
    if document:
        raise SettingsError(f"{path}: {min(document)} must stand under a [[case]] or [users.NAME].")
    if not isinstance(given, list) or not given or not all(isinstance(c, dict) for c in given):
        raise SettingsError(f"{path} has no cases. Start each with a line [[case]].")
    _check_users(path, users)
    cases = []
    for number, fields in enumerate(given, 1):
        try:
            cases.append(_case(fields, users))
        except Invalid as error:
            raise SettingsError(f"{path}, case {number}: {error}") from None
    return cases


def unknown(name: str, kind: str, known: list[str]) -> str:
    nearest = get_close_matches(name.lower(), known, n=1)
    return f"there is no {kind} {name}." + (f" Did you mean {nearest[0]}?" if nearest else "")


def _document(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LARGEST_FILE + 1)
        if len(text) > _LARGEST_FILE:
            raise SettingsError(f"{path} has more than {_LARGEST_FILE:,} characters.")
        return tomllib.loads(text)
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not TOML: {error}.") from None


def _check_users(path: Path, users: Any) -> None:
    if not isinstance(users, dict) or not all(isinstance(each, dict) for each in users.values()):
        raise SettingsError(f"{path}: start each user with a line such as [users.clerk].")
    for name, fields in users.items():
        for field in fields.keys() - _OF_A_USER:
            raise SettingsError(f"{path}, user {name}: {unknown(field, 'field', [*_OF_A_USER])}")


def _case(fields: dict[str, Any], users: dict[str, dict[str, Any]]) -> Case:
    for field in fields.keys() - Case.model_fields.keys():
        raise Invalid(field, unknown(field, "field", [*Case.model_fields]))
    user = str(fields.get("user", "eval"))
    # A misspelled user would have no roles, and so would pass any test of a refusal.
    if users and user not in users and "user" in fields and fields.keys().isdisjoint(_OF_A_USER):
        raise Invalid("user", unknown(user, "user", [*users]))
    try:
        case = Case.model_validate(users.get(user, {}) | fields | {"user": user})
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise invalid([{**first, "loc": first["loc"][:1] or ("refused",)}]) from None
    zone(case.time_zone)
    return case
