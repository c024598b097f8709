"""The steps from which a scripted reply is built."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from frontdesk.testing.model_request import ModelRequest


@dataclass
class Say:
    """Stream text, `delay` seconds before each piece. A list gives the exact pieces."""

    text: str | Sequence[str]
    pieces: int = 1
    delay: float = 0

    def split(self) -> Sequence[str]:
        if not isinstance(self.text, str):
            return self.text
        length = len(self.text)
        count = min(self.pieces, length)
        return [self.text[length * i // count : length * (i + 1) // count] for i in range(count)]


@dataclass
class Think:
    """Reason, in the way that each format has for it. No user should see `text`."""

    text: str


@dataclass
class Call:
    """Call a tool and end this round. String `arguments` are sent as they are, valid or not."""

    name: str
    arguments: Mapping[str, Any] | str = field(default_factory=dict)
    id: str | None = None
    """By default a new one each time. An empty one is left out."""


class Together:
    """Call several tools in one round."""

    def __init__(self, *calls: Call) -> None:
        self.calls = calls


@dataclass
class Hold:
    """Wait until the test calls `release()`. From then on, every request passes."""

    reached: bool = False
    released: bool = False

    def release(self) -> None:
        self.released = True


@dataclass
class Fail:
    """Answer with an HTTP error, or with an error event once the stream has begun.

    With `times`, only so many requests fail; later ones go on to the next step.
    """

    status: int = 500
    body: Mapping[str, Any] | str = "The scripted model failed."
    """A mapping is the whole body. A string is the `error.message` in it."""
    headers: Mapping[str, str] = field(default_factory=dict)
    times: int | None = None


@dataclass
class Cut:
    """Drop the connection. With `clean`, end the HTTP body properly, but with no last event."""

    clean: bool = False
    times: int | None = None


class Raw:
    """Send events as given: a mapping as one SSE frame, bytes untouched.

    A reply whose last step is `Raw` gets no closing event of the model's own.
    """

    def __init__(self, *events: Mapping[str, Any] | bytes) -> None:
        self.events = events


Action = Say | Think | Call | Together | Hold | Fail | Cut | Raw
type Step = Action | str | Sequence[Step] | Callable[[ModelRequest], Step]


def calls_of(step: Step) -> Sequence[Call]:
    if isinstance(step, Together):
        return step.calls
    return [step] if isinstance(step, Call) else []


def round_of(steps: Sequence[Step], request: ModelRequest) -> Sequence[Step]:
    """The steps left once the calls that the request already has results for are skipped."""
    start = 0
    answered = len(request.results)
    for index, step in enumerate(steps):
        calls = calls_of(step)
        if calls:
            answered -= len(calls)
            if answered < 0:
                break
            start = index + 1
    return steps[start:]


def actions(step: Step, request: ModelRequest) -> list[Action]:
    """What to do for one request: everything up to the first call."""
    if isinstance(step, str):
        return [Say(step)]
    if isinstance(step, Action):
        return [step]
    if callable(step):
        return actions(step(request), request)
    found: list[Action] = []
    for part in step:
        found += actions(part, request)
        if found and calls_of(found[-1]):
            break
    return found
