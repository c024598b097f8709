"""How large a query may be. Each limit is far above what a question needs."""

FORMULA_CHARS = 8_000
QUERY_CHARS = 32_000
DEPTH = 32
"""Of brackets, calls and operators within one another. A chain of `and` or `or` counts as one."""
TERMS = 2_500
"""In one formula, with its measures and aliases written out."""
COLUMNS = 200
STEPS = 6
"""A query and its `then`s."""
JOINS = 48
TEXT_GROWTH = 200
"""How many times longer than a field the text made from it can get."""
STATEMENT_PARTS = 60_000
