"""One dataset for one user. A field or a link that the user may not read does not exist here."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from sqlglot import exp
lazy from django.db.backends.sqlite3._functions import register

from frontdesk.core.actor import Actor
from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.contract import SliceContext, holds
from frontdesk.slices.datasets import knowledge
from frontdesk.slices.datasets.dataset import Dataset, Field, Link
from frontdesk.slices.datasets.probing import probe, some_texts
from frontdesk.slices.datasets.sources import Source, source_of
from frontdesk.slices.query.names import among, nearest
from frontdesk.slices.query.parsing import CALL, DOT, parse
from frontdesk.slices.query.relations import Column, Measure, Relation, Step
from frontdesk.slices.sql.sessions import Session
from frontdesk.slices.sql.sqlite import SqliteSession
from frontdesk.slices.zones import zone


class Way(NamedTuple):
    """A step, as far as declarations alone tell it."""

    target: str
    many: bool
    near: tuple[str, ...]
    far: tuple[str, ...]


class Links:
    """The links that a user may follow, in both directions. It needs no database."""

    def __init__(self, datasets: Mapping[str, Dataset], actor: Actor) -> None:
        self.datasets = datasets
        self._actor = actor
        self._into: dict[str, list[tuple[str, str, Link]]] = defaultdict(list)
        for id, dataset in datasets.items():
            for name, link in dataset.links.items():
                self._into[link.target].append((id, name, link))

    def ways_from(self, id: str) -> dict[str, Way]:
        ways = {
            name: Way(link.target, False, link.columns, link.target_columns)
            for name, link in self.datasets[id].links.items()
            if self._is_open(id, link)
        }
        back = [each for each in self._into[id] if self._is_open(each[0], each[2])]
        counts = Counter(source for source, _, _ in back)
        for source, name, link in back:
            is_clear = counts[source] == 1 and not among(source, ways)
            way = Way(source, True, link.target_columns, link.columns)
            ways.setdefault(source if is_clear else f"{source}_{name}", way)
        return ways

    def may_read(self, id: str, name: str) -> bool:
        roles = self.datasets[id].field_roles
        declared = among(name, roles)
        return declared is None or holds(self._actor, roles[declared])

    def _is_open(self, id: str, link: Link) -> bool:
        return (
            link.target in self.datasets
            and all(self.may_read(id, name) for name in link.columns)
            and all(self.may_read(link.target, name) for name in link.target_columns)
        )

    def has_measure(self, id: str, name: str, within: tuple[tuple[str, str], ...] = ()) -> bool:
        """Whether the user may read it and all that it names. Filtered to one row, it tells all."""
        if (id, name) in within:
            raise ValueError(f"{id}: the measure {name} is defined by itself")
        if not self.may_read(id, name):
            return False
        try:
            tree = parse(self.datasets[id].fields[name].formula or "")
        except BadArguments as error:
            raise ValueError(f"{id}: the measure {name}: {error}") from None
        names = [each.name.split(DOT) for each in tree.find_all(exp.Column)]
        return all(self._is_known(id, parts, (*within, (id, name))) for parts in names)

    def _is_known(self, id: str, parts: list[str], within: tuple[tuple[str, str], ...]) -> bool:
        first, *rest = parts
        fields = self.datasets[id].fields
        measure = among(first, [name for name in fields if fields[name].formula])
        if measure and not rest:
            return self.has_measure(id, measure, within)
        ways = self.ways_from(id)
        way = among(first, ways)
        if way and rest:
            return rest == ["*"] or self._is_known(ways[way].target, rest, within)
        if rest:
            return first.casefold() == id.casefold() and self._is_known(id, rest, within)
        return self.may_read(id, first)


@contextmanager
def session_for(source: Source, context: SliceContext, deadline: float) -> Iterator[Session]:
    # MySQL would move a TIMESTAMP by a zone that it may not know.
    name = "UTC" if source.database.kind == "mysql" else str(zone(context.time_zone))
    with source.database.session(name, deadline) as session:
        if source.from_django and isinstance(session, SqliteSession):
            session.install(register)
        yield session


class Visible(Relation):
    def __init__(
        self,
        dataset: Dataset,
        context: SliceContext,
        links: Links,
        relation: Callable[[str], Visible],
    ) -> None:
        self.dataset = dataset
        self.source = source_of(dataset, context)
        self.ways = links.ways_from(dataset.id)
        self._context = context
        self._links = links
        self._relation = relation
        self._measures: Mapping[str, Measure] | None = None
        by_user = self.source.database.kind == "sqlite"
        found = knowledge.remembered(self.source, "columns", by_user, self._probe)
        self._check_names([each.name for each in found])
        allowed = [each for each in found if links.may_read(dataset.id, each.name)]
        super().__init__(dataset.id, list(map(self._described, allowed)), self.source.statement)

    @property
    def measures(self) -> Mapping[str, Measure]:
        # Not a cached_property, whose one lock a slow database would hold against all users.
        if self._measures is None:
            self._measures = self._readable_measures()
        return self._measures

    def _readable_measures(self) -> Mapping[str, Measure]:
        return {
            name: Measure(name, field.formula, field.format, field.description, self._grant(name))
            for name, field in self.dataset.fields.items()
            if field.formula
            and self._links.has_measure(self.name, name)
            and self._is_whole(name, field.formula)
        }

    def step_names(self) -> Sequence[str]:
        return list(self.ways)

    def step(self, name: str) -> Step:
        if name not in self.steps:
            way = self.ways[name]
            target = self._relation(way.target)
            if target.source.database is not self.source.database:
                raise ValueError(f"{self.name}: the link {name} leads to another database")
            near = self._columns(name, way.near)
            self.steps[name] = Step(name, way.many, target, near, target._columns(name, way.far))
        return self.steps[name]

    def keys(self) -> Sequence[Sequence[str]]:
        ways = [way for way in self.ways.values() if way.many]
        return [[each.name for each in self._columns("into it", way.near)] for way in ways]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {each.name: each for each in self.columns}

    def _columns(self, link: str, names: Sequence[str]) -> tuple[Column, ...]:
        found = [among(name, self._by_name) for name in names]
        if None in found:
            raise ValueError(f"{self.name}: the link {link} needs the columns {list(names)}")
        return tuple(self._by_name[name] for name in found if name)

    def _is_whole(self, measure: str, formula: str) -> bool:
        """`count(sales)` ends in no field, but in a link that may be closed to this user."""
        for column in parse(formula).find_all(exp.Column):
            *steps, last = column.name.split(DOT)
            relation = self
            for step in steps:
                name = among(step, relation.ways)
                relation = self._relation(relation.ways[name].target) if name else relation
            known = [*relation._by_name, *relation.ways, *relation.dataset.fields]
            if among(last, [*known, relation.name, "*"]):
                continue
            is_counted = getattr(column.parent, "name", "") == f"{CALL}count"
            may_be_link = is_counted or isinstance(column.parent, exp.Is)
            if may_be_link or callable(relation.dataset.sql):
                return False
            near = " or ".join(nearest(last, known)) or "another"
            raise ValueError(
                f"{self.name}: the measure {measure} names {last}. Did you mean {near}?"
            )
        return True

    def _probe(self) -> list[Column]:
        deadline = time.monotonic() + self.dataset.seconds
        with session_for(self.source, self._context, deadline) as session:
            return probe(session, self.source.statement)

    def _sample(self, column: Column) -> list[str]:
        def look() -> list[str]:
            # Where a few rows take this long, only a query that narrows them can succeed.
            deadline = time.monotonic() + self.dataset.seconds / 4
            with (
                suppress(TimeoutError),
                session_for(self.source, self._context, deadline) as session,
            ):
                return some_texts(session, self.source.statement, column)
            return []

        return knowledge.remembered(self.source, f"texts of {column.name}", True, look)

    def _check_names(self, names: list[str]) -> None:
        """A role on a misspelled field would leave the real one open to all."""
        id = self.dataset.id
        repeated = [name for name, count in Counter(names).items() if count > 1]
        if repeated:
            raise ValueError(f"{id}: the statement has two columns called {repeated[0]}")
        for name, field in self.dataset.fields.items():
            if field.formula and among(name, names):
                raise ValueError(f"{id}: the measure {name} has the name of a column")
            # A function may give this user fewer columns than others.
            is_optional = field.role is None and callable(self.dataset.sql)
            if not field.formula and not is_optional and not among(name, names):
                near = " or ".join(nearest(name, names)) or f"one of {', '.join(names)}"
                raise ValueError(f"{id}: the statement has no column {name}. Did you mean {near}?")

    def _described(self, column: Column) -> Column:
        name = among(column.name, self.dataset.fields)
        field = self.dataset.fields[name] if name else Field()
        is_money = field.format == "money" and column.type == "float"
        linked = [each for way in self.ways.values() for each in way.near]
        is_id = column.type == "integer" and among(column.name, linked)
        is_free_text = column.type == "text" and column.stored in ("", "padded", "other")
        return replace(
            column,
            sample=partial(self._sample, column) if is_free_text and not field.type else None,
            zone=self.dataset.stored_zone,
            declared=field.type or column.declared or ("decimal" if is_money else None),
            format=field.format or ("id" if is_id else None),
            description=field.description,
            grant=self._grant(name) if name else None,
        )

    def _grant(self, name: str) -> str | None:
        return f"{self.dataset.id}.{name}" if name in self.dataset.field_roles else None
