"""What a query can name: relations, their columns, and the steps between them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from frontdesk.core.reads import ColumnType, Format
from frontdesk.slices.sql.statements import Statement

Type = ColumnType | Literal["wall", "null"]
"""A datetime is an instant, and a wall is what a clock shows. An interval is in seconds."""
Stored = Literal[
    "", "single", "padded", "uuid", "enum", "json", "array", "other", "binary", "interval", "stamp"
]
"""How a database holds a column, where that is not the plain way for its type."""
Sample = Callable[[], Sequence[str]]
"""Gives some of a column's texts that are not blank, from rows that the user may read."""
SAMPLED_ROWS = 200


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    sql_name: str
    type: Type
    stored: Stored = ""
    scale: int | None = None
    zone: str | None = None
    """Of a time that is stored without one. None is the user's."""
    declared: ColumnType | None = None
    """The type that the host wants it read as."""
    format: Format | None = None
    description: str | None = None
    grant: str | None = None
    never_null: bool = False
    is_loose: bool = False
    """It may hold what is not of its type, such as 'n/a' or a zero date. That is read as null."""
    collation: str | None = None
    """Of text in MySQL, where two that differ cannot be compared."""
    growth: int = 1
    formula: str | None = None
    """What an earlier step made it from. A later one may still call it that."""
    sample: Sample | None = field(default=None, compare=False, repr=False)
    """For text that may hold numbers or dates. It is asked only if a query orders that text."""


class Measure(NamedTuple):
    name: str
    formula: str
    format: Format | None = None
    description: str | None = None
    grant: str | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """Along a link to one row, or back along it to `many`. Its name is unique where it starts."""

    name: str
    many: bool = field(compare=False)
    target: Relation = field(compare=False, repr=False)
    near: tuple[Column, ...] = field(compare=False, repr=False)
    far: tuple[Column, ...] = field(compare=False, repr=False)


Path = tuple[Step, ...]


class Relation:
    """Rows, as one user may know them. What that user may not read is simply absent."""

    def __init__(self, name: str, columns: Sequence[Column], statement: Statement = ()) -> None:
        self.name = name
        self.columns = columns
        self.statement = statement
        self.steps: dict[str, Step] = {}
        self.implied: Sequence[str] = ()
        """Steps whose columns can be named without them."""

    @property
    def measures(self) -> Mapping[str, Measure]:
        return {}

    def step_names(self) -> Sequence[str]:
        return list(self.steps)

    def step(self, name: str) -> Step:
        return self.steps[name]

    def keys(self) -> Sequence[Sequence[str]]:
        """Sets of columns, by name, that tell its rows apart."""
        return ()


def starts_with(path: Path, start: Path) -> bool:
    return path[: len(start)] == start


def shared_start(paths: Iterable[Path]) -> Path:
    first, *others = paths
    while not all(starts_with(path, first) for path in others):
        first = first[:-1]
    return first


def fans_out(path: Path) -> bool:
    return any(step.many for step in path)


def determines(path: Path, other: Path) -> bool:
    """Whether one row at `path` goes with at most one at `other`."""
    shared = len(shared_start((path, other)))
    return all(step.many for step in path[shared:]) and not fans_out(other[shared:])


def finest(paths: Sequence[Path]) -> Path | None:
    """The row that determines all of these, if there is one."""
    shared = len(shared_start(paths))
    between = (path[:end] for path in paths for end in range(shared, len(path) + 1))
    return next((each for each in between if all(determines(each, path) for path in paths)), None)


def dotted(path: Path, *more: str) -> str:
    return ".".join([*(step.name for step in path), *more])
