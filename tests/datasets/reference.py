"""Random queries, each with its meaning in plain Python: loops over rows, and exact fractions."""

import operator
import statistics
from fractions import Fraction
from functools import cmp_to_key
from typing import Any, NamedTuple

from tests.datasets.world import WORDS, follow, steps_from

COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">=": operator.ge}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
TOTALS = {
    "count": len,
    "sum": sum,
    "min": min,
    "max": max,
    "avg": lambda values: Fraction(sum(values), len(values)),
    "median": lambda values: statistics.median(map(Fraction, values)),
}


class Formula(NamedTuple):
    text: str
    value: Any
    """Of a row's bindings (a row for each path), or for an aggregate of a group's list of them."""
    paths: frozenset = frozenset()


def strictly(text, function, *parts):
    def value(at):
        values = [part.value(at) for part in parts]
        return None if None in values else function(*values)

    return Formula(text, value, frozenset().union(*(part.paths for part in parts)))


def constant(text, value):
    return Formula(text, lambda at: value)


class Writer:
    """`steps` limits the links that it follows, and spells them."""

    def __init__(self, random, rows, table, steps=None):
        self.random = random
        self.rows = rows
        self.table = table
        self.steps = steps

    def table_at(self, path):
        table = self.table
        for name in path:
            table = steps_from(table)[name][0]
        return table

    def is_many(self, path):
        return steps_from(self.table_at(path[:-1]))[path[-1]][1]

    def wander(self, path=(), many=False, most=2):
        for _ in range(self.random.randint(0, most)):
            steps = steps_from(self.table_at(path))
            names = [name for name in steps if many or not steps[name][1]]
            names = [name for name in names if self.steps is None or (*path, name) in self.steps]
            path = (*path, self.random.choice(names)) if names else path
        return path

    def field(self, path, name):
        def value(at):
            cell = at[path] and at[path][name]
            return Fraction(cell) if name == "money" and cell is not None else cell

        spelled = (self.steps or {}).get(path, path)
        return Formula(".".join([*spelled, name]), value, frozenset([path]))

    def number(self, path, others):
        """It always has a field of `path`."""
        first = self.field(path, self.random.choice(["n", "money"]))
        roll = self.random.random()
        if roll < 0.5:
            return first
        if roll < 0.6:
            return Formula(
                f"coalesce({first.text}, 7)", lambda at: _or(first.value(at), 7), first.paths
            )
        second = self.field(self.random.choice(others), self.random.choice(["n", "money"]))
        sign = self.random.choice(list(ARITHMETIC))
        return strictly(f"({first.text} {sign} {second.text})", ARITHMETIC[sign], first, second)

    def key(self):
        path = self.wander()
        day = self.field(path, "day")
        month = strictly(f"date_trunc('month', {day.text})", lambda d: d.replace(day=1), day)
        return self.random.choice([self.field(path, "word"), self.number(path, [path]), month])

    def test(self, paths):
        path = self.random.choice(paths)
        sign = self.random.choice(list(COMPARISONS))
        word = self.random.choice(WORDS)
        roll = self.random.random()
        if roll < 0.2:
            return self.either(self.test(paths), self.test(paths))
        if roll < 0.3:
            missing = self.field(path, "word")
            return Formula(
                f"{missing.text} is null", lambda at: missing.value(at) is None, missing.paths
            )
        if roll < 0.5:
            left, right = self.field(path, "word"), constant(f"'{word}'", word)
        elif roll < 0.65:
            left, right = self.field(path, "day"), self.field(self.random.choice(paths), "day")
        else:
            left, right = self.number(path, paths), constant("0.2", Fraction(1, 5))
        return strictly(f"{left.text} {sign} {right.text}", COMPARISONS[sign], left, right)

    def either(self, left, right):
        word, decisive = self.random.choice([("and", False), ("or", True)])

        def value(at):
            values = [left.value(at), right.value(at)]
            return decisive if decisive in values else None if None in values else not decisive

        return Formula(f"({left.text} {word} {right.text})", value, left.paths | right.paths)

    def bindings(self, row, paths):
        """Every way to pick a row for each path, as left joins do."""
        found = [{(): row}]
        starts = {path[: end + 1] for path in paths for end in range(len(path))}
        for path in sorted(starts, key=len):
            table = self.table_at(path[:-1])
            found = [
                at | {path: each}
                for at in found
                for each in follow(self.rows, table, at[path[:-1]], path[-1]) or [None]
            ]
        return found

    def aggregate(self, grain, name=None):
        coarser = [grain, self.wander(grain)]
        if grain and self.is_many(grain):
            coarser.append(grain[:-1])
        name = name or self.random.choice([*TOTALS, "sum", "count"])
        operand = self.number(grain, coarser)
        text = f"{name}({operand.text})"
        distinct = name in ("count", "sum") and self.random.random() < 0.2
        if distinct:
            text = f"{name}(distinct {operand.text})"
        elif name == "count" and self.random.random() < 0.6 and self.steps is None:
            operand = constant("", 1)
            text = f"count({'.'.join(grain) or self.field((), 'team').text})"
        condition = constant("", True)
        if self.random.random() < 0.45:
            condition = self.test([*coarser, *coarser, self.wander(many=True)])
            text += f" filter (where {condition.text})"

        def value(group):
            paths = {grain} | operand.paths | condition.paths
            once = {
                id(at[grain]): operand.value(at)
                for outer in group
                for at in self.bindings(outer[()], paths)
                if at[grain] is not None and condition.value(at)
            }
            values = [each for each in once.values() if each is not None]
            values = set(values) if distinct else values
            return TOTALS[name](values) if values or name == "count" else None

        return Formula(text, value)

    def own_test(self):
        grain = self.wander(many=True, most=3)
        if not any(self.is_many(grain[: end + 1]) for end in range(len(grain))):
            return self.test([(), self.wander()])
        total = self.aggregate(grain, self.random.choice([None, "count"]))
        own = Formula(total.text, lambda at: total.value([at]))
        sign = self.random.choice([*COMPARISONS])
        bound = self.random.choice([0, 1, 2])
        return strictly(f"{own.text} {sign} {bound}", COMPARISONS[sign], own, constant("", bound))

    def query(self):
        """The arguments, and the rows that they should give."""
        random = self.random
        where = random.choice([constant("", True), self.test([(), self.wander()]), self.own_test()])
        if where.text and random.random() < 0.3:
            where = self.either(where, self.own_test())
        keys = [self.key() for _ in range(random.randint(0, 2))]
        totals = [
            self.aggregate(self.wander(many=True, most=3)) for _ in range(random.randint(0, 3))
        ]
        keys = keys or ([] if totals else [self.key()])
        paths = where.paths.union(*(key.paths for key in keys))
        rows = [at for row in self.rows[self.table] for at in self.bindings(row, paths)]
        rows = [at for at in rows if where.value(at)]
        names = [f"c{index}" for index in range(len(keys) + len(totals))]
        select = [f"{each.text} as {name}" for each, name in zip(keys + totals, names, strict=True)]
        query = {"select": select, "where": where.text}
        result = [[key.value(at) for key in keys] for at in rows]
        if totals:
            groups = {} if keys else {(): []}
            for key, at in zip(result, rows, strict=True):
                groups.setdefault(tuple(key), []).append(at)
            if random.random() < 0.3:
                least = self.aggregate(self.wander(many=True))
                query["having"] = f"{least.text} >= 1"
                groups = {k: g for k, g in groups.items() if _or(least.value(g), 0) >= 1}
            result = [
                [*key, *(each.value(group) for each in totals)] for key, group in groups.items()
            ]
        elif random.random() < 0.5:
            query["distinct"] = True
            result = [list(row) for row in {tuple(row) for row in result}]
        place = random.randrange(len(names))
        descending = random.random() < 0.5
        query["order"] = [names[place] + " desc" * descending]
        result.sort(key=cmp_to_key(lambda a, b: _before(a, b, place, descending)))
        if random.random() < 0.3:
            query["limit"] = random.randint(1, 5)
            result = result[: query["limit"]]
        if random.random() < 0.3:
            name = names[place]
            query["then"] = {
                "select": [*names, f"rank() over (order by {name}) as r", f"count({name}) over ()"]
            }
            column = [row[place] for row in result if row[place] is not None]
            result = [
                [*row, 1 + sum(row[place] is None or v < row[place] for v in column), len(column)]
                for row in result
            ]
        return query, result


def _or(value, otherwise):
    return otherwise if value is None else value


def _before(a, b, place, descending):
    """Nulls come last, and the columns in turn break ties."""
    for index, sign in [(place, -1 if descending else 1), *((i, 1) for i in range(len(a)))]:
        if a[index] != b[index]:
            if None in (a[index], b[index]):
                return 1 if a[index] is None else -1
            return sign if a[index] > b[index] else -sign
    return 0
