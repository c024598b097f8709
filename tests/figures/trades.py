"""More seeded tables for the labelled answers, from trades other than shops."""

from datetime import date, timedelta

from tests.figures.tables import money, ranked, read, summed, table


@table
def courses(dice):
    names = ["Algebra II", "Biology 101", "Creative Writing", "World History", "Physics Lab"]
    rows = [
        [name, dice.randint(18, 240), dice.uniform(0.55, 0.98), round(dice.uniform(2.1, 3.9), 2)]
        for name in names
    ]
    return read(["course_name", "enrolled", "pass_rate", "avg_gpa"], ranked(rows, 1), "courses")


@table
def routes(dice):
    rows = [
        [name, dice.randint(40, 700), dice.uniform(0.6, 0.95), round(dice.uniform(3, 48), 1)]
        for name in ["LHR-JFK", "LHR-DXB", "MAN-AMS", "EDI-CDG", "LGW-BCN"]
    ]
    return read(["route", "flights", "load_factor", "avg_delay_min"], ranked(rows, 1), "flights")


@table
def funds(dice):
    rows = [
        [name, money(dice, 4e7, 9e8), sign * dice.uniform(0.01, 0.19), money(dice, 9, 190)]
        for name, sign in [
            *(("Global Equity", 1), ("Emerging Markets", -1), ("Short Bond", 1)),
            *(("Real Assets", -1), ("Small Cap Value", 1)),
        ]
    ]
    return read(["fund", "aum", "ytd_return", "nav"], rows, "funds")


@table
def services(dice):
    rows = [
        [name, dice.randint(9000, 4_000_000), dice.randint(20, 900), dice.uniform(0.001, 0.04)]
        for name in ["auth-api", "checkout", "search-v2", "image-proxy", "billing-worker"]
    ]
    return read(["service", "requests", "p95_ms", "error_rate"], ranked(rows, 1), "metrics")


@table
def farms(dice):
    rows = [
        [field, crop, round(dice.uniform(8, 95), 1), round(dice.uniform(3, 12), 2)]
        for field, crop in [
            *(("Long Meadow", "Wheat"), ("Mill Piece", "Barley"), ("Top Field", "Wheat")),
            *(("Brook Side", "Oats"), ("Church Acre", "Rapeseed")),
        ]
    ]
    return read(["field", "crop", "hectares", "yield_t_per_ha"], rows, "harvest")


@table
def units(dice):
    rows = [
        [name, dice.randint(20, 160), dice.randint(2, 19), money(dice, 800, 3200)]
        for name in ["12 Elm Street", "Parkview Towers", "The Maltings", "48 Dock Road"]
    ]
    return read(["property", "units", "vacant", "avg_rent"], rows, "lettings")


@table(of="units")
def portfolio(rows):
    row = [summed(rows, 1), summed(rows, 2), 1 - summed(rows, 2) / summed(rows, 1)]
    return read(["total_units", "vacant_units", "occupancy"], [row], "compute")


@table
def variance(dice):
    rows = []
    for name, sign in [("Marketing", 1), ("Engineering", -1), ("Legal", 1), ("Facilities", -1)]:
        planned = dice.randint(80, 900) * 1000
        over = sign * dice.randint(2000, 60_000)
        rows.append([name, planned, planned + over, over, over / planned])
    return read(["department", "budget", "actual", "variance", "variance_pct"], rows, "ledger")


@table
def subscribers(dice):
    rows = [
        [
            f"2026-{month:02}",
            dice.randint(200, 990),
            dice.randint(30, 190),
            money(dice, 4e4, 9e4),
        ]
        for month in range(4, 10)
    ]
    return read(["month", "new_signups", "cancellations", "mrr"], rows, "subscriptions")


@table
def funnel(dice):
    left = dice.randint(20_000, 90_000)
    rows = []
    for stage in ["Visited", "Signed up", "Activated", "Paid"]:
        rows.append([stage, left])
        left = int(left * dice.uniform(0.2, 0.6))
    return read(["stage", "users"], rows, "funnel")


