import json
import re
import sqlite3
from contextlib import closing

from frontdesk.slices.query.aggregates import AGGREGATES
from frontdesk.slices.query.functions import FUNCTIONS
from frontdesk.slices.query.windows import WINDOWS
from frontdesk.testing import SliceTester
from tests.datasets.databases import CLERK, TODAY
from tests.docs.pages import examples

OTHER_SPELLINGS = {"ceiling", "pow", "char_length", "btrim", "substr", "every"}


def test_the_examples_run():
    with closing(sqlite3.connect("shop.sqlite")) as shop:
        shop.executescript(
            """CREATE TABLE customers AS SELECT 1 id, 'Olson' name, 'OR' state, 'acme' team;
               CREATE TABLE sales AS SELECT value id, '2026-02-01' day, 1 customer_id, 2.5 price,
                 1 cost, 'acme' team FROM json_each('[1, 2, 3, 4, 5, 6]')"""
        )
    host = {}
    exec("\n".join(examples("docs/datasets.md", "python")), host)
    clerk = SliceTester(host["desk"], CLERK, today=TODAY)
    for page, row in (("datasets", ["OR", 15]), ("queries", ["OR", "2026-02-01", 15])):
        (query,) = examples(f"docs/{page}.md", "json")
        assert clerk.read("sales", **json.loads(query)).rows == [row]


def test_every_function_is_listed(pytestconfig):
    listed = set(re.findall(r"`(\w+)", (pytestconfig.rootpath / "docs/queries.md").read_text()))
    names = {
        name for name in (*FUNCTIONS, *AGGREGATES, *WINDOWS) if name[-4:] not in ("_pop", "samp")
    }
    assert names - OTHER_SPELLINGS <= listed
