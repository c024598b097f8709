"""`Settings` from arguments, `FRONTDESK_*` variables and `frontdesk.toml`."""

import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from frontdesk.config.files import read_toml
from frontdesk.config.gateway import gateway_variables
from frontdesk.config.layers import Layers, closest, section_in, section_of, variable
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Settings

logger = logging.getLogger(__name__)
SETTINGS_FILE = Path("frontdesk.toml")
_PREFIX = "FRONTDESK_"
_HOLD_COMMAS = ("suggestions", "redact_patterns")


def load_settings(**arguments: Any) -> Settings:
    """Arguments win over variables, which win over the file in the current folder."""
    layers = Layers(Settings)
    layers.update(read_toml(SETTINGS_FILE), str(SETTINGS_FILE))
    if "openclaw" in layers.values:
        for name, values in gateway_variables():
            layers.update({"openclaw": values}, name)
    for name, path, annotation in _variables():
        text = variable(name)
        if text is not None:
            value = _parse(name, path[-1], text, annotation)
            layers.update({path[0]: {path[1]: value} if path[1:] else value}, name)
    if "openclaw" in arguments:
        # One gateway's secret must not be merged into another's address.
        layers.values.pop("openclaw", None)
    layers.update(arguments, "the arguments")
    for warning in mistyped_variables():
        logger.warning(warning)
    settings = layers.build()
    return settings.model_copy(update={"data_dir": settings.data_dir.expanduser().absolute()})


def mistyped_variables() -> list[str]:
    """A warning for each near miss. Others share the prefix: Kubernetes sets FRONTDESK_PORT."""
    known = [name.removeprefix(_PREFIX) for name, _, _ in _variables()]
    given = [name.removeprefix(_PREFIX) for name in sorted(os.environ) if name.startswith(_PREFIX)]
    guesses = {
        name: closest(name.upper(), known, cutoff=0.8) for name in given if name not in known
    }
    return [
        f"{_PREFIX}{name} is not a setting. Did you mean {_PREFIX}{meant}?"
        for name, meant in guesses.items()
        if meant
    ]


def _variables() -> Iterator[tuple[str, tuple[str, ...], Any]]:
    """Each variable's name, the setting that it sets and that setting's type."""
    for name, field in Settings.model_fields.items():
        yield f"{_PREFIX}{name.upper()}", (name,), field.annotation
        section = section_of(Settings, name)
        if section:
            for key, inner in section.model_fields.items():
                yield f"{_PREFIX}{name}__{key}".upper(), (name, key), inner.annotation


def _parse(name: str, key: str, text: str, annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        annotation = get_args(annotation)[0]
    kind = get_origin(annotation)
    nested = section_in(annotation)
    if kind not in (list, dict) and not nested:
        return text
    if kind is list and not nested and key not in _HOLD_COMMAS and not text.startswith("["):
        return [item.strip() for item in text.split(",") if item.strip()]
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        shape = 'array, such as ["a", "b"]' if kind is list else 'object, such as {"a": 1}'
        raise SettingsError(f"{name} must be a JSON {shape}.") from None
