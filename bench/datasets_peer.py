"""The same questions through boring-semantic-layer, in an environment of its own."""

import json
import sys
import time
from statistics import median

sys.path.pop(0)  # Its neighbours would hide packages of the same names.

import ibis
from boring_semantic_layer import to_semantic_table

database = ibis.sqlite.connect(sys.argv[1])
customers = to_semantic_table(database.table("customers"), name="customers").with_dimensions(
    state=lambda t: t.state
)
sales = (
    to_semantic_table(database.table("sales"), name="sales")
    .with_dimensions(store=lambda t: t.store)
    .with_measures(revenue=lambda t: t.price.sum(), orders=lambda t: t.count())
)
linked = sales.join_one(customers, on=lambda sale, customer: sale.customer_id == customer.id)

QUESTIONS = {
    "A total": lambda least: sales.filter(lambda t: t.price > least).aggregate("revenue"),
    "Top five groups": lambda least: (
        sales.filter(lambda t: t.price > least)
        .group_by("store")
        .aggregate("revenue", "orders")
        .order_by(ibis.desc("revenue"))
        .limit(5)
    ),
    "Groups over a link": lambda least: (
        linked.filter(lambda t: t.price > least)
        .group_by("customers.state")
        .aggregate("sales.revenue")
    ),
}


def milliseconds(question):
    times = []
    for repeat in range(int(sys.argv[2])):
        start = time.process_time()
        question(repeat % 50).execute()
        times.append(time.process_time() - start)
    return median(times) * 1000


print(json.dumps({name: milliseconds(question) for name, question in QUESTIONS.items()}))
