"""The closed list of a formula's operators, constants and keywords."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from sqlglot import exp

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import documents, functions, operators, texts, times
from frontdesk.slices.query.casts import cast, rounded
from frontdesk.slices.query.conversions import coerce, instant, number
from frontdesk.slices.query.nodes import NULL, Node, Value, call, not_null, whole, words
from frontdesk.slices.query.parsing import CALL
from frontdesk.slices.query.relations import Type
lazy from frontdesk.slices.query.checking import Checker

_TYPES: dict[str, Type] = {"DATE": "date", "TIME": "time", "BOOLEAN": "boolean"}
_TYPES |= dict.fromkeys(("INT", "BIGINT", "SMALLINT"), "integer")
_TYPES |= dict.fromkeys(("FLOAT", "DOUBLE"), "float")
_TYPES |= dict.fromkeys(("TEXT", "VARCHAR", "UUID", "JSON", "JSONB"), "text")
_TYPES |= dict.fromkeys(("TIMESTAMP", "TIMESTAMPTZ", "DATETIME"), "datetime")
_TYPES |= {"DECIMAL": "decimal", "INTERVAL": "interval"}


def only(tree: exp.Expr, parts: Collection[str]) -> None:
    """sqlglot reads many dialects' extras. None may be dropped unseen."""
    for part, value in tree.args.items():
        if value and part not in parts:
            raise BadArguments(f"This form of {tree.key} is not supported.")


def _literal(check: Checker, tree: exp.Expr) -> Node:
    is_number = isinstance(tree, exp.Literal) and not tree.is_string
    return number(tree.this) if is_number else words(tree.this)


def _binary(combine: Callable[..., Node], check: Checker, tree: exp.Expr) -> Node:
    return combine(check(tree.this), check(tree.expression))


def _comparison(op: str, check: Checker, tree: exp.Expr) -> Node:
    return _quantified(check, tree, partial(operators.compare, op))


def _quantified(check: Checker, tree: exp.Expr, test: Callable[[Node, Node], Node]) -> Node:
    """Also against `any (array[...])`."""
    left = check(tree.this)
    right = tree.expression
    if isinstance(right, exp.Anonymous) and right.name.lower() == "all":
        functions.check_count("all", right.expressions, 1, 1)
        right = exp.All(this=right.expressions[0].copy())  # sqlglot takes it for a function.
    if not isinstance(right, exp.Any | exp.All):
        return test(left, check(right))
    array = right.this.unnest()
    is_any = isinstance(right, exp.Any)
    is_membership = isinstance(tree, exp.EQ if is_any else exp.NEQ)
    if is_membership and not isinstance(array, exp.Array | exp.Literal):
        found = documents.has_item(check(array), left)
        return found if is_any else operators.logic("not", found)
    tests = [test(left, each) for each in _items(check, array)]
    return operators.logic("or" if is_any else "and", *tests)


def _items(check: Checker, tree: exp.Expr) -> list[Node]:
    if not isinstance(tree, exp.Array) or not tree.expressions:
        raise BadArguments("Write any (array['a', 'b']), tags @> array['a'] or doc->>'a' = 'b'.")
    return [check(each) for each in tree.expressions]


def _has_items(op: str, check: Checker, tree: exp.Expr) -> Node:
    array = check(tree.this)
    items = _items(check, tree.expression)
    return operators.logic(op, *(documents.has_item(array, each) for each in items))


def _member(check: Checker, tree: exp.Expr) -> Node:
    """sqlglot makes a path of a written key."""
    node = check(tree.this)
    if not isinstance(tree.expression, exp.JSONPath):
        return documents.member(node, check(tree.expression))
    for step in tree.expression.expressions[1:]:
        node = documents.member(
            node, whole(step.this) if type(step.this) is int else words(step.this)
        )
    return node


