"""Each formula gives what PostgreSQL itself gives for it, on every database and in compute."""

import pytest

from frontdesk.slices.contract import SliceContext
from frontdesk.slices.query.memory import compute
from tests.datasets.databases import KINDS, MANAGER, TODAY, alike

# A pair is a formula, and how to say the same to PostgreSQL where the language departs from it.
OF_A_ROW = [
    *"""price + cost; price - cost; price * units; price * cost * 1.075; -price; abs(price)
    units % 2; price % 3; weight * price; sign(price); 2 ^ units
    round(price, 1); round(price); round(price * 100, -1); floor(price); ceil(weight); trunc(price)
    trunc(price * cost, 1); price - cost = 0.2; price * 3 = 0.9; weight > 0.1; price::int
    coalesce(price, 0); coalesce(note, 'none'); nullif(units, 0); greatest(price, cost, 1)
    least(units, weight); units in (1, 2); units not in (1, null); price between 0.3 and 10.1
    price is null; note is not null; units is distinct from 1; (units > 1) is not true
    not (units > 1 or price > 15) and cost > 0; (units > 1)::int; (units > 1)::text
    case when units > 1 then price when units = 1 then 1 end
    case units when 1 then 'a' else 'b' end
    lower(note); upper(note); length(note); trim(note); ltrim(note); trim(trailing 'c' from note)
    note like '%b%'; note like '%B%'; note ilike '%B%'; note ilike '%éclair%'; note like '_,%'
    note like '%\\_50\\%%'; note like '%!%_' escape '!'; note not like '[a]*'; note = 'A,B,C'
    units <> all (array[1, 2])
    note = 'a,b,c '; note ilike any (array['%A%', '1%']); note like note; starts_with(note, 'a,')
    note || '!' || id; concat(note, '-', units); concat_ws('/', note, units, day); left(note, 2)
    right(note, 2); left(note, -1); right(note, units); substring(note from 2 for 3)
    substr(note, 3); lpad(note, 6, '*'); lpad(id::text, 2); to_date('3.4.2026', 'DD.MM.YYYY')
    to_date((20260100 + id)::text, 'YYYYMMDD'); extract(minute from paid::time)
    date_trunc('minute', paid)::time - time '01:15'; day + time '12:30'
    substr(note, 0, 3); replace(note, ',', '--'); position('b' in note); strpos(note, 'B')
    split_part(note, ',', 2); split_part(note, ',', 5); price::text; units::text; day::text
    day + 1; day - units; day - date '2026-01-01'; day >= '2026-02-01'; day in ('2026-01-31')
    extract(year from day); extract(quarter from day); extract(month from paid)
    extract(day from paid)
    extract(week from day); extract(isoyear from day); extract(dow from day)
    extract(isodow from paid)
    extract(doy from day); extract(hour from paid); date_part('minute', paid)
    extract(epoch from paid)
    paid::date; date(paid); paid >= '2026-02-01'; paid < '2026-02-01T00:00:00+01:00'; paid > day
    paid = '2026-01-31 15:30'; paid + interval '1 month'; paid + interval '1 day 2 hours'
    paid - interval '90 minutes'; date_trunc('hour', paid); date_trunc('minute', paid)
    paid - day::timestamp; extract(epoch from paid - day::timestamptz); greatest(paid, day)
    extract(day from paid - timestamptz '2024-01-01'); paid - day::timestamptz > interval '1 hour'
    to_char(paid, 'YYYY-MM-DD HH24:MI'); to_char(day, 'Mon YY, Dy "Q"Q'); to_char(day, 'FMMonth')
    extract(year from age(day, date '2024-02-01')); extract(month from age(day, date '2023-11-15'))
    make_date(2026, id, 28); to_timestamp(units * 86400); coalesce(day, '2000-01-01')
    paid + units * interval '1 hour'; exp(units); sqrt(abs(weight))
    to_date('04/05/2026', 'DD/MM/YYYY')
    row_number() over (order by id desc); rank() over (order by units > 1)
    ntile(2) over (order by id)
    dense_rank() over (order by customer_id); percent_rank() over (order by price); rank() over ()
    lag(price) over (order by id); lead(day, 2) over (order by id)
    lag(price, 1, 0) over (order by id)
    sum(price) over (); sum(price) over (order by id); count(*) over (partition by customer_id)
    avg(weight) over (order by id rows between 1 preceding and current row); max(day) over ()
    first_value(note) over (order by id); sum(units) filter (where price > 1) over (order by id)
    stddev(price) over (order by id rows 2 preceding); rank() over (order by price desc nulls first)
    """.replace("\n", ";").split(";")[:-1],
    ("units * 2000000000 * 3", "units * 6000000000"),
    ("units / 2", "units / 2.0"),
    ("price / units", "price / nullif(units, 0)"),
    ("price / 3 = 0.1", "price / 3 = 0.1"),
    ("price / 100", "price * 0.01"),
    ("units % 0", "null"),
    ("sqrt(weight)", "case when weight >= 0 then sqrt(weight) end"),
    ("ln(units)", "case when units > 0 then ln(units) end"),
    ("round(weight, 2)", "round(weight::numeric, 2)"),
    ("round(price / 8, 3)", "round(price / 8, 3)"),
    ("weight::text", "weight::numeric::text"),
    ("note::numeric", "case when id = 3 then 12.5 end"),
    ("note::date", "case when id = 4 then date '2026-05-04' end"),
    ("paid - '2 days'", "paid - interval '2 days'"),
    ("note > 9", "case when id = 3 then true end"),
    ("note < 'a'", "note collate \"C\" < 'a'"),
    ("lower(greatest(note, 'B'))", "lower(greatest(note, 'B'))"),
    ("note < greatest(note, 'B')", "note < greatest(note, 'B')"),
    ("current_date - day", f"date '{TODAY}' - day"),
    ("day + interval '1 month'", "(day + interval '1 month')::date"),
    ("day - interval '1 year 1 week'", "(day - interval '1 year 1 week')::date"),
    ("shipped", "shipped at time zone 'UTC'"),
    ("shipped - paid", "shipped at time zone 'UTC' - paid"),
    ("shipped::date", "(shipped at time zone 'UTC')::date"),
    ("paid::time", "to_char(paid, 'HH24:MI:SS')"),
    ("rank() over (order by price desc)", "rank() over (order by price desc nulls last)"),
    ("count(distinct customer_id) over ()", "4"),
    ("median(price) over ()", "5"),
    *(
        (f"date_trunc('{unit}', {field})", f"date_trunc('{unit}', {field})::date")
        for unit in ("year", "quarter", "month", "week", "day")
        for field in ("day", "paid")
    ),
]
OF_MANY = [
    *"""count(*); count(price); count(distinct customer_id); sum(price); sum(units); avg(price)
    avg(units); min(day); max(paid); min(note); sum(price * units)
    sum(distinct price - price + 0.1)
    sum(price) filter (where units > 1); count(*) filter (where false); sum(price) = 33.1
    stddev(price); var_pop(units); bool_or(units > 2); bool_and(units > -9); count(units > 1)
    percentile_cont(0.3) within group (order by price); avg(paid - day::timestamptz); sum(1)
    string_agg(note, '|' order by day desc); string_agg(note, '' order by units > 1, price)
    max(day) - min(day); count(distinct lower(note)); count(null); lower(min(note))
    """.replace("\n", ";").split(";")[:-1],
    ("median(units)", "percentile_cont(0.5) within group (order by units)"),
    ("median(price) filter (where id < 5)", "5.2"),
    ("string_agg(note, '|')", "string_agg(note, '|' order by note collate \"C\")"),
    ("string_agg(distinct customer_id, ', ')", "'1, 2, 3, 5'"),
    ("sum(weight) filter (where id < 3) = 0.3", "true"),
    ("sum(units > 1)", "2"),
]


