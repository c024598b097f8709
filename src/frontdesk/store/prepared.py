"""The statements that every message needs, compiled once and given straight to the driver.

SQLAlchemy still writes the SQL and converts the values. Its machinery for executing them costs
several times what SQLite itself does.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, Connection, Dialect
from sqlalchemy.sql.compiler import SQLCompiler

Values = Mapping[str, Any]
Row = tuple[Any, ...]
_Convert = Callable[[Any], Any]


class Prepared:
    """`statement` has a fixed number of parameters. As in SQLAlchemy, the names in `values` also
    choose the columns that an insert or an update sets."""

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._forms: dict[tuple[str, ...], _Form] = {}

    def rows(self, connection: Connection, **values: Any) -> list[Row]:
        form = self._form(connection, values)
        found = driver_of(connection).execute(form.sql, form.parameters(values)).fetchall()
        return [form.converted(row) for row in found] if form.from_driver else found

    def first(self, connection: Connection, **values: Any) -> Row | None:
        return next(iter(self.rows(connection, **values)), None)

    def scalar(self, connection: Connection, **values: Any) -> Any:
        row = self.first(connection, **values)
        return row[0] if row else None

    def run(self, connection: Connection, **values: Any) -> int:
        """Returns how many rows it changed."""
        form = self._form(connection, values)
        changed: int = driver_of(connection).execute(form.sql, form.parameters(values)).rowcount
        return changed

    def run_each(self, connection: Connection, rows: Sequence[Values]) -> None:
        if rows:
            form = self._form(connection, rows[0])
            driver_of(connection).cursor().executemany(form.sql, map(form.parameters, rows))

    def _form(self, connection: Connection, values: Values) -> _Form:
        key = (connection.dialect.name, *values)
        if key not in self._forms:
            self._forms[key] = _compiled(self._statement, connection.dialect, values)
        return self._forms[key]


def driver_of(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


class _Form(NamedTuple):
    sql: str
    constants: dict[str, Any]
    order: Sequence[str] | None
    """Of the parameters, for a driver that takes them by position."""
    to_driver: dict[str, _Convert]
    from_driver: dict[int, _Convert]

    def parameters(self, values: Values) -> Values | list[Any]:
        named = {**self.constants, **values}
        for name, convert in self.to_driver.items():
            named[name] = convert(named[name])
        return named if self.order is None else [named[name] for name in self.order]

    def converted(self, row: Row) -> Row:
        cells = list(row)
        for place, convert in self.from_driver.items():
            cells[place] = convert(cells[place])
        return tuple(cells)


def _compiled(statement: ClauseElement, dialect: Dialect, names: Iterable[str]) -> _Form:
    compiled = statement.compile(dialect=dialect, column_keys=list(names))
    assert isinstance(compiled, SQLCompiler) and not compiled.post_compile_params
    binds = {name: bind for bind, name in compiled.bind_names.items()}
    to_driver = {
        name: bind.type.dialect_impl(dialect).bind_processor(dialect)
        for name, bind in binds.items()
    }
    from_driver = [
        column.type.dialect_impl(dialect).result_processor(dialect, None)
        for column in getattr(statement, "exported_columns", ())
    ]
    return _Form(
        compiled.string,
        {name: bind.value for name, bind in binds.items() if not bind.required},
        compiled.positiontup,
        {name: convert for name, convert in to_driver.items() if convert},
        {place: convert for place, convert in enumerate(from_driver) if convert},
    )
