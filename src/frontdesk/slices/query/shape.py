"""What a model is told about queries. It is in every request, so each word has a price."""

from typing import Any

_TEXTS = {"type": "array", "items": {"type": "string"}}
_PARTS: dict[str, Any] = {
    "select": _TEXTS,
    "where": {"type": "string"},
    "having": {"type": "string"},
    "order": _TEXTS,
    "limit": {"type": "integer"},
    "distinct": {"type": "boolean"},
    "then": {"type": "object"},
}

QUERY_SCHEMA: dict[str, Any] = {"type": "object", "properties": _PARTS}
COMPUTE_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "from": {"type": "string"},
        "join": {"type": "string"},
        **_PARTS,
        "offset": {"type": "integer"},
    },
}

GUIDE = """\
A query: {"select": ["customer.state", "date_trunc('month', day) as month", \
"sum(price) as revenue"], "where": "day >= '2026-01-01' and customer.name ilike '%son%'", \
"having": "count(*) > 5", "order": ["revenue desc"], "limit": 10}
- Formulas are PostgreSQL expressions, with no FROM, join or subquery. With an aggregate, rows are \
grouped by the other selects. / never truncates, x/0 is null, date - date is days, nulls sort last.
- link.field follows a link to one row. many.field goes back to many rows, only inside an \
aggregate: sum(sales.price), count(sales), avg(sales.price) filter (where sales.day > joined). \
Both chain to any depth. Rows with none stay. In where, such an aggregate is each row's own: \
"count(sales) = 0".
- An aggregate counts each row that it takes fields from once: from sales, sum(product.cost) \
counts a product once, and sum(price - product.cost) a sale once.
- then is another query over this one's whole result, by its column names. Use it to aggregate \
twice or to filter on a window.
- Also: median, count(distinct), string_agg, case, extract, interval, current_date, doc->>'key', \
'a' = any(tags), and rank, row_number, lag and aggregates with over."""

COMPUTE_GUIDE = """\
Runs a query on all rows of an earlier result: from is its name, such as r1. join "r2 on store = \
r2.store" (a left join; or "inner r2 on", "full r2 on") adds columns such as r2.pay. A one-row \
result needs no join: r2.total. With no from, it does arithmetic, or lists periods to join gaps \
to: "generate_series('2026-01-01', '2026-06-01', interval '1 month') as month". With only from \
and offset, it gives more rows."""
