"""A slice's arguments: one schema for the model and one validator, both from its type hints."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json, to_json

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False)
_COMPLAINTS = 10
_ARGUMENT_CHARS = 200_000


class BadArguments(ValueError):
    """The model reads this message, and can call again. A slice may raise it too."""


def load_object(arguments: str) -> dict[str, Any]:
    """A model's arguments. Some servers send nothing, or null, for none."""
    if len(arguments) > _ARGUMENT_CHARS:
        raise BadArguments(f"The arguments must be at most {_ARGUMENT_CHARS} characters of JSON.")
    try:
        value = from_json(arguments.strip() or "null")
    except (ValueError, TypeError) as error:
        raise BadArguments(f"Invalid JSON: {error}.") from None
    if not isinstance(value, dict | None):
        raise BadArguments("The arguments should be an object.")
    return value or {}


def without_nulls(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Signature:
    """How to call one function. Its first parameter may be the context."""

    def __init__(self, read: Callable[..., Any], context_type: type) -> None:
        name = getattr(read, "__name__", "read")
        try:
            parameters = list(inspect.signature(read, eval_str=True).parameters.values())
        except NameError as error:
            raise TypeError(f"{name}: a type hint cannot be resolved ({error})") from None
        self.takes_context = bool(parameters) and _is_context(parameters[0], context_type)
        parameters = parameters[self.takes_context :]
        self.names = [parameter.name for parameter in parameters]
        # Numbered fields, since a parameter may be called `schema` or `model_name`.
        fields = {f"p{index}": _field(name, each) for index, each in enumerate(parameters)}
        try:
            self._model: type[BaseModel] = create_model("Arguments", __config__=_CONFIG, **fields)
            schema = self._model.model_json_schema(schema_generator=_WithoutTitles)
            del schema["title"]
            self.schema: dict[str, Any] = _inlined(schema, schema.pop("$defs", {}))
        except (PydanticUserError, RecursionError) as error:
            raise TypeError(f"{name}: a parameter has a type that JSON cannot give") from error

    def parse(self, arguments: str) -> dict[str, Any]:
        """Keyword arguments from the model's JSON."""
        try:
            valid = self._validated(load_object(arguments))
        except ValidationError as error:
            complaints = [
                f"{'.'.join(map(str, each['loc']))[:100] or 'arguments'}: {each['msg']}."
                for each in error.errors()[:_COMPLAINTS]
            ]
            raise self._refusal(" ".join(complaints)) from None
        except BadArguments as error:
            raise self._refusal(str(error)) from None
        return {name: getattr(valid, f"p{index}") for index, name in enumerate(self.names)}

    def _validated(self, given: dict[str, Any]) -> BaseModel:
        """Models send null for what they mean to leave out. It stands only where it is allowed."""
        try:
            return self._model.model_validate_json(to_json(given))
        except ValidationError as error:
            for complaint in error.errors():
                if complaint["input"] is None:
                    _drop_null(given, complaint["loc"])
        return self._model.model_validate_json(to_json(given))

    def _refusal(self, problem: str) -> BadArguments:
        return BadArguments(f"{problem} The parameters are: {', '.join(self.names) or 'none'}.")


def _drop_null(value: Any, path: tuple[int | str, ...]) -> None:
    """Steps of `path` that name the branch of a union are passed over."""
    for step in path:
        if isinstance(value, dict) and step in value:
            if value[step] is None:
                del value[step]
                return
            value = value[step]
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]


def _is_context(first: inspect.Parameter, context_type: type) -> bool:
    if first.annotation is context_type or first.name == "ctx":
        return True
    return first.annotation is first.empty and first.name in ("context", "_", "_ctx")


def _field(function: str, parameter: inspect.Parameter) -> Any:
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise TypeError(f"{function}: {parameter} must be a named parameter with a type hint")
    if parameter.annotation is parameter.empty:
        raise TypeError(f"{function}: {parameter.name} needs a type hint, or the name ctx")
    hint = Annotated[parameter.annotation, Field(alias=parameter.name)]  # type: ignore[name-defined]
    return hint, ... if parameter.default is parameter.empty else parameter.default


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """Some providers refuse `$ref`."""
    if isinstance(node, list):
        return [_inlined(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    reference = node.get("$ref")
    if isinstance(reference, str):
        node = definitions[reference.rpartition("/")[2]] | node
        del node["$ref"]
        node.pop("title", None)
    return {key: _inlined(value, definitions) for key, value in node.items()}
