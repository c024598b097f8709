"""From sqlglot's tree to ours. Whatever is not on the lists here is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import calls, limits, names, operators, syntax
from frontdesk.slices.query.aggregates import far_keys
from frontdesk.slices.query.calendar import Clock
from frontdesk.slices.query.casts import field_at
from frontdesk.slices.query.nodes import Node
from frontdesk.slices.query.parsing import DOT, parse, spelled, too_deep
from frontdesk.slices.query.relations import Column, Measure, Path, Relation, dotted

_HINTS: dict[type, str] = {
    exp.RegexpLike: "Regular expressions are not supported. Use like, ilike or in.",
    exp.RegexpILike: "Regular expressions are not supported. Use like, ilike or in.",
    exp.SimilarTo: "similar to is not supported. Use like, ilike or in.",
    exp.AtTimeZone: "Times are already in the user's zone. Leave out at time zone.",
    exp.JSONBExtract: "Use ->, as in doc->'a'->>'b'.",
    exp.JSONBExtractScalar: "Use ->, as in doc->'a'->>'b'.",
    exp.Star: "* can only stand alone in select, or in count(*).",
    exp.Tuple: "A list can only follow in. For several fields at once, join them with ||.",
}
_FORMS: dict[type, tuple[Callable[..., Node], frozenset[str]]] = syntax.FORMS | calls.FORMS


@dataclass(slots=True)
class Drawn:
    """What the formulas of one query have used so far."""

    grants: set[str] = field(default_factory=set)
    paths: set[Path] = field(default_factory=set)
    terms: int = 0


@dataclass(slots=True)
class Checker:
    """Checks formulas written for the row at `base`."""

    root: Relation
    clock: Clock
    drawn: Drawn = field(default_factory=Drawn)
    constants: Mapping[str, Node] = field(default_factory=dict)
    aliases: Mapping[str, Node] = field(default_factory=dict)
    aliases_first: bool = False
    base: Path = ()
    depth: int = 0

    def __call__(self, tree: Any) -> Node:
        self.drawn.terms += 1
        if self.depth > limits.DEPTH:
            raise too_deep()
        if self.drawn.terms > limits.TERMS * 4:
            raise BadArguments("The query has too many terms.")
        self.depth += 1
        try:
            return self._checked(tree)
        finally:
            self.depth -= 1

    def _checked(self, tree: Any) -> Node:
        if type(tree) is exp.Column and not tree.args.get("table"):
            return self._named(tree.name.split(DOT))
        form = _FORMS.get(type(tree))
        if form is None:
            kind = getattr(tree, "key", "This")
            raise BadArguments(_HINTS.get(type(tree), f"{kind} is not supported in a formula."))
        check, parts = form
        syntax.only(tree, parts)
        return check(self, tree)

    def preferring_fields(self) -> Checker:
        return replace(self, aliases_first=False)

    def find(self, parts: list[str]) -> names.Named | None:
        found = names.resolve(self.root, self.base, parts)
        if found:
            self.follow(found.path)
        return found

    def follow(self, path: Path) -> None:
        self.drawn.paths.update(path[:end] for end in range(1, len(path) + 1))
        if len(self.drawn.paths) > limits.JOINS:
            raise BadArguments(f"A query may follow at most {limits.JOINS} links.")
        for step in path:
            self.drawn.grants.add(step.target.name)
            self.drawn.grants.update(each.grant for each in step.near + step.far if each.grant)

    def member(self, path: Path, member: Column | Measure) -> Node:
        if member.grant:
            self.drawn.grants.add(member.grant)
        if isinstance(member, Column):
            return field_at(path, member)
        within = replace(self, base=path, aliases={}, constants={})
        node = within(parse(member.formula))
        return replace(node, format=member.format) if member.format else node

    def linked_row(self, tree: Any) -> Node | None:
        """If it names a link, a value that is null only where that leads to no row."""
        is_name = type(tree) is exp.Column and not names.among(tree.name, self.aliases)
        found = self.find(tree.name.split(DOT)) if is_name else None
        return far_keys(found.path)[0] if found and found.path and not found.member else None

    def _named(self, parts: list[str]) -> Node:
        name = ".".join(parts)
        alias = names.among(name, self.aliases)
        if alias and self.aliases_first:
            return self.aliases[alias]
        found = self.find(parts)
        if found and found.member:
            return self.member(found.path, found.member)
        if alias:
            return self.aliases[alias]
        if found:
            example = names.relation_at(self.root, found.path).columns[:1]
            field_of = dotted(found.path, *(spelled(each.name) for each in example))
            raise BadArguments(f"{name} is a link. Name one of its fields, such as {field_of}.")
        constant = names.among(name, self.constants)
        if constant:
            return self.constants[constant]
        raise names.unknown(
            self.root, self.base, parts, [*map(spelled, self.aliases), *self.constants]
        )

    def condition(self, tree: Any) -> Node:
        return operators.truth(self(tree))
