"""From a formula's text to sqlglot's tree, with sizes checked before any parsing."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from frontdesk.slices.arguments import BadArguments
from frontdesk.slices.query import limits
from frontdesk.slices.query.nodes import Direction

DOT = "\0"
"""Joins the parts of a name, which may have dots of their own."""
CALL = "call:"
"""Before a function's name. sqlglot then keeps the arguments as they were written."""

_WORD = re.compile(r"[^\W\d]\w*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_QUOTED = (TokenType.STRING, TokenType.IDENTIFIER, TokenType.BYTE_STRING, TokenType.HEREDOC_STRING)
_OPENERS = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.CASE)
_CLOSERS = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.END)
_ARRAY_DEPTH = {TokenType.L_BRACKET: 1, TokenType.R_BRACKET: -1}
_SYNTAX = frozenset(
    {"and", "or", "not", "in", "like", "ilike", "between", "is", "case", "when", "then", "else"}
    | {"filter", "over", "where", "group", "distinct", "from", "for", "by", "as", "any", "all"}
    | {"cast", "extract", "substring", "trim", "position", "interval", "both"}
)
_STATEMENTS = frozenset({"select", ";", "{", "}", "union"})
_NO_STATEMENTS = (
    "A formula has no subquery or statement. Use a link, an aggregate over a link such as"
    " count(sales) > 0, or then."
)

_DIALECT = Postgres()
# So that only a written NULLS FIRST puts them first.
_DIALECT.NULL_ORDERING = "nulls_are_last"


class Parsed(NamedTuple):
    tree: exp.Expr
    text: str
    """Without its alias or direction."""
    alias: str | None = None
    direction: Direction = Direction()


def parse(text: str) -> exp.Expr:
    formulas = parse_list(text)
    if len(formulas) > 1 or formulas[0].alias or formulas[0].direction != Direction():
        raise BadArguments("This must be one formula, with no alias or direction.")
    return formulas[0].tree


def parse_list(text: str) -> tuple[Parsed, ...]:
    """Formulas between commas, each with any alias or direction. The trees are shared."""
    if len(text) > limits.FORMULA_CHARS:
        raise BadArguments(f"A formula may have at most {limits.FORMULA_CHARS} characters.")
    if _UNSTORABLE.search(text):
        raise BadArguments("The formula has a character that no database can hold.")
    return _parse_list(text)


@lru_cache(maxsize=512)
def _parse_list(text: str) -> tuple[Parsed, ...]:
    try:
        return tuple(_parsed(text, tokens) for tokens in _between_commas(_tokens(text)))
    except RecursionError:
        raise too_deep() from None
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        where = f" near {near[:40]}" if near else ""
        raise BadArguments(f"This is not a valid expression{where}.") from None
    except SqlglotError:
        raise BadArguments("This is not a valid expression. Is a quote left open?") from None
    except BadArguments:
        raise
    except Exception:  # On some malformed text, sqlglot trips over its own half-built tree.
        raise BadArguments("This is not a valid expression.") from None


def too_deep() -> BadArguments:
    return BadArguments(f"A formula may be at most {limits.DEPTH} levels deep.")


def _tokens(text: str) -> list[Token]:
    """Each dotted name and each function's name becomes one token, whatever keywords are in it."""
    found = _DIALECT.tokenize(text)
    tokens: list[Token] = []
    for token in found:
        if token.token_type not in _QUOTED:
            token.text = token.text if token.token_type is TokenType.NUMBER else _at(text, token)
            if token.text.lower() in _STATEMENTS:
                raise BadArguments(_NO_STATEMENTS)
        if _UNSTORABLE.search(token.text):
            raise BadArguments("The formula has a character that no database can hold.")
        if _continues_name(tokens, token):
            tokens.pop()
            tokens[-1].token_type = TokenType.IDENTIFIER
            tokens[-1].text += DOT + token.text
            tokens[-1].end = token.end
            continue
        if token.token_type is TokenType.L_PAREN and _ends_with_function(tokens):
            tokens[-1].token_type = TokenType.VAR
            tokens[-1].text = CALL + tokens[-1].text.lower()
        tokens.append(token)
    return tokens


def _at(text: str, token: Token) -> str:
    written = text[token.start : token.end + 1]
    return written if _WORD.fullmatch(written) else token.text


