"""What a name in a formula stands for, and the nearest ones when it stands for nothing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

lazy from rapidfuzz.fuzz import ratio

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits
from frontdesk.slices.query.parsing import spelled
from frontdesk.slices.query.relations import Column, Measure, Path, Relation, Step, dotted

_NEAREST = 3
_LISTED = 40


class Named(NamedTuple):
    path: Path
    member: Column | Measure | None
    """None where the name ends at a link."""


class UnknownName(BadArguments):
    pass


def relation_at(root: Relation, path: Path) -> Relation:
    return path[-1].target if path else root


def resolve(root: Relation, base: Path, parts: Sequence[str]) -> Named | None:
    if len(parts) > limits.JOINS:
        raise BadArguments(f"A query may follow at most {limits.JOINS} links.")
    relation = relation_at(root, base)
    member = _member(relation, ".".join(parts))
    if member:
        return Named(base, member)
    name = among(parts[0], relation.step_names())
    if name:
        path = (*base, relation.step(name))
        return resolve(root, path, parts[1:]) if parts[1:] not in ([], ["*"]) else Named(path, None)
    if parts[1:] and among(parts[0], [relation.name]):
        return Named(base, None) if parts[1:] == ["*"] else resolve(root, base, parts[1:])
    for name in relation.implied:
        found = resolve(root, (*base, relation.step(name)), parts)
        if found:
            return found
    return None


def _member(relation: Relation, name: str) -> Column | Measure | None:
    members: dict[str, Column | Measure] = {
        each.formula: each for each in relation.columns if each.formula
    }
    members |= {each.name: each for each in relation.columns}
    members |= relation.measures
    found = among(name, members)
    return members[found] if found else None


def among(name: str, names: Iterable[str]) -> str | None:
    """Case matters only between names that differ in nothing else."""
    folded = name.casefold()
    alike = [each for each in names if each.casefold() == folded]
    return name if name in alike else next(iter(alike), None)


def unknown(
    root: Relation, base: Path, parts: Sequence[str], aliases: Iterable[str]
) -> UnknownName:
    path = base
    rest = list(parts)
    while rest[1:]:
        relation = relation_at(root, path)
        name = among(rest[0], relation.step_names())
        if not name:
            break
        path = (*path, relation.step(name))
        del rest[0]
    relation = relation_at(root, path)
    named_here = aliases if path == base else ()
    own = list(dict.fromkeys([*_names_of(relation), *named_here]))
    start = dotted(path[len(base) :], "")
    wanted = ".".join(rest)[:80]
    near = _further(relation, rest) or nearest(wanted, own + _names_beyond(relation))
    problem = f"There is no field {start}{wanted}."
    if near:
        problem += f" Did you mean {' or '.join(start + each for each in near)}?"
    listed = ", ".join(own[:_LISTED]) + (", …" if len(own) > _LISTED else "")
    links = ", ".join(name for name in relation.step_names() if name not in relation.implied[:1])
    problem += f" {relation.name} has: {listed}." if own else ""
    problem += f" Its links: {links}." if links else ""
    return UnknownName(problem if parts[1:] else f"{problem} Text goes in single quotes.")


def _names_of(relation: Relation) -> list[str]:
    names = [each.name for each in relation.columns] + list(relation.measures)
    if relation.implied:
        names += _names_of(relation.step(relation.implied[0]).target)
        return names
    return [spelled(name) for name in names]


def _steps(relation: Relation) -> list[Step]:
    return [relation.step(name) for name in relation.step_names()[:_LISTED]]


def _further(relation: Relation, parts: Sequence[str]) -> list[str]:
    """The same name, by way of a link that it skips."""
    steps = [each for each in _steps(relation) if among(parts[0], each.target.step_names())]
    return [".".join([each.name, *parts]) for each in steps[:_NEAREST] if parts[1:]]


def _names_beyond(relation: Relation) -> list[str]:
    return [f"{step.name}.{name}" for step in _steps(relation) for name in _names_of(step.target)]


def nearest(name: str, names: Sequence[str]) -> list[str]:
    def score(other: str) -> float:
        other = other.casefold()
        wanted = name.casefold()
        last = wanted.rpartition(".")[2]
        other_last = other.rpartition(".")[2]
        contained = 70 if len(last) > 2 and (last in other_last or other_last in last) else 0
        return max(ratio(wanted, other), ratio(last, other_last) - 5, contained) - other.count(".")

    ranked = sorted(dict.fromkeys(names), key=score, reverse=True)[:_NEAREST]
    return [each for each in ranked if score(each) >= max(60, score(ranked[0]) - 10)]