def _chain(tree: exp.Expr) -> list[exp.Expr]:
    """The operands of `a and b and c`, which sqlglot nests one level for each."""
    operands = []
    kind = type(tree)
    while type(tree) is kind:
        operands.append(tree.expression)
        tree = tree.this
    return [tree, *reversed(operands)]


def _connective(op: str, check: Checker, tree: exp.Expr) -> Node:
    return operators.logic(op, *map(check, _chain(tree)))


def _negated_if(tree: exp.Expr, node: Node) -> Node:
    return operators.logic("not", node) if tree.args.get("negate") else node


def _is(check: Checker, tree: exp.Expr) -> Node:
    node = check.linked_row(tree.this) or check(tree.this)
    if isinstance(tree.expression, exp.Null):
        node = coerce(node, "text") if node.type == "null" else node
        return not_null(node) if tree.args.get("negate") else call("is_null", "boolean", node)
    if not isinstance(tree.expression, exp.Boolean):
        raise BadArguments("is can only be followed by null, true, false or distinct from.")
    return _negated_if(tree, operators.same(operators.truth(node), check(tree.expression)))


def _like(check: Checker, tree: exp.Expr, escape: str = "\\") -> Node:
    def test(node: Node, pattern: Node) -> Node:
        return _negated_if(tree, texts.matches(node, pattern, isinstance(tree, exp.ILike), escape))

    return _quantified(check, tree, test)


def _escape(check: Checker, tree: exp.Expr) -> Node:
    if not isinstance(tree.this, exp.Like | exp.ILike):
        raise BadArguments("escape can only follow like or ilike.")
    return _like(check, tree.this, texts.written(check(tree.expression), "The escape"))


def _between(check: Checker, tree: exp.Expr) -> Node:
    node = check(tree.this)
    low = operators.compare("ge", node, check(tree.args["low"]))
    return operators.logic("and", low, operators.compare("le", node, check(tree.args["high"])))


def _in(check: Checker, tree: exp.Expr) -> Node:
    return operators.within(check(tree.this), [check(each) for each in tree.expressions])


def _case(check: Checker, tree: exp.Expr) -> Node:
    subject = check(tree.this) if tree.this else None
    branches = []
    for branch in tree.args["ifs"]:
        test = operators.compare("eq", subject, check(branch.this)) if subject else None
        branches.append((test or check(branch.this), check(branch.args.get("true"))))
    default = tree.args.get("default")
    return operators.case(branches, check(default) if default else None)


def _cast(check: Checker, tree: exp.Expr) -> Node:
    target = tree.args["to"]
    type = _TYPES.get(getattr(target.this, "name", ""))
    if type is None:
        raise BadArguments(f"A cast can be to {', '.join(_TYPES).lower()}.")
    node = cast(check(tree.this), type)
    if type != "decimal" or not target.expressions:
        return node
    places = check(target.expressions[1].this) if target.expressions[1:] else number("0")
    return rounded(node, functions.written_count(places, "The places", 0, 20))


def _interval(check: Checker, tree: exp.Expr) -> Node:
    amount = texts.written(check(tree.this), "An interval")
    unit = tree.args.get("unit")
    return coerce(words(f"{amount} {unit.name if unit else ''}"), "interval")


def _extract(check: Checker, tree: exp.Expr) -> Node:
    return part_of(check, words(tree.this.name), tree.expression)


def part_of(check: Checker, unit: Node, tree: Any) -> Node:
    if not (isinstance(tree, exp.Anonymous) and tree.name == f"{CALL}age"):
        return times.extracted(unit, check(tree))
    functions.check_count("age", tree.expressions, 1, 2)
    dates = [_today(check, tree), *map(check, tree.expressions)]
    return times.part_of_age(unit, *dates[-2:])


def _substring(check: Checker, tree: exp.Expr) -> Node:
    start = tree.args.get("start")
    length = tree.args.get("length")
    first = check(start) if start else number("1")
    return texts.substring(check(tree.this), first, check(length) if length else None)


