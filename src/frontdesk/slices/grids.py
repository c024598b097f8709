"""Column names and rows of values, from whatever a host's data layer returns."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import islice
from typing import Any, NamedTuple

from pydantic import BaseModel


class Grid(NamedTuple):
    names: list[str]
    rows: Sequence[Sequence[Any]]
    cut: bool
    total: int | None


def to_grid(source: Any, columns: Sequence[str] | None, max_rows: int) -> Grid:
    if isinstance(source, str | bytes | Mapping):
        raise TypeError("Table takes a list of rows, such as [{'store': 'North'}]")
    own_names, rows = _opened(source, max_rows + 1)
    taken = list(islice(rows, max_rows + 1))
    cut = len(taken) > max_rows
    del taken[max_rows:]
    names, values = _values(taken, own_names, columns)
    if cut:
        return Grid(names, values, cut, len(source) if isinstance(source, Sized) else None)
    return Grid(names, values, cut, len(taken))


def _opened(source: Any, most: int) -> tuple[list[Any], Iterable[Any]]:
    """The names that a source gives its columns, if it does, and its rows."""
    library = type(source).__module__.partition(".")[0]
    if library == "polars":
        return _opened_polars(source, most)
    if hasattr(source, "iloc"):
        return _opened_pandas(source.iloc[:most])
    if hasattr(source, "to_pylist"):  # An Arrow table.
        columns = (column.to_pylist() for column in source.slice(0, most).columns)
        return source.column_names, zip(*columns, strict=True)
    if library == "sqlalchemy" and hasattr(source, "keys"):
        return list(source.keys()), source
    description = getattr(source, "description", None) or ()
    return [column[0] for column in description], source


def _opened_polars(source: Any, most: int) -> tuple[list[Any], Iterable[Any]]:
    frame = source.to_frame() if hasattr(source, "to_frame") else source
    frame = frame.lazy().head(most).collect()
    # Widened as it is, a 32-bit 0.1 gains digits.
    narrow = {name: str for name, kind in frame.schema.items() if str(kind) == "Float32"}
    frame = frame.cast(narrow).cast(dict.fromkeys(narrow, float))
    return frame.columns, frame.iter_rows()


def _opened_pandas(frame: Any) -> tuple[list[Any], Iterable[Any]]:
    # After a groupby the index holds the labels. Unnamed numbers are only a frame's positions,
    # but they are the labels of a series such as `value_counts()`.
    has_labels = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    if frame.ndim == 1:
        has_labels = has_labels or list(frame.index) != list(range(len(frame)))
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if has_labels:
        frame = frame.reset_index(allow_duplicates=True)
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else name
        for name in frame.columns
    ]
    columns = (frame.iloc[:, index].array for index in range(len(names)))
    return names, zip(*columns, strict=True)


def _values(
    rows: list[Any], own_names: list[Any], columns: Sequence[str] | None
) -> tuple[list[str], Sequence[Sequence[Any]]]:
    if not rows:
        return distinct(columns or own_names), []
    first = rows[0]
    if type(first) in (tuple, list) and not own_names:
        if not columns or any(len(row) != len(columns) for row in rows):
            raise TypeError("Plain tuples need columns=[...], with one name for each cell")
        return distinct(columns), rows
    names = _names_by_position(rows, own_names)
    if names is None:
        return _from_records([_record(row, columns) for row in rows], columns)
    names = distinct(names)
    if not columns:
        return names, rows
    places = {name: index for index, name in enumerate(names)}
    _check_known(columns, places)
    return distinct(columns), [[row[places[name]] for name in columns] for row in rows]


def _names_by_position(rows: list[Any], own_names: list[Any]) -> Sequence[Any] | None:
    """For rows that are sequences. Read by name, they would lose a column whose name repeats."""
    first = rows[0]
    if type(first) in (tuple, list):
        return own_names
    if not isinstance(first, Sequence):
        return None
    names = _row_names(first)
    return names if names and all(_row_names(row) == names for row in rows) else None


def _row_names(row: Any) -> Sequence[Any] | None:
    if hasattr(row, "_fields"):
        return list(row._fields)
    return list(row.keys()) if hasattr(row, "keys") else None


def _from_records(
    records: list[Mapping[Any, Any]], columns: Sequence[str] | None
) -> tuple[list[str], Sequence[Sequence[Any]]]:
    found = dict.fromkeys(name for record in records for name in record)
    _check_known(columns or (), found)
    names = columns or list(found)
    return distinct(names), [tuple(map(record.get, names)) for record in records]


def _check_known(columns: Sequence[str], found: Mapping[Any, Any]) -> None:
    unknown = [name for name in columns if name not in found]
    if unknown:
        raise ValueError(f"No row has the columns {unknown}")


def _record(row: Any, columns: Sequence[str] | None) -> Mapping[Any, Any]:
    if type(row) is dict:
        return row
    if hasattr(row, "keys") and hasattr(row, "values"):
        # By position, since a database's mapping may hold one name twice.
        if len(set(row.keys())) < len(row):
            return dict(zip(distinct(row.keys()), _by_position(row), strict=True))
        return row if isinstance(row, Mapping) else dict(row)
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if hasattr(row, "keys"):
        return dict(row)
    if columns:
        return {name: getattr(row, name) for name in columns}
    if isinstance(row, BaseModel):
        return row.model_dump()
    if dataclasses.is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    # An ORM object holds fields that nobody meant to show, so none is taken unnamed.
    raise TypeError(f"A row of type {type(row).__name__} needs columns=[...] to name its fields")


def _by_position(row: Any) -> Iterable[Any]:
    # SQLAlchemy's `values()` looks each name up, and so finds only one of the two.
    values: Iterable[Any] = row._data if hasattr(row, "_data") else row.values()
    return values


def distinct(names: Iterable[Any]) -> list[str]:
    """The names as text, with a number after each that repeats: name, name_2."""
    given = [str(name) for name in names]
    taken = set(given)
    last_number: dict[str, int] = {}
    result = []
    for name in given:
        if name not in last_number:
            last_number[name] = 1
            result.append(name)
            continue
        number = last_number[name] + 1
        while f"{name}_{number}" in taken:
            number += 1
        last_number[name] = number
        taken.add(f"{name}_{number}")
        result.append(f"{name}_{number}")
    return result
