"""The pieces of a dashboard page. Each takes plain values and gives HTML."""

from collections.abc import Iterable
from decimal import Decimal
from html import escape
from typing import Any

from frontdesk.demo.view import Rows

_MONEY = {"Revenue", "Total", "Pay", "Price"}


def money(amount: Decimal | float) -> str:
    return f"${amount:,.2f}"


def card(title: str, body: str, *, wide: bool = False) -> str:
    return (
        f'<section class="card{" wide" if wide else ""}"><h2>{escape(title)}</h2>{body}</section>'
    )


def tiles(facts: Iterable[tuple[str, str, str]]) -> str:
    cells = (
        f"<div class='card'><dt>{escape(name)}</dt><dd>{escape(value)}"
        f"<small>{escape(note)}</small></dd></div>"
        for name, value, note in facts
    )
    return f'<dl class="tiles wide">{"".join(cells)}</dl>'


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())


def grid(rows: Rows, most: int | None = None) -> str:
    if not rows.values:
        return paragraphs("Nothing here.")
    kinds = ["number" if isinstance(cell, int | Decimal) else "text" for cell in rows.values[0]]
    head = "".join(
        f'<th class="{kind}">{escape(name)}</th>'
        for name, kind in zip(rows.columns, kinds, strict=True)
    )
    lines = (
        "".join(map(_cell, rows.columns, kinds, row, strict=True)) for row in rows.values[:most]
    )
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="grid" tabindex="0"><table><thead><tr>{head}</thead>{body}</table></div>'


def _cell(name: str, kind: str, value: Any) -> str:
    text = str(value) if kind == "text" else f"{value:,}"
    return f'<td class="{kind}">{escape(money(value) if name in _MONEY else text)}</td>'


def daily_bars(table: Rows) -> str:
    amounts = [float(each) for each in table.column("Revenue")]
    if not amounts:
        return paragraphs("No sales in this period.")
    days = [f"{day:%b} {day.day}" for day in table.column("Day")]
    top = (max(amounts) // 2000 + 1) * 2000
    bars = "".join(
        f'<i style="height:{amount / top:.1%}" title="{day}: ${amount:,.2f}"></i>'
        for day, amount in zip(days, amounts, strict=True)
    )
    scale = "".join(f"<span>${top * share / 1000:g}k</span>" for share in (1, 0.5, 0))
    dates = "".join(f"<span>{day}</span>" for day in (days[0], days[len(days) // 2], days[-1]))
    return (
        f'<div class="chart" role="img" aria-label="Revenue for each day"><div class="scale">'
        f'{scale}</div><div class="bars">{bars}</div><div class="dates">{dates}</div></div>'
    )


def shares(table: Rows, amount: str, most: int = 5) -> str:
    amounts = table.column(amount)[:most]
    rows = (
        f"<li><span>{escape(str(row[0]))}</span><b>${value:,.0f}</b>"
        f'<i style="width:{value / (max(amounts) or 1):.1%}"></i></li>'
        for row, value in zip(table.values, amounts, strict=False)
    )
    return f'<ul class="shares">{"".join(rows)}</ul>'
