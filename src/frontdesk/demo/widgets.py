"""The pieces of a dashboard page. Each takes plain values and gives HTML."""

from collections.abc import Iterable
from datetime import date
from html import escape

from frontdesk.core.reads import Cell
from frontdesk.slices.tables import Table

_MONEY = {"Revenue", "Total", "Pay"}


def card(title: str, body: str, *, wide: bool = False) -> str:
    return f'<section class="card{" wide" * wide}"><h2>{escape(title)}</h2>{body}</section>'


def tiles(facts: Iterable[tuple[str, str, str]]) -> str:
    cells = (
        f"<div class='card'><dt>{escape(name)}</dt><dd>{escape(value)}"
        f"<small>{escape(note)}</small></dd></div>"
        for name, value, note in facts
    )
    return f'<dl class="tiles wide">{"".join(cells)}</dl>'


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())


def column(table: Table, name: str) -> list[float]:
    return [float(row[table.columns.index(name)] or 0) for row in table.rows]


def grid(table: Table, most: int | None = None) -> str:
    if not table.rows:
        return paragraphs("Nothing here.")
    kinds = ["text" if isinstance(cell, str) else "number" for cell in table.rows[0]]
    head = "".join(
        f'<th class="{kind}">{escape(name)}</th>'
        for name, kind in zip(table.columns, kinds, strict=True)
    )
    rows = ("".join(map(_cell, table.columns, kinds, row)) for row in table.rows[:most])
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="grid" tabindex="0"><table><thead><tr>{head}</thead>{body}</table></div>'


def _cell(name: str, kind: str, value: Cell) -> str:
    text = value if isinstance(value, str) else f"${value:,.2f}" if name in _MONEY else f"{value:,}"
    return f'<td class="{kind}">{escape(text)}</td>'


def daily_bars(table: Table) -> str:
    amounts = column(table, "Revenue")
    if not amounts:
        return paragraphs("No sales in this period.")
    days = [f"{date.fromisoformat(str(row[0])):%b %d}" for row in table.rows]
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


def shares(table: Table, amount: str, most: int = 5) -> str:
    amounts = column(table, amount)[:most]
    rows = (
        f"<li><span>{escape(str(row[0]))}</span><b>${value:,.0f}</b>"
        f'<i style="width:{value / (max(amounts) or 1):.1%}"></i></li>'
        for row, value in zip(table.rows, amounts, strict=False)
    )
    return f'<ul class="shares">{"".join(rows)}</ul>'
