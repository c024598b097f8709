"""What a command works on: the host's own `Desk` or a default one, and for whom."""

import os
import sys
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from functools import reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from pydantic_core import from_json

from frontdesk.config import load_settings
from frontdesk.core.actor import Actor
from frontdesk.core.errors import SettingsError
from frontdesk.core.settings import Settings
lazy from frontdesk.api.services import Services
lazy from frontdesk.desk import Desk


def find_desk(target: str | None, data_dir: Path | None) -> Desk:
    _use(data_dir)
    desk = _import(target) if target else Desk()
    if not isinstance(desk, Desk):
        raise SettingsError(f"{target} is a {type(desk).__name__}, not a Desk.")
    if data_dir and desk.settings.data_dir != load_settings().data_dir:
        raise SettingsError(f"{target} sets its own data_dir, so --data-dir cannot apply.")
    return desk


def find_settings(target: str | None, data_dir: Path | None) -> Settings:
    if target:
        return find_desk(target, data_dir).settings
    _use(data_dir)
    return load_settings()


@asynccontextmanager
async def visit(desk: Desk) -> AsyncIterator[Services]:
    """Use a Desk for a moment, beside a server that may be running on the same database."""
    desk.visiting = True
    async with desk.lifespan():
        yield await desk.parts()


def named_actor(
    user: str,
    roles: Collection[str],
    team: str,
    name: str | None = None,
    email: str | None = None,
    scope: str | None = None,
) -> Actor:
    """`scope` is JSON."""
    try:
        value = None if scope is None else from_json(scope, allow_inf_nan=False)
    except ValueError:
        raise SettingsError("""--scope must be JSON, such as '{"stores": ["North"]}'.""") from None
    try:
        return Actor(user, name, email, roles, team, value)
    except ValueError as error:
        problem = str(error).replace("Actor.id", "--user").replace("Actor.team", "--team")
        raise SettingsError(f"{problem}.") from None


def _use(data_dir: Path | None) -> None:
    # A variable also reaches the host's own Desk, and each worker process.
    if data_dir:
        os.environ["FRONTDESK_DATA_DIR"] = str(data_dir)


def _set_up_django() -> None:
    """As manage.py does, so that the host's module can import its models."""
    if os.environ.get("DJANGO_SETTINGS_MODULE") and find_spec("django"):
        import_module("django").setup()


def _import(target: str) -> object:
    path, _, attribute = target.partition(":")
    name = path.removesuffix(".py").replace("/", ".").strip(".")
    attribute = attribute or "desk"
    if not name:
        raise SettingsError(f"{target} names no module. Write it like shop:desk.")
    sys.path.insert(0, str(Path.cwd()))
    _set_up_django()
    try:
        module = import_module(name)
    except ModuleNotFoundError as error:
        # A module that the host's own code lacks deserves its traceback.
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise SettingsError(f"There is no module {name} in {Path.cwd()}.") from None
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise SettingsError(f"The module {name} has no {attribute}.") from None