def _is_word(token: Token) -> bool:
    return token.token_type not in _QUOTED and bool(_WORD.fullmatch(token.text))


def _is_name(token: Token) -> bool:
    return token.token_type is TokenType.IDENTIFIER or _is_word(token)


def _continues_name(tokens: list[Token], token: Token) -> bool:
    if len(tokens) < 2 or tokens[-1].token_type is not TokenType.DOT or not _is_name(tokens[-2]):
        return False
    return _is_name(token) or token.token_type is TokenType.STAR


def _ends_with_function(tokens: list[Token]) -> bool:
    if not tokens or not _is_word(tokens[-1]) or tokens[-1].text.lower() in _SYNTAX:
        return False
    is_type = len(tokens) > 1 and tokens[-2].token_type in (TokenType.DCOLON, TokenType.ALIAS)
    return not is_type


def _between_commas(tokens: list[Token]) -> list[list[Token]]:
    formulas: list[list[Token]] = [[]]
    depth = 0
    arrays = 0
    for token in tokens:
        arrays += _ARRAY_DEPTH.get(token.token_type, 0)
        if not 0 <= arrays <= 1:  # Each level would double the time to parse.
            raise BadArguments("An array cannot hold another, and its brackets must match.")
        depth += (token.token_type in _OPENERS) - (token.token_type in _CLOSERS)
        if depth > limits.DEPTH:
            raise too_deep()
        if token.token_type is TokenType.COMMA and depth == 0:
            formulas.append([])
        else:
            formulas[-1].append(token)
    return formulas


def _parsed(text: str, tokens: list[Token]) -> Parsed:
    alias = None
    direction = Direction()
    if len(tokens) > 2 and tokens[-2].token_type is TokenType.ALIAS:
        if not (_is_name(tokens[-1]) or tokens[-1].token_type is TokenType.STRING):
            raise BadArguments("A name must follow as.")
        alias = tokens[-1].text.replace(DOT, ".")
        del tokens[-2:]
    else:
        nulls_first = _drop_ending(tokens, "nulls", "first")
        _drop_ending(tokens, "nulls", "last")
        descending = _drop_ending(tokens, "desc")
        _drop_ending(tokens, "asc")
        direction = Direction(descending, nulls_first)
    if not tokens:
        raise BadArguments("A formula is empty.")
    written = text[tokens[0].start : tokens[-1].end + 1]
    tree = _tree(text, tokens)
    if isinstance(tree, exp.Alias) and alias is None:
        return Parsed(tree.this, written, tree.alias.replace(DOT, "."), direction)
    return Parsed(tree, written, alias, direction)


def _drop_ending(tokens: list[Token], *ending: str) -> bool:
    last = tokens[-len(ending) :]
    if len(tokens) == len(last) or not all(map(_is_word, last)):
        return False
    if tuple(token.text.lower() for token in last) != ending:
        return False
    del tokens[-len(ending) :]
    return True


def _tree(text: str, tokens: list[Token]) -> exp.Expr:
    if len(tokens) == 1 and tokens[0].token_type in (TokenType.IDENTIFIER, TokenType.VAR):
        return exp.Column(this=exp.Identifier(this=tokens[0].text, quoted=True))
    # Within brackets, a first word such as `comment` or `set` cannot start a statement.
    end = tokens[-1].end
    opening = Token(TokenType.L_PAREN, "(")
    closing = Token(TokenType.R_PAREN, ")", start=end, end=end)
    (tree,) = _DIALECT.parser().parse([opening, *tokens, closing], text)
    if not isinstance(tree, exp.Paren):
        raise BadArguments("This is not a valid expression. Do its brackets match?")
    inner: exp.Expr = tree.this
    return inner


@cache
def _is_reserved(word: str) -> bool:
    if word in _SYNTAX or word in ("end", "asc", "desc"):
        return True
    try:
        return not isinstance(parse(f"{word} + 1").this, exp.Column)
    except BadArguments:
        return True


def spelled(name: str) -> str:
    """A name as a formula must have it."""
    is_keyword = name.upper() in _DIALECT.tokenizer_class.KEYWORDS
    if _WORD.fullmatch(name) and not (is_keyword and _is_reserved(name.lower())):
        return name
    return '"' + name.replace('"', '""') + '"'
