"""Twenty questions on TPC-H's tables, each as a query and as SQL written for it."""

from typing import Any, NamedTuple


class Question(NamedTuple):
    name: str
    dataset: str
    query: dict[str, Any]
    sql: str


NET = "l_extendedprice * (1 - l_discount)"
LINES_OF_ORDERS = "lineitem JOIN orders ON l_orderkey = o_orderkey"
WITH_CUSTOMERS = f"{LINES_OF_ORDERS} JOIN customer ON o_custkey = c_custkey"
LINES_OF_PARTS = "lineitem JOIN part ON l_partkey = p_partkey"

QUESTIONS = [
    Question(
        "Pricing summary",
        "lineitem",
        {
            "select": ["l_returnflag", "l_linestatus", "revenue", "avg(l_quantity)", "count(*)"],
            "where": "l_shipdate <= date '1998-12-01' - interval '90 days'",
        },
        f"""SELECT l_returnflag, l_linestatus, sum({NET}), avg(l_quantity), count(*) FROM lineitem
        WHERE l_shipdate <= '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2""",
    ),
    Question(
        "Largest unshipped orders",
        "lineitem",
        {
            "select": ["l_orderkey", "order.o_orderdate", "revenue"],
            "where": "order.customer.c_mktsegment = 'BUILDING' and l_shipdate > '1995-03-15'"
            " and order.o_orderdate < '1995-03-15'",
            "order": ["revenue desc"],
            "limit": 10,
        },
        f"""SELECT l_orderkey, o_orderdate, sum({NET}) FROM {WITH_CUSTOMERS}
        WHERE c_mktsegment = 'BUILDING' AND l_shipdate > '1995-03-15' AND o_orderdate < '1995-03-15'
        GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 10""",
    ),
    Question(
        "Orders with a late line",
        "orders",
        {
            "select": ["o_orderpriority", "count(*)"],
            "where": "date_trunc('quarter', o_orderdate) = '1993-07-01' and count(lineitem)"
            " filter (where lineitem.l_commitdate < lineitem.l_receiptdate) > 0",
        },
        """SELECT o_orderpriority, count(*) FROM orders
        WHERE o_orderdate >= '1993-07-01' AND o_orderdate < '1993-10-01' AND EXISTS (
          SELECT FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
        GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "Local suppliers' revenue",
        "lineitem",
        {
            "select": ["supplier.nation.n_name", "revenue"],
            "where": "supplier.nation.region.r_name = 'ASIA' and supplier.s_nationkey ="
            " order.customer.c_nationkey and extract(year from order.o_orderdate) = 1994",
            "order": ["revenue desc"],
        },
        f"""SELECT n_name, sum({NET}) FROM {WITH_CUSTOMERS} JOIN supplier ON l_suppkey = s_suppkey
        JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE r_name = 'ASIA' AND s_nationkey = c_nationkey
          AND o_orderdate >= '1994-01-01' AND o_orderdate < '1995-01-01'
        GROUP BY 1 ORDER BY 2 DESC""",
    ),
    Question(
        "Shipping between two nations",
        "lineitem",
        {
            "select": ["extract(year from l_shipdate) as year", "revenue"],
            "where": "supplier.nation.n_name = 'FRANCE' and order.customer.nation.n_name ="
            " 'GERMANY' and l_shipdate between '1995-01-01' and '1996-12-31'",
        },
        f"""SELECT extract(year FROM l_shipdate), sum({NET}) FROM {WITH_CUSTOMERS}
        JOIN supplier ON l_suppkey = s_suppkey JOIN nation s ON s_nationkey = s.n_nationkey
        JOIN nation c ON c_nationkey = c.n_nationkey
        WHERE s.n_name = 'FRANCE' AND c.n_name = 'GERMANY'
          AND l_shipdate BETWEEN '1995-01-01' AND '1996-12-31' GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "A nation's market share",
        "lineitem",
        {
            "select": [
                "extract(year from order.o_orderdate) as year",
                f"sum({NET}) filter (where supplier.nation.n_name = 'BRAZIL') / revenue",
            ],
            "where": "order.customer.nation.region.r_name = 'AMERICA'"
            " and part.p_type = 'ECONOMY ANODIZED STEEL'",
        },
        f"""SELECT extract(year FROM o_orderdate),
          sum({NET}) FILTER (WHERE s.n_name = 'BRAZIL') / sum({NET})
        FROM {WITH_CUSTOMERS} JOIN part ON l_partkey = p_partkey
        JOIN supplier ON l_suppkey = s_suppkey JOIN nation s ON s_nationkey = s.n_nationkey
        JOIN nation c ON c_nationkey = c.n_nationkey JOIN region ON c.n_regionkey = r_regionkey
        WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL' GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "Profit by nation",
        "lineitem",
        {
            "select": ["supplier.nation.n_name", f"sum({NET} - offer.ps_supplycost * l_quantity)"],
            "where": "part.p_name like '%green%'",
        },
        f"""SELECT n_name, sum({NET} - ps_supplycost * l_quantity) FROM {LINES_OF_PARTS}
        JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey
        JOIN supplier ON l_suppkey = s_suppkey JOIN nation ON s_nationkey = n_nationkey
        WHERE p_name LIKE '%green%' GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "Customers who return most",
        "lineitem",
        {
            "select": ["order.customer.c_name", "order.customer.nation.n_name", "revenue"],
            "where": "l_returnflag = 'R'"
            " and order.o_orderdate between '1993-10-01' and '1993-12-31'",
            "order": ["revenue desc"],
            "limit": 20,
        },
        f"""SELECT c_name, n_name, sum({NET}) FROM {WITH_CUSTOMERS}
        JOIN nation ON c_nationkey = n_nationkey
        WHERE l_returnflag = 'R' AND o_orderdate BETWEEN '1993-10-01' AND '1993-12-31'
        GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20""",
    ),
    Question(
        "Shares of a nation's stock",
        "partsupp",
        {
            "select": [
                "ps_partkey",
                "sum(ps_supplycost * ps_availqty) as value",
                "value / sum(value) over () as share",
            ],
            "where": "supplier.nation.n_name = 'GERMANY'",
            "order": ["value desc"],
            "limit": 50,
        },
        """SELECT ps_partkey, sum(ps_supplycost * ps_availqty),
          sum(ps_supplycost * ps_availqty) / sum(sum(ps_supplycost * ps_availqty)) OVER ()
        FROM partsupp JOIN supplier ON ps_suppkey = s_suppkey
        JOIN nation ON s_nationkey = n_nationkey
        WHERE n_name = 'GERMANY' GROUP BY 1 ORDER BY 2 DESC LIMIT 50""",
    ),
    Question(
        "Urgent lines by ship mode",
        "lineitem",
        {
            "select": ["l_shipmode", "count(*) filter (where order.o_orderpriority = '1-URGENT')"],
            "where": "l_shipmode in ('MAIL', 'SHIP') and l_commitdate < l_receiptdate"
            " and extract(year from l_receiptdate) = 1994",
        },
        f"""SELECT l_shipmode, count(*) FILTER (WHERE o_orderpriority = '1-URGENT')
        FROM {LINES_OF_ORDERS} WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate
          AND l_receiptdate >= '1994-01-01' AND l_receiptdate < '1995-01-01'
        GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "Customers by number of orders",
        "customer",
        {
            "select": [
                "c_custkey",
                "count(orders) filter (where orders.o_comment not like '%special%requests%') as n",
            ],
            "then": {"select": ["n", "count(*)"]},
        },
        """SELECT n, count(*) FROM (SELECT c_custkey, count(o_orderkey) n FROM customer
          LEFT JOIN orders ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
          GROUP BY 1) c GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "A promotion's share",
        "lineitem",
        {
            "select": [f"sum({NET}) filter (where part.p_type like 'PROMO%') / revenue"],
            "where": "date_trunc('month', l_shipdate) = '1995-09-01'",
        },
        f"""SELECT sum({NET}) FILTER (WHERE p_type LIKE 'PROMO%') / sum({NET}) FROM {LINES_OF_PARTS}
        WHERE l_shipdate >= '1995-09-01' AND l_shipdate < '1995-10-01'""",
    ),
    Question(
        "Suppliers for each brand",
        "partsupp",
        {
            "select": ["part.p_brand", "part.p_size", "count(distinct ps_suppkey)"],
            "where": "part.p_size in (49, 14, 23, 45)"
            " and supplier.s_comment not like '%Complaint%'",
        },
        """SELECT p_brand, p_size, count(DISTINCT ps_suppkey) FROM partsupp
        JOIN part ON ps_partkey = p_partkey JOIN supplier ON ps_suppkey = s_suppkey
        WHERE p_size IN (49, 14, 23, 45) AND s_comment NOT LIKE '%Complaint%'
        GROUP BY 1, 2 ORDER BY 1, 2""",
    ),
    Question(
        "Lines far under their part's mean",
        "lineitem",
        {
            "select": ["sum(l_extendedprice)"],
            "where": "part.p_brand = 'Brand#23' and part.p_container = 'MED BOX'"
            " and l_quantity < 0.2 * avg(part.lineitem.l_quantity)",
        },
        f"""SELECT sum(l_extendedprice) FROM {LINES_OF_PARTS}
        WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
          AND l_quantity < (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)
        """,
    ),
    Question(
        "Very large orders",
        "orders",
        {
            "select": ["customer.c_name", "o_orderkey", "o_totalprice"],
            "where": "sum(lineitem.l_quantity) > 300",
            "order": ["o_totalprice desc"],
            "limit": 100,
        },
        """SELECT c_name, o_orderkey, o_totalprice FROM orders
        JOIN customer ON o_custkey = c_custkey
        WHERE o_orderkey IN (
          SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
        ORDER BY 3 DESC LIMIT 100""",
    ),
    Question(
        "Rich customers with no order",
        "customer",
        {
            "select": ["nation.n_name", "count(*)", "sum(c_acctbal)"],
            "where": "c_acctbal > 5000 and count(orders) = 0",
        },
        """SELECT n_name, count(*), sum(c_acctbal) FROM customer
        JOIN nation ON c_nationkey = n_nationkey
        WHERE c_acctbal > 5000 AND NOT EXISTS (SELECT FROM orders WHERE o_custkey = c_custkey)
        GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "Two links to many",
        "nation",
        {"select": ["n_name", "sum(customer.c_acctbal)", "sum(supplier.s_acctbal)"]},
        """SELECT n_name, c.total, s.total FROM nation
        LEFT JOIN (SELECT c_nationkey, sum(c_acctbal) total FROM customer GROUP BY 1) c
          ON c_nationkey = n_nationkey
        LEFT JOIN (SELECT s_nationkey, sum(s_acctbal) total FROM supplier GROUP BY 1) s
          ON s_nationkey = n_nationkey ORDER BY 1""",
    ),
    Question(
        "Orders and their customers' balances",
        "orders",
        {
            "select": ["o_orderpriority", "sum(o_totalprice)", "sum(customer.c_acctbal)"],
            "where": "o_orderdate >= '1998-01-01'",
        },
        """SELECT o_orderpriority, sum(total), sum(c_acctbal) FROM (
          SELECT o_orderpriority, o_custkey, sum(o_totalprice) total FROM orders
          WHERE o_orderdate >= '1998-01-01' GROUP BY 1, 2) o
        JOIN customer ON o_custkey = c_custkey GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "Monthly median and growth",
        "orders",
        {
            "select": [
                "date_trunc('month', o_orderdate) as month",
                "median(o_totalprice)",
                "sum(o_totalprice) - lag(sum(o_totalprice)) over (order by month)",
            ],
            "where": "customer.nation.region.r_name = 'EUROPE'",
        },
        """SELECT month, percentile_cont(0.5) WITHIN GROUP (ORDER BY o_totalprice),
          sum(o_totalprice) - lag(sum(o_totalprice)) OVER (ORDER BY month)
        FROM (SELECT *, date_trunc('month', o_orderdate::timestamp)::date AS month FROM orders) o
        JOIN customer ON o_custkey = c_custkey JOIN nation ON c_nationkey = n_nationkey
        JOIN region ON n_regionkey = r_regionkey WHERE r_name = 'EUROPE' GROUP BY 1 ORDER BY 1""",
    ),
    Question(
        "One customer's latest lines",
        "lineitem",
        {
            "select": ["l_shipdate", "part.p_name", "l_quantity"],
            "where": "order.customer.c_name = 'Customer#000000370'",
            "order": ["l_shipdate desc"],
            "limit": 20,
        },
        f"""SELECT l_shipdate, p_name, l_quantity FROM {WITH_CUSTOMERS}
        JOIN part ON l_partkey = p_partkey WHERE c_name = 'Customer#000000370'
        ORDER BY 1 DESC, 2 LIMIT 20""",
    ),
]
