"""Answers whose figures are known to be true or false, and how the check scores on them.

A file in `answers/` holds model-written answers. Each has a line `== language | question`, and then
its text with a field for each value. A seed fills in the tables that the fields name.

    {stores[0].store}           the cell as it is
    {stores[0].revenue:2}       a figure with two decimals, in the language's notation
    {stores[0].revenue:k1}      in thousands (k), millions (m) or percent (p)
    {stores[0].revenue:s2}      rounded to two significant digits
    {stores[0].change:a1}       without its sign; `+1` has a sign either way
    {stores.rows:0}             the number of rows
    {daily[0].day:day}          a date, as `day`, `weekday` or `month`
    {daily.best.revenue:2}      the row with the most, or `worst` the least, of the first number

Every other number in an answer is a date, a name, a list's number or the question's.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from frontdesk.slices.figures import check
from tests.figures import trades  # noqa: F401 (registers its tables)
from tests.figures.tables import reads_for

SETS = ("1", "2", "3", "4")
FIELD = re.compile(r"\{(\w+)(?:\[(-?\d+)\]|\.(best|worst))?\.([^:}]+)(?::([^}]+))?\}")
FORM = re.compile(r"([a+]?)([kmps]?)(\d)")
SCALES = {"k": Decimal("0.001"), "m": Decimal("0.000001"), "p": 100}
MARKS = {"en": ",.", "de": ".,", "es": ".,", "mx": ",.", "fr": "\u202f,"}
MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre"
    " noviembre diciembre",
}
WEEKDAYS = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "de": "Montag Dienstag Mittwoch Donnerstag Freitag Samstag Sonntag",
    "es": "lunes martes miércoles jueves viernes sábado domingo",
}
DAYS = {"en": "{month} {day}", "de": "{day}. {month}", "es": "{day} de {month}"}


@dataclass
class Slot:
    """A true figure: where its digits stand, and the values beside it in its column."""

    start: int
    end: int
    value: float
    form: str
    column: list


@dataclass
class Score:
    seen: Counter = field(default_factory=Counter)
    tied: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    def add(self, kind, figure, answer, start):
        is_tied = bool(figure and figure.read_id)
        self.seen[kind] += 1
        self.tied[kind] += is_tied
        if is_tied != (kind == "true") or kind == "no figure":
            self.faults.append((kind, f"{answer[:start]}»{answer[start:]}", figure))

    def share(self, *kinds):
        return sum(self.tied[kind] for kind in kinds) / sum(self.seen[kind] for kind in kinds)

    @property
    def false_kinds(self):
        return sorted(self.seen.keys() - {"true", "no figure"})


def number(value, form, language):
    sign, scale, digits = FORM.fullmatch(form).groups()
    exact = Decimal(str(value)) * SCALES.get(scale, 1)
    last_place = exact.adjusted() + 1 - int(digits) if scale == "s" else -int(digits)
    rounded = exact.quantize(Decimal(1).scaleb(last_place), ROUND_HALF_UP)
    text = format(abs(rounded) if sign == "a" else rounded, "+,f" if sign == "+" else ",f")
    return text.translate(str.maketrans(",.", MARKS[language]))


def spoken_date(cell, form, language):
    language = language.replace("mx", "es")
    day = date.fromisoformat(f"{cell}-01"[:10])
    month = MONTHS[language].split()[day.month - 1]
    if form == "weekday":
        return WEEKDAYS[language].split()[day.weekday()]
    return month if form == "month" else DAYS[language].format(month=month, day=day.day)


def cell_and_column(read, row, extreme, name):
    if name == "rows":
        return len(read.table.rows), []
    rows = read.table.rows
    if extreme:
        first = next(at for at, cell in enumerate(rows[0]) if not isinstance(cell, str))
        row = rows.index((max if extreme == "best" else min)(rows, key=lambda each: each[first]))
    column = [each[read.table.columns.index(name)] for each in rows]
    return column[int(row or 0)], column


def filled(template, reads, language):
    answer = ""
    slots = []
    done = 0
    for found in FIELD.finditer(template):
        table, row, extreme, name, form = found.groups()
        cell, column = cell_and_column(reads[table], row, extreme, name)
        answer += template[done : found.start()]
        done = found.end()
        if form and FORM.fullmatch(form):
            text = number(cell, form, language)
            slots.append(Slot(len(answer), len(answer) + len(text), cell, form, column))
        else:
            text = spoken_date(cell, form, language) if form else str(cell)
        answer += text
    return answer + template[done:], slots


def alterations(slot, written, language, dice):
    """By kind, a false figure to put in the place of a true one."""
    false = {"scaled": slot.value * dice.choice([10, 100, 1000, 0.1, 0.001])}
    if len(slot.column) > 1:
        false["swapped row"] = dice.choice([each for each in slot.column if each is not None])
    elif slot.column:
        false["wrong sum"] = slot.value * (1 + dice.choice([-1, 1]) * dice.uniform(0.002, 0.2))
    if isinstance(slot.value, int) and slot.form == "0":
        false["invented count"] = dice.randint(1, max(20, 2 * slot.value))
    texts = {kind: number(value, slot.form, language) for kind, value in false.items()}
    pairs = [at for at in range(len(written) - 1) if written[at : at + 2].isdigit()]
    if pairs:
        at = dice.choice(pairs)
        texts["transposed"] = written[:at] + written[at + 1] + written[at] + written[at + 2 :]
    return {
        kind: text
        for kind, text in texts.items()
        if text != written and re.search("[1-9]", text) and not re.match(r"[+-]?0[\d]", text)
    }


def figure_at(done, start, end):
    overlapping = (f for f in done.figures if f.start < end and start < f.start + len(f.text))
    return next(overlapping, None)


def answers(name):
    text = (Path(__file__).parent / "answers" / f"{name}.txt").read_text("utf-8")
    for block in text.split("== ")[1:]:
        head, _, template = block.partition("\n")
        language, question = head.split(" | ")
        yield language, question, template.strip()


def scores(name, seeds, most_altered=None):
    """By language. Each false figure is tried alone, in an answer that is otherwise true."""
    by_language = {}
    for seed in seeds:
        for index, (language, question, template) in enumerate(answers(name)):
            dice = random.Random(f"{seed} {index}")
            reads = reads_for([found[1] for found in FIELD.finditer(template)], dice)
            score = by_language.setdefault(language.replace("mx", "es"), Score())
            answer, slots = filled(template, reads, language)
            question, _ = filled(question, reads, language)
            done = check(answer, question, list(reads.values()))
            figures = [figure_at(done, slot.start, slot.end) for slot in slots]
            for slot, figure in zip(slots, figures, strict=True):
                score.add("true", figure, answer, slot.start)
            for stray in (each for each in done.figures if each not in figures):
                score.add("no figure", stray, answer, stray.start)
            false = [
                (slot, kind, text)
                for slot in slots
                for kind, text in alterations(
                    slot, answer[slot.start : slot.end], language, dice
                ).items()
            ]
            for slot, kind, text in dice.sample(false, min(len(false), most_altered or len(false))):
                altered = answer[: slot.start] + text + answer[slot.end :]
                done = check(altered, question, list(reads.values()))
                figure = figure_at(done, slot.start, slot.start + len(text))
                score.add(kind, figure, altered, slot.start)
    return by_language
