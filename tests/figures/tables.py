"""The seeded tables that the labelled answers speak of."""

from datetime import date, timedelta
from itertools import product

from frontdesk.core.reads import SliceRead, TableData

MAKERS = {}
SOURCES = {}
WEEK = "day >= '2026-03-02' and day < '2026-03-09'"
PRODUCTS = [
    *(("Chai", "Beverages"), ("Côte de Blaye", "Beverages"), ("Ipoh Coffee", "Beverages")),
    *(("Tofu", "Produce"), ("Dried Pears", "Produce"), ("Ikura", "Seafood")),
    *(("Boston Crab Meat", "Seafood"), ("Raclette Courdavault", "Dairy"), ("Geitost", "Dairy")),
    *(("Mix 24 Pralines", "Confections"), ("Maxilaku", "Confections"), ("Pavlova", "Confections")),
]
FIRMS = [
    " ".join(words)
    for words in product(
        ["Alder", "Borealis", "Cinder", "Dunmore", "Élan", "Fjord", "Gallo", "Hansen", "Ibex"],
        ["Foods", "Markt", "Trading", "Delikatessen", "Imports", "& Sons", "Grocers", "Bistro"],
    )
]


def read(columns, rows, id="sales", formats=(), **arguments):
    table = TableData(columns=columns, rows=rows, formats=list(formats), total=len(rows))
    return SliceRead(id=id, read_id=id, label=id.title(), table=table, arguments=arguments)


def table(make=None, *, of=None):
    """Registers a table under its function's name. One that is `of` another gets its rows too."""
    if make is None:
        return lambda make: table(make, of=of)
    MAKERS[make.__name__] = make
    SOURCES[make.__name__] = of
    return make


def reads_for(names, dice):
    """The named tables, those that they are worked out from, and up to two that are not used."""
    reads = {}

    def add(name):
        source = SOURCES[name]
        if source and source not in reads:
            add(source)
        if name not in reads:
            made = MAKERS[name](reads[source].table.rows if source else dice)
            arguments = made.arguments | ({"from": source} if source else {})
            update = {"read_id": name, "result": name, "arguments": arguments}
            reads[name] = made.model_copy(update=update)

    for name in [*dice.sample(["stock", "tickets", "payroll"], dice.randint(0, 2)), *names]:
        add(name)
    return reads


def money(dice, low, high):
    return round(dice.uniform(low, high), 2)


def ranked(rows, column):
    return sorted(rows, key=lambda row: -row[column])


def summed(rows, column):
    return round(sum(row[column] for row in rows), 2)


@table
def stores(dice):
    rows = [
        [name, money(dice, 8e3, 6e4), dice.randint(300, 1800), dice.randint(40, 290)]
        for name in ["Harbour", "Old Town", "Riverside", "Airport"]
    ]
    return read(["store", "revenue", "units", "orders"], ranked(rows, 1), where=WEEK)


@table(of="stores")
def total(rows):
    sums = [summed(rows, column) for column in (1, 2, 3)]
    columns = ["total_revenue", "total_units", "total_orders", "avg_order_value"]
    return read(columns, [[*sums, sums[0] / sums[2]]], "compute")


@table(of="stores")
def shares(rows):
    return read(["store", "share"], [[row[0], row[1] / summed(rows, 1)] for row in rows], "compute")


@table(of="stores")
def gap(rows):
    return read(["difference"], [[round(rows[0][1] - rows[1][1], 2)]], "compute")


@table
def daily(dice):
    days = [str(date(2026, 3, 2) + timedelta(each)) for each in range(28)]
    rows = [[day, money(dice, 2e3, 9e3), dice.randint(20, 140)] for day in days]
    return read(["Day", "Revenue", "Orders"], rows, start=days[0], end=days[-1])


@table
def months(dice):
    amounts = [money(dice, 8e4, 2e5) for _ in range(7)]
    rows = [
        [f"2026-{month:02}-01", amounts[month], amounts[month] / amounts[month - 1] - 1]
        for month in range(1, 7)
    ]
    return read(["month", "revenue", "growth"], rows)


