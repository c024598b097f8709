"""Values from several sources, each remembered with its origin so that errors can name it."""

import os
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_snake

from frontdesk.core.errors import SettingsError

Location = tuple[str | int, ...]


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The model in a type such as `Limits`, `ProxySettings | None` or `list[Context]`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def section_of(model: type[BaseModel], name: str) -> type[BaseModel] | None:
    """The model of a field that holds exactly one, such as `limits`."""
    if name not in model.model_fields:
        return None
    annotation = model.model_fields[name].annotation
    section = section_in(annotation)
    return section if section and annotation in (section, section | None) else None


def variable(name: str) -> str | None:
    """A variable's value. Blank counts as unset, since Compose files and shells leave many so."""
    return os.environ.get(name, "").strip() or None


def closest(name: str, names: Iterable[str], cutoff: float = 0.7) -> str | None:
    return next(iter(get_close_matches(name, list(names), n=1, cutoff=cutoff)), None)


class Layers[M: BaseModel]:
    """The values for `model`. Later ones win; a section is overridden key by key."""

    def __init__(self, model: type[M]) -> None:
        self.values: dict[str, Any] = {}
        self._model = model
        self._sources: dict[Location, str] = {}

    def update(self, values: Mapping[str, Any], source: str) -> None:
        for key, value in values.items():
            name = _field_name(self._model, key)
            section = section_of(self._model, name)
            if section and isinstance(value, Mapping):
                if not isinstance(self.values.get(name), dict):
                    self._replace(name, {}, source)
                for inner_key, inner_value in value.items():
                    inner = _field_name(section, inner_key)
                    self.values[name][inner] = inner_value
                    self._sources[name, inner] = source
            else:
                self._replace(name, value, source)

    def build(self) -> M:
        try:
            return self._model.model_validate(self.values, extra="forbid")
        except ValidationError as error:
            problems = [self._explain(found) for found in error.errors(include_input=False)]
            raise SettingsError("\n".join(dict.fromkeys(problems))) from None

    def _replace(self, name: str, value: Any, source: str) -> None:
        self.values[name] = value
        self._sources = {at: kept for at, kept in self._sources.items() if at[0] != name}
        self._sources[(name,)] = source

    def _explain(self, error: Mapping[str, Any]) -> str:
        location: Location = error["loc"]
        problem = error["msg"].removeprefix("Value error, ")
        if not location:
            return f"{problem}."
        if error["type"] == "extra_forbidden":
            meant = closest(to_snake(str(location[-1])), self._names_beside(location))
            problem = "no such setting" + (f" (did you mean {meant}?)" if meant else "")
        known = tuple(to_snake(str(part)) for part in location)
        source = next(
            self._sources[at]
            for at in (location[:2], known[:2], location[:1], known[:1])
            if at in self._sources
        )
        key = ".".join(self._spelled(location))
        return f"{key} in {source}: {problem[0].lower()}{problem[1:]}."

    def _spelled(self, location: Location) -> list[str]:
        field = self._model.model_fields.get(str(location[0]))
        return [(field and field.alias) or str(location[0]), *map(str, location[1:])]

    def _names_beside(self, location: Location) -> list[str]:
        model: type[BaseModel] = self._model
        for part in location[:-1]:
            field = model.model_fields.get(to_snake(str(part)))
            if field:
                model = section_in(field.annotation) or model
        return [field.alias or name for name, field in model.model_fields.items()]


def _field_name(model: type[BaseModel], key: str) -> str:
    return next((name for name, field in model.model_fields.items() if field.alias == key), key)
