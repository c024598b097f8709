"""OpenClaw's `$include`: one config spread over several files."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from frontdesk.config.files import read_json, read_object
from frontdesk.core.errors import SettingsError

_MAX_DEPTH = 10


def read_config(path: Path, extra_roots: Sequence[Path]) -> dict[str, Any] | None:
    config = read_object(path)
    if config is None:
        return None
    roots = [root.resolve() for root in (path.parent, *extra_roots)]
    try:
        expanded = _expand(config, [path], roots)
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply.") from None
    if not isinstance(expanded, dict):
        raise SettingsError(f"{path} must hold one JSON object.")
    return expanded


def _expand(value: Any, trail: list[Path], roots: list[Path]) -> Any:
    """`trail` is the chain of files that led here, the current one last."""
    if isinstance(value, list):
        return [_expand(item, trail, roots) for item in value]
    if not isinstance(value, dict):
        return value
    siblings = {
        key: _expand(item, trail, roots) for key, item in value.items() if key != "$include"
    }
    if "$include" not in value:
        return siblings
    names = value["$include"] if isinstance(value["$include"], list) else [value["$include"]]
    included: Any = reduce(_merge, [_include(name, trail, roots) for name in names], {})
    return _merge(included, siblings) if siblings else included


def _include(name: Any, trail: list[Path], roots: list[Path]) -> Any:
    if not isinstance(name, str) or "\0" in name:
        raise SettingsError(f"$include in {trail[-1]} must be a path or a list of paths.")
    path = (trail[-1].parent / name).resolve()
    if not any(path.is_relative_to(root) for root in roots):
        problem = "is outside the config's folder and OPENCLAW_INCLUDE_ROOTS"
    elif path in [step.resolve() for step in trail]:
        problem = "includes it in turn"
    elif len(trail) > _MAX_DEPTH:
        problem = f"is more than {_MAX_DEPTH} includes deep"
    else:
        content = read_json(path)
        problem = "is missing or empty"
        if content is not None:
            return _expand(content, [*trail, path], roots)
    raise SettingsError(f"{trail[-1]} includes {path}, which {problem}.")


def _merge(below: Any, above: Any) -> Any:
    if isinstance(below, list) and isinstance(above, list):
        return below + above
    if isinstance(below, dict) and isinstance(above, dict):
        return below | {key: _merge(below.get(key), item) for key, item in above.items()}
    return above