def pairs(formulas):
    return [(each, each) if isinstance(each, str) else each for each in formulas]


def by_postgres(shop, formulas, time_zone, ending):
    columns = ", ".join(reference for _, reference in formulas)
    rows = shop.database.run(
        f"SET timezone = '{time_zone}'", f"SELECT {columns} FROM sales WHERE team = 'acme' {ending}"
    )
    return [
        [cell.replace(tzinfo=None) if hasattr(cell, "tzinfo") else cell for cell in row]
        for row in rows
    ]


@pytest.mark.parametrize("time_zone", ["UTC", "America/Los_Angeles"])
@pytest.mark.parametrize("engine", [*KINDS, "compute"])
@pytest.mark.parametrize("many", [False, True])
def test_formulas_mean_what_they_do_in_postgresql(shops, engine, time_zone, many):
    formulas = pairs(OF_MANY if many else OF_A_ROW)
    expected = by_postgres(shops("postgres"), formulas, time_zone, "" if many else "ORDER BY id")
    shop = shops("sqlite" if engine == "compute" else engine)
    everything = {"r1": shop.read("sales", time_zone=time_zone)}
    context = SliceContext(MANAGER, time_zone=time_zone, today=TODAY)
    wrong = []
    for index, (formula, _) in enumerate(formulas):
        query = {"select": [formula], "order": [] if many else ["id"]}
        if engine == "compute":
            table = compute(everything, {"from": "r1", **query}, context, 10)
        else:
            table = shop.read("sales", time_zone=time_zone, **query)
        found = [row[0] for row in table.values]
        if not alike(found, [row[index] for row in expected]):
            wrong.append((formula, found, [row[index] for row in expected]))
    assert not wrong, "\n".join(map(str, wrong))