@table
def weather(dice):
    rows = [
        [
            str(date(2026, 1, 12) + timedelta(each)),
            round(dice.uniform(-14, -1), 1),
            round(dice.uniform(1, 9), 1),
            round(dice.uniform(0.4, 30), 1),
        ]
        for each in range(7)
    ]
    return read(["day", "min_temp_c", "max_temp_c", "rain_mm"], rows, "station")


@table
def lawyers(dice):
    rows = [
        [first, last, round(dice.uniform(60, 210), 1), dice.randint(18, 64) * 10]
        for first, last in [
            *(("Anna", "Okafor"), ("Will", "Brandt"), ("May", "Lindqvist"), ("José", "Marín")),
        ]
    ]
    return read(["first_name", "last_name", "billable_hours", "rate"], ranked(rows, 2), "time")


@table
def regions(dice):
    rows = [
        [region, year, money(dice, 3e5, 4e6)]
        for region in ["EMEA", "APAC", "Americas"]
        for year in (2024, 2025)
    ]
    return read(["region", "fiscal_year", "bookings"], rows, "bookings")


@table
def ageing(dice):
    rows = [
        [bucket, dice.randint(4, 140), money(dice, 3e3, 2e5)]
        for bucket in ["0-30", "31-60", "61-90", "90+"]
    ]
    return read(["days_overdue", "count", "sum"], rows, "receivables")


@table
def filialen(dice):
    rows = [
        [name, money(dice, 4e4, 9e5), dice.randint(6, 85), dice.uniform(0.02, 0.14)]
        for name in ["Köln", "München", "Frankfurt am Main", "Leipzig"]
    ]
    columns = ["Standort", "Umsatz", "Mitarbeiter", "Krankenquote"]
    return read(columns, ranked(rows, 1), "standorte")


@table
def clinicas(dice):
    rows = [
        [name, dice.randint(200, 4000), dice.randint(9, 95), money(dice, 30, 220)]
        for name in ["Cardiología", "Pediatría", "Traumatología", "Dermatología"]
    ]
    columns = ["especialidad", "consultas", "dias_de_espera", "coste_medio"]
    return read(columns, ranked(rows, 1), "citas")


@table
def dishes(dice):
    names = ["Margherita", "Caesar Salad", "Fish & Chips", "Pad Thai", "Crème Brûlée"]
    rows = [
        [name, dice.randint(40, 900), money(dice, 7, 24), dice.uniform(0.2, 0.42)] for name in names
    ]
    return read(["dish", "covers", "menu_price", "food_cost_pct"], ranked(rows, 1), "menu")


@table
def hiring(dice):
    rows = [
        [name, dice.randint(40, 600), dice.randint(12, 39), dice.randint(2, 11), days]
        for name in ["Backend Engineer", "Account Executive", "Product Designer", "Data Analyst"]
        for days in [round(dice.uniform(18, 70), 1)]
    ]
    return read(["role", "applicants", "interviews", "offers", "days_to_hire"], rows, "hiring")


@table
def turbines(dice):
    rows = [
        [f"WT-{number:02}", money(dice, 200, 990), dice.uniform(0.85, 0.999), dice.randint(2, 30)]
        for number in range(1, 9)
    ]
    return read(["turbine", "energy_mwh", "availability", "faults"], rows, "wind_farm")


@table
def claims(dice):
    rows = [
        [kind, status, dice.randint(11, 420), money(dice, 2e4, 9e5)]
        for kind in ["Motor", "Home", "Travel"]
        for status in ["Open", "Settled"]
    ]
    return read(["line", "status", "n", "reserve"], rows, "claims")


@table
def rides(dice):
    rows = [
        [str(date(2026, 6, 1) + timedelta(7 * each)), dice.randint(3000, 19_000), minutes]
        for each in range(8)
        for minutes in [round(dice.uniform(9, 26), 1)]
    ]
    return read(["week_start", "trips", "median_minutes"], rows, "bikes")


@table
def versus(dice):
    rows = []
    for name, factor in [("Outdoor", 1.2), ("Footwear", 0.85), ("Kids", 1.05)]:
        before = money(dice, 5e4, 4e5)
        now = round(before * (factor + dice.uniform(-0.04, 0.04)), 2)
        rows.append([name, now, before, now / before - 1])
    return read(["category", "this_year", "last_year", "yoy"], rows, "compute")
