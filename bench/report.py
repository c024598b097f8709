"""One line for each measurement."""

from collections.abc import Mapping, Sequence
from statistics import median


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def compare(
    work: str, unit: str, samples: Mapping[str, Sequence[float]], *, more_is_better: bool = False
) -> None:
    """Medians, with their range. Each of the others is given as a ratio to the first."""
    first, parts = median(next(iter(samples.values()))), []
    for name, values in samples.items():
        middle = median(values)
        text = f"{name} {figure(middle)} {unit}".rstrip()
        if 1 < len(values) < 10:
            text += f" ({figure(min(values))}–{figure(max(values))})"
        if parts and middle:
            text += f" = {first / middle if more_is_better else middle / first:.2f}x"
        parts.append(text)
    print(f"{work}: {'; '.join(parts)}", flush=True)
