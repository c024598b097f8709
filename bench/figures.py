"""Checking an answer's figures: how often it is right, and how its cost grows."""

import random
import time

from bench.report import compare
from frontdesk.slices.figures import check
from tests.figures.labelled import SETS, scores
from tests.figures.tables import read

_SEEDS = range(20)


def figures(rounds: int) -> None:
    """The share of true and of false figures that are tied, and the CPU that a check takes."""
    for name in SETS:
        for language, score in scores(name, _SEEDS).items():
            false = sum(score.seen[kind] for kind in score.false_kinds)
            print(
                f"Set {name}, {language}: {score.share('true'):.1%} of {score.seen['true']:,} true "
                f"and {score.share(*score.false_kinds):.2%} of {false:,} false figures tied"
            )
    by_rows = {f"{rows:,} rows": _cost(rows, 100, rounds) for rows in (200, 2000, 20_000)}
    compare("200 figures", "ms", by_rows)
    by_length = {f"{2 * lines:,} figures": _cost(2000, lines, rounds) for lines in (2, 100, 1000)}
    compare("2,000 rows", "ms", by_length)


def _cost(count: int, lines: int, rounds: int) -> list[float]:
    dice = random.Random(count)

    def word() -> str:
        return "".join(dice.choices("abcdefghilmnoprstu", k=7)).title()

    rows = [
        [
            f"{word()} {word()}",
            f"2026-03-{1 + row % 28:02}",
            dice.randint(1, 900),
            dice.random() * 1e5,
        ]
        for row in range(count)
    ]
    table = read(["customer", "day", "orders", "revenue"], rows)
    told = dice.choices(rows, k=lines)
    answer = "\n".join(f"- {row[0]} spent ${row[3]:,.2f} on {row[2]} orders." for row in told)
    samples = []
    for _ in range(rounds):
        start = time.process_time()
        done = check(answer, "Who buys?", [table])
        samples.append(1000 * (time.process_time() - start))
        assert not done.unchecked
    return samples
