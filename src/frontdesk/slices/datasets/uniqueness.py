"""A link that led to several rows would repeat its own, so no read follows one unchecked."""

import logging
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.datasets import knowledge
from frontdesk.slices.datasets.visible import Visible
from frontdesk.slices.query.aggregates import far_keys, near_keys
from frontdesk.slices.query.building.statements import repeats_statement
from frontdesk.slices.query.names import relation_at
from frontdesk.slices.query.nodes import Ref
from frontdesk.slices.query.relations import Path
from frontdesk.slices.query.running import Runner
from frontdesk.slices.query.stages import Stage

_log = logging.getLogger("frontdesk.concierge")
_SECONDS_FOR_ALL_ROWS = 1.0


@dataclass(slots=True)
class _Known:
    """Of the columns that a link leads to."""

    is_constrained: bool
    is_large: bool = False
    unique_in: Hashable = None
    """The state of the database in which all rows were last checked."""


def check_links(runner: Runner, stage: Stage, paths: Iterable[Path]) -> None:
    """Raises if a link that the stage follows leads to several rows."""
    for path in sorted(paths, key=len):
        key = near_keys(path) if path[-1].many else far_keys(path)
        target = relation_at(stage.source, key[0].path)
        assert isinstance(target, Visible)
        fields = f"{', '.join(each.column.name for each in key)} of {target.name}"
        try:
            has_repeats = _has_repeats(runner, stage, target, key)
        except TimeoutError:
            _log.error("A link leads to %s, which needs a unique index", fields)
            raise BadArguments(
                f"{path[-1].name} cannot be followed, since there was no time to check that each"
                f" {fields} is in one row. Narrow the rows with where."
            ) from None
        if has_repeats:
            _log.error("A link leads to %s, which is not unique", fields)
            raise BadArguments(
                f"{path[-1].name} cannot be followed, since several rows have the same {fields}."
                " Read the datasets apart, and join them in compute."
            )


def _learn(runner: Runner, target: Visible, names: Sequence[str]) -> _Known:
    return _Known(runner.session.is_key(target.statement, names))


def _has_repeats(runner: Runner, stage: Stage, target: Visible, key: Sequence[Ref]) -> bool:
    """Among all rows if that is quick, and else among those that the stage reaches."""
    session = runner.session
    names = tuple(each.column.sql_name for each in key)
    known = knowledge.remembered(target.source, names, True, partial(_learn, runner, target, names))
    if known.is_constrained:
        return False
    state = session.hold_still()
    if state == known.unique_in:
        return False
    if not known.is_large:
        try:
            with session.within(min(_SECONDS_FOR_ALL_ROWS, session.milliseconds_left() / 4000)):
                found = runner.fetch(partial(repeats_statement, stage, key, False))
        except TimeoutError:
            known.is_large = True
        else:
            known.unique_in = None if found else state
            return bool(found)
    return bool(runner.fetch(partial(repeats_statement, stage, key, True)))