@table
def products(dice):
    rows = [
        [name, category, money(dice, 900, 9e4), dice.randint(20, 1500), money(dice, 4, 90)]
        for name, category in PRODUCTS
    ]
    columns = ["productName", "category", "sales", "quantity", "unitPrice"]
    return read(columns, ranked(rows, 2), "products")


@table
def customers(dice):
    countries = ["Germany", "USA", "Brazil", "Austria", "Sweden"]
    rows = [
        [name, dice.choice(countries), dice.randint(1, 31), money(dice, 200, 12e4)]
        for name in FIRMS
    ]
    return read(["company", "country", "order_count", "total_spent"], ranked(rows, 3), "customers")


@table
def orders(dice):
    rows = [
        [
            str(date(2026, 1, 1) + timedelta(each // 2)),
            money(dice, 30, 9e3),
            10248 + each,
            dice.choice(FIRMS),
            money(dice, 1, 400),
        ]
        for each in range(300)
    ]
    return read(["order_date", "amount", "order_id", "customer", "freight"], rows, "orders")


@table
def stock(dice):
    rows = [[name, dice.randint(1, 19), dice.randint(20, 60)] for name, _ in PRODUCTS[:6]]
    return read(["Product", "On hand", "Reorder at"], sorted(rows, key=lambda row: row[1]), "stock")


@table
def payroll(dice):
    rows = [
        [name, dice.randint(3, 40), dice.randint(400, 1800), money(dice, 1e4, 2e5)]
        for name in ["Warehouse", "Marketing", "Engineering", "Front Office"]
    ]
    columns = ["department", "headcount", "hours", "gross_pay"]
    return read(columns, ranked(rows, 3), "payroll", month="2026-02")


@table
def tickets(dice):
    rows = [
        [name, dice.randint(2, 60), round(dice.uniform(1, 30), 3), round(dice.uniform(60, 99), 1)]
        for name in ["Billing", "Onboarding", "Platform", "Hardware", "Mobile"]
    ]
    columns = ["queue", "open_tickets", "avg_hours_to_close", "satisfaction_pct"]
    return read(columns, ranked(rows, 1), "tickets")


@table
def years(dice):
    rows = []
    for name, change in [("North", 0.3), ("West", 0.1), ("South", -0.05), ("East", -0.2)]:
        before = money(dice, 9e5, 4e6)
        after = round(before * (1 + change * dice.uniform(0.7, 1.3)), 2)
        rows.append([name, before, after, round(100 * (after / before - 1), 2)])
    return read(["region", "revenue_2025", "revenue_2026", "change_pct"], rows)


@table
def quarters(dice):
    rows = [
        [region, quarter, money(dice, 1e5, 9e5), round(dice.uniform(0.1, 0.45), 4)]
        for region in ["North", "South"]
        for quarter in ["2026-Q1", "2026-Q2", "2026-Q3"]
    ]
    formats = [None, None, "money", "percent"]
    return read(["region", "quarter", "revenue", "margin"], rows, formats=formats)


@table
def late(dice):
    return read(["count"], [[dice.randint(3, 90)]], "orders", where="shipped > required")


def _one_year(dice, year):
    row = [money(dice, 2e5, 9e5), dice.randint(150, 900)]
    where = f"day >= '{year}-01-01' and day < '{year + 1}-01-01'"
    return read(["revenue", "orders"], [row], where=where)


@table
def y2024(dice):
    return _one_year(dice, 2024)


@table
def y2025(dice):
    return _one_year(dice, 2025)


@table
def hamburg(dice):
    return read(
        ["umsatz", "kunden"], [[money(dice, 1e4, 9e4), dice.randint(50, 400)]], ort="Hamburg"
    )


@table
def bremen(dice):
    return read(
        ["umsatz", "kunden"], [[money(dice, 1e4, 9e4), dice.randint(50, 400)]], ort="Bremen"
    )


@table
def plans(dice):
    rows = [
        [name, money(dice, 2e4, 3e5), dice.randint(90, 4000), dice.uniform(0.005, 0.09)]
        for name in ["Free", "Starter", "Pro", "Enterprise"]
    ]
    return read(["plan", "mrr", "subscribers", "churn_rate"], ranked(rows, 1), "billing")


@table
def reps(dice):
    names = [("Nancy", "Davolio"), ("Andrew", "Fuller"), ("Janet", "Leverling"), ("Robert", "King")]
    rows = [
        [first, last, money(dice, 5e4, 25e4), dice.randint(40, 160), dice.uniform(900, 2100)]
        for first, last in names
    ]
    return read(["FirstName", "LastName", "total_sales", "n", "avg_deal"], ranked(rows, 2), "reps")


@table
def countries(dice):
    rows = [
        [name, money(dice, 5e4, 25e4), dice.randint(21, 130)]
        for name in ["Germany", "USA", "Austria", "Brazil", "France", "UK", "Sweden", "Spain"]
    ]
    return read(["ship_country", "sum", "count"], ranked(rows, 1), "orders")


@table
def by_year(dice):
    rows = [[year, money(dice, 2e5, 7e5), dice.randint(150, 420)] for year in (2023, 2024, 2025)]
    return read(["year", "revenue", "orders"], rows)


@table
def budget(dice):
    rows = []
    for name, factor in [("Travel", 1.2), ("Software", 1.1), ("Rent", 0.95), ("Training", 0.7)]:
        planned = dice.randint(20, 90) * 500
        actual = round(planned * factor * dice.uniform(0.97, 1.03), 2)
        rows.append([name, planned, actual, round(actual - planned, 2)])
    return read(["line", "planned", "actual", "variance"], rows, "ledger")


@table
def carriers(dice):
    rows = [
        [name, dice.randint(120, 900), dice.uniform(1.5, 9), dice.uniform(0.7, 0.99)]
        for name in ["Speedy Express", "United Package", "Federal Shipping"]
    ]
    return read(
        ["carrier", "shipments", "avg_transit_days", "on_time"], ranked(rows, 1), "shipping"
    )


@table
def spread(dice):
    row = [money(dice, 2, 9), money(dice, 20, 40), money(dice, 41, 60), money(dice, 200, 300)]
    return read(["min_price", "median_price", "avg_price", "max_price"], [row], "products")


@table
def hourly(dice):
    return read(
        ["hour", "calls"], [[hour, dice.randint(20, 400)] for hour in range(8, 19)], "calls"
    )


@table
def wards(dice):
    rows = [
        [name, dice.randint(80, 640), dice.uniform(2, 11), dice.uniform(0.55, 0.98)]
        for name in ["Cardiology", "Oncology", "Paediatrics", "Orthopaedics", "Neurology"]
    ]
    return read(["Ward", "Admissions", "Mean stay", "Occupancy"], ranked(rows, 1), "wards")


@table(of="wards")
def hospital(rows):
    return read(["all_admissions"], [[summed(rows, 1)]], "compute")


@table
def campaigns(dice):
    rows = []
    for name in ["Spring Launch", "Brand Search", "Retargeting", "Podcast Trial", "Newsletter"]:
        spend = money(dice, 900, 24e3)
        clicks = dice.randint(1200, 90_000)
        signups = dice.randint(14, 700)
        rows.append([name, spend, clicks, signups, spend / signups, 100 * signups / clicks])
    columns = ["campaign", "spend", "clicks", "signups", "cost_per_signup", "conversion_pct"]
    return read(columns, ranked(rows, 3), "ads")


@table
def invoices(dice):
    rows = [
        [f"INV-{7001 + index}", firm, money(dice, 150, 28e3), dice.randint(1, 120)]
        for index, firm in enumerate(dice.sample(FIRMS, 34))
    ]
    return read(["invoice", "client", "balance", "days_overdue"], ranked(rows, 2), "invoices")


@table(of="invoices")
def overdue(rows):
    row = [len(rows), summed(rows, 2), summed(rows, 3) / len(rows)]
    return read(["invoices", "outstanding", "avg_days"], [row], "compute")


@table
def genres(dice):
    rows = [
        [name, dice.randint(30, 1300), money(dice, 30, 830)]
        for name in ["Rock", "Latin", "Metal", "Alternative & Punk", "Jazz", "Blues", "R&B/Soul"]
    ]
    return read(["genre.name", "tracks_sold", "revenue"], ranked(rows, 2), "invoice_lines")


@table
def energy(dice):
    rows = [
        [site, f"2026-{month:02}", dice.randint(9000, 90_000), money(dice, 2e3, 2e4)]
        for site in ["Leipzig", "Valencia", "Cork"]
        for month in (4, 5, 6)
    ]
    return read(["site", "month", "kwh", "cost"], rows, "meters")


@table
def fleet(dice):
    rows = [
        [
            f"Van {number}",
            dice.randint(800, 5200),
            round(dice.uniform(6, 13), 2),
            dice.randint(1, 9),
        ]
        for number in range(11, 23)
    ]
    return read(["vehicle", "km", "litres_per_100km", "repairs"], ranked(rows, 1), "fleet")


@table
def weekdays(dice):
    names = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
    rows = [[name, dice.randint(40, 260), money(dice, 18, 55)] for name in names]
    return read(["weekday", "covers", "avg_bill"], rows, "tables")


@table
def results(dice):
    income = money(dice, 2e6, 9e6)
    costs = round(income * dice.uniform(1.03, 1.2), 2)
    rows = [["Income", income], ["Expenses", costs], ["Net result", round(income - costs, 2)]]
    return read(["item", "amount"], rows, "accounts")


@table
def hotels(dice):
    rows = [
        [name, dice.randint(900, 5200), money(dice, 70, 260), round(dice.uniform(3.2, 4.9), 2)]
        for name in ["Seaview", "The Grand", "Alpenhof", "Casa Azul", "Station Inn"]
    ]
    return read(["hotel", "nights_booked", "adr", "review_score"], ranked(rows, 1), "bookings")


@table
def donors(dice):
    rows = [
        [name, money(dice, 4e3, 9e4), dice.randint(25, 900)]
        for name in ["Online", "Direct mail", "Events", "Corporate", "Legacies"]
    ]
    return read(["channel", "raised", "gifts"], ranked(rows, 1), "donations")


@table(of="donors")
def raised(rows):
    row = [summed(rows, 1), summed(rows, 2), summed(rows, 1) / summed(rows, 2)]
    return read(["total_raised", "gift_count", "mean_gift"], [row], "compute")


@table
def projects(dice):
    rows = [
        [name, lead, dice.randint(60, 1400), money(dice, 9e3, 15e4), dice.uniform(0.1, 0.97)]
        for name, lead in [
            *(("Apollo", "Ines"), ("Birch", "Tomas"), ("Comet", "Ines")),
            *(("Delta Migration", "Priya"), ("Echo", "Kwame")),
        ]
    ]
    columns = ["project", "lead", "hours_logged", "billed", "complete"]
    return read(columns, ranked(rows, 3), "projects", [None, None, None, "money", "percent"])


@table
def traffic(dice):
    days = [str(date(2026, 9, 14) + timedelta(each)) for each in range(14)]
    rows = [[day, dice.randint(2000, 19_000), dice.uniform(0.25, 0.7)] for day in days]
    return read(["date", "pageviews", "bounce_rate"], rows, "traffic")


@table
def states(dice):
    rows = [
        [name, dice.randint(12, 480), money(dice, 2e5, 6e6)]
        for name in ["CA", "TX", "NY", "FL", "WA", "IL", "OH", "GA", "AZ"]
    ]
    return read(["customer.state", "policies", "premium"], ranked(rows, 2), "policies")


@table
def lines(dice):
    rows = [
        [line, shift, dice.randint(2000, 9000), dice.randint(8, 190)]
        for line in ["Line A", "Line B"]
        for shift in ["Early", "Late", "Night"]
    ]
    return read(["line", "shift", "produced", "rejects"], rows, "output")


@table
def cash(dice):
    rows = [[2026, quarter, money(dice, 3e5, 9e5), money(dice, 2e5, 8e5)] for quarter in (1, 2, 3)]
    return read(["year", "quarter", "inflow", "outflow"], rows, "cash")
