"""A turn written as a case for `frontdesk eval`, to be added to the end of a file of cases."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from frontdesk.core.messages import Message
from frontdesk.core.reads import COMPUTE
from frontdesk.core.sources import cell_of


def case_text(
    question: Message,
    answer: Message,
    user_id: str,
    roles: Collection[str],
    route: str | None,
    filters: Mapping[str, Any] | None,
    time_zone: str | None,
    earlier: Sequence[str],
    team: str = "default",
) -> tuple[str, str]:
    """The file's suffix and its text. `earlier` has the conversation's questions before this."""
    asked = {
        "question": question.content,
        "earlier": list(earlier),
        "user": user_id,
        "roles": sorted(roles),
        "team": team,
        "route": route,
        "filters": filters,
        "time_zone": time_zone,
    }
    reads = sorted({read.id for read in answer.reads} - {COMPUTE})
    expected = {"reads": reads, "figures": list(dict.fromkeys(_values(answer)))}
    lines = [
        "[[case]]",
        *_lines(asked),
        f'# Asked on {question.created_at[:10]}. Put dates in the place of words such as "today".',
        "# A scope is never stored. If this user has one, add it.",
    ]
    if answer.feedback and answer.feedback.comment:
        lines.append(f"# Their comment: {_toml(answer.feedback.comment)}")
    if answer.feedback and answer.feedback.rating == "up":
        lines += _lines(expected)
    else:
        lines.append("# Nobody has confirmed the answer. Correct these, and take off the #.")
        lines += [f"# {line}" for line in _lines(expected)]
    return ".toml", "\n".join(["", *lines, ""])


def _values(answer: Message) -> Iterator[float]:
    reads = {read.read_id: read for read in answer.reads}
    for figure in answer.figures:
        value = cell_of(figure, reads)
        if value is not None:
            yield int(value) if value.is_integer() else round(value, 6)


def _lines(fields: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {_toml(value)}" for name, value in fields.items() if value]


def _toml(value: Any) -> str:
    """TOML has no null, so one is left out. Its other values are written as JSON's are."""
    if isinstance(value, Mapping):
        pairs = [f"{_toml(key)} = {_toml(each)}" for key, each in value.items() if each is not None]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_toml(each) for each in value if each is not None) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
