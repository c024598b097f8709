"""`frontdesk eval`: the report goes to standard output, and progress to standard error."""

import asyncio
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from frontdesk.cli.target import find_desk
from frontdesk.cli.terminal import plain
from frontdesk.core.errors import SettingsError
from frontdesk.desk import Desk
from frontdesk.evaluation import trials
from frontdesk.evaluation.cases import Case, load, unknown
from frontdesk.evaluation.trials import Trial
lazy from frontdesk.demo.stage import CASES, shop_desk


class Plan(NamedTuple):
    repeat: int
    threshold: float
    jobs: int


def evaluate(
    file: Path | None, plan: Plan, target: str | None, data_dir: Path | None, *, demo: bool
) -> int:
    """Returns the exit status."""
    if demo and (target or data_dir):
        raise SettingsError(
            "--demo has its own Desk and data, so --desk and --data-dir cannot apply."
        )
    if demo:
        file = file or CASES
    if not file:
        raise SettingsError("Name a file of cases, or try frontdesk eval --demo.")
    cases = load(file)
    with shop_desk() if demo else nullcontext(find_desk(target, data_dir)) as desk:
        _check_slices(file, cases, desk)
        report = _Report(len(cases) * plan.repeat)
        tokens = asyncio.run(trials.run(desk, cases, plan.repeat, plan.jobs, report.add))
    print(plain(report.text(tokens, plan.threshold)))
    return 0 if report.rate >= plan.threshold else 1


def _check_slices(file: Path, cases: Sequence[Case], desk: Desk) -> None:
    """A misspelled name under `never_reads` would pass for ever."""
    ids = [each.id for each in desk.slices]
    for number, case in enumerate(cases, 1):
        for id in [*case.reads, *case.never_reads]:
            if id not in ids:
                hint = "" if ids else " Name your Desk with --desk."
                raise SettingsError(f"{file}, case {number}: {unknown(id, 'slice', ids)}{hint}")


class _Report:
    def __init__(self, total: int) -> None:
        self._total = total
        self._asked: Counter[int] = Counter()
        self._failed: dict[int, list[Trial]] = defaultdict(list)
        self._passed = 0

    @property
    def rate(self) -> float:
        return self._passed / self._total

    def add(self, trial: Trial) -> None:
        self._asked[trial.number] += 1
        if trial.faults:
            trial.answer.reads = trial.answer.recalled = []  # Tables can be large.
            self._failed[trial.number].append(trial)
        else:
            self._passed += 1
        verdict = "FAIL" if trial.faults else "pass"
        progress = f"[{self._asked.total()}/{self._total}] {verdict}  {_title(trial)}"
        print(plain(progress), file=sys.stderr)

    def text(self, tokens: trials.Tokens, threshold: float) -> str:
        lines = []
        for number, failed in sorted(self._failed.items()):
            asked = self._asked[number]
            lines += [_title(failed[0]), f"  Passed {asked - len(failed)} of {asked}."]
            faults = dict.fromkeys(fault for trial in failed for fault in trial.faults)
            lines += [f"  {fault}" for fault in faults]
            if failed[0].answer.text:
                lines.append(f"  Answer: {_short(failed[0].answer.text, 400)}")
            lines.append("")
        score = f"Passed {self._passed} of {self._total} ({self.rate:.1%})"
        is_low = self.rate < threshold
        lines.append(f"{score}, below the threshold of {threshold:.1%}." if is_low else f"{score}.")
        each = round((tokens.read + tokens.written) / self._total)
        lines.append(f"Tokens: {tokens.read:,} in and {tokens.written:,} out, {each:,} for a case.")
        return "\n".join(lines)


def _title(trial: Trial) -> str:
    return f"Case {trial.number}, {trial.case.user}: {_short(trial.case.question, 70)}"


def _short(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