def _trim(check: Checker, tree: exp.Expr) -> Node:
    op = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(tree.args.get("position") or "", "trim")
    return texts.trimmed(op, check(tree.this), check(tree.expression) if tree.expression else None)


def _today(check: Checker, tree: exp.Expr) -> Node:
    return Value(type="date", value=check.clock.today)


def now(check: Checker, tree: exp.Expr) -> Node:
    return instant(Value(type="wall", value=check.clock.now().replace(microsecond=0)))


def form(check: Callable[..., Node], parts: str = "") -> tuple[Callable[..., Node], frozenset[str]]:
    return check, frozenset(parts.split())


def _operator(combine: Callable[..., Node]) -> tuple[Callable[..., Node], frozenset[str]]:
    return form(partial(_binary, combine), "this expression typed safe")


_ARITHMETIC = {exp.Add: "add", exp.Sub: "subtract", exp.Mul: "multiply", exp.Div: "divide"}
_COMPARISONS = {exp.EQ: "eq", exp.NEQ: "ne", exp.LT: "lt", exp.LTE: "le"}
_COMPARISONS |= {exp.GT: "gt", exp.GTE: "ge"}
_PAIR = "this expression"

FORMS: dict[type, tuple[Callable[..., Node], frozenset[str]]] = {
    **{kind: _operator(partial(operators.arithmetic, op)) for kind, op in _ARITHMETIC.items()},
    **{kind: form(partial(_comparison, op), _PAIR) for kind, op in _COMPARISONS.items()},
    exp.Mod: _operator(functions.FUNCTIONS["mod"]),
    exp.Pow: _operator(functions.FUNCTIONS["power"]),
    exp.NullSafeEQ: _operator(operators.same),
    exp.NullSafeNEQ: _operator(lambda *pair: operators.logic("not", operators.same(*pair))),
    exp.DPipe: form(lambda check, tree: texts.joined(*map(check, _chain(tree))), f"{_PAIR} safe"),
    exp.And: form(partial(_connective, "and"), _PAIR),
    exp.Or: form(partial(_connective, "or"), _PAIR),
    exp.Not: form(lambda check, tree: operators.logic("not", check(tree.this)), "this"),
    exp.Neg: form(lambda check, tree: operators.negated(check(tree.this)), "this"),
    exp.Paren: form(lambda check, tree: check(tree.this), "this"),
    exp.Literal: form(_literal, "this is_string"),
    exp.ByteString: form(_literal, "this"),
    exp.RawString: form(_literal, "this"),
    exp.Null: form(lambda check, tree: NULL),
    exp.Boolean: form(lambda check, tree: Value(type="boolean", value=bool(tree.this)), "this"),
    exp.Is: form(_is, f"{_PAIR} negate"),
    exp.Like: form(_like, f"{_PAIR} negate"),
    exp.ILike: form(_like, f"{_PAIR} negate"),
    exp.Escape: form(_escape, _PAIR),
    exp.Between: form(_between, "this low high"),
    exp.In: form(_in, "this expressions"),
    exp.JSONExtract: form(_member, f"{_PAIR} only_json_types"),
    exp.JSONExtractScalar: form(_member, f"{_PAIR} only_json_types"),
    exp.ArrayContainsAll: form(partial(_has_items, "and"), _PAIR),
    exp.ArrayOverlaps: form(partial(_has_items, "or"), _PAIR),
    exp.Case: form(_case, "this ifs default"),
    exp.Cast: form(_cast, "this to"),
    exp.Interval: form(_interval, "this unit"),
    exp.Extract: form(_extract, f"{_PAIR} uses_session_timezone zero_based_dow"),
    exp.Substring: form(_substring, "this start length"),
    exp.Trim: form(_trim, f"{_PAIR} position"),
    exp.StrPosition: form(
        lambda check, tree: texts.position(check(tree.this), check(tree.args["substr"])),
        "this substr",
    ),
    exp.CurrentDate: form(_today),
    exp.CurrentTimestamp: form(now),
    exp.Localtimestamp: form(now),
}
