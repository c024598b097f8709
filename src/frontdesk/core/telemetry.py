"""Spans by OpenTelemetry's GenAI conventions, and the metrics that go with them.

Both hold ids, names and counts, and never a message, an argument or an exception's text. Spans go
to the host's tracer provider. Without one, none are made.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Literal

from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind, StatusCode
lazy from prometheus_client import CollectorRegistry, Counter, Histogram

from frontdesk.core.errors import DeskError
from frontdesk.core.events import Failed, Outcome, status_of

SliceOutcome = Literal["ok", "bad_arguments", "refused", "timeout", "stuck", "failed", "stopped"]
_FIRST_TOKEN_BUCKETS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)


class Meters:
    """One set for the process, in a registry apart from the host's."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.tokens = Counter(
            "frontdesk_model_tokens",
            "Tokens that models have read and written.",
            ["model", "type"],
            registry=self.registry,
        )
        self.first_token = Histogram(
            "frontdesk_first_token_seconds",
            "From a request to a model until the first text of its reply.",
            ["model"],
            buckets=_FIRST_TOKEN_BUCKETS,
            registry=self.registry,
        )
        self.slice_reads = Counter(
            "frontdesk_slice_reads",
            "Reads of slices that have ended.",
            ["slice", "outcome"],
            registry=self.registry,
        )


@cache
def meters() -> Meters:
    return Meters()


class RunSpan:
    def __init__(self, span: Span) -> None:
        self._span = span

    def ended(self, outcome: Outcome) -> None:
        self._span.set_attribute("frontdesk.run.status", status_of(outcome))
        if isinstance(outcome, Failed):
            _fail(self._span, outcome.code)


class ModelSpan:
    def __init__(self, span: Span, model: str) -> None:
        self._span = span
        self._model = model
        self._asked_at: float | None = time.monotonic()

    def first_token(self) -> None:
        """Only the first call counts."""
        if self._asked_at is None:
            return
        seconds = time.monotonic() - self._asked_at
        self._asked_at = None
        self._span.set_attribute("gen_ai.response.time_to_first_chunk", seconds)
        meters().first_token.labels(self._model).observe(seconds)

    def used(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> None:
        """`input_tokens` includes `cached_tokens`."""
        for kind, attribute, count in (
            ("input", "gen_ai.usage.input_tokens", input_tokens),
            ("output", "gen_ai.usage.output_tokens", output_tokens),
            ("cached", "gen_ai.usage.cache_read.input_tokens", cached_tokens),
        ):
            self._span.set_attribute(attribute, count)
            meters().tokens.labels(self._model, kind).inc(max(count, 0))


class SliceSpan:
    outcome: SliceOutcome | None = None
    """Left unset, it follows from how the block ends."""


@contextmanager
def run(agent: str, run_id: str, conversation_id: str) -> Iterator[RunSpan]:
    attributes = {
        "gen_ai.agent.name": agent,
        "gen_ai.conversation.id": conversation_id,
        "frontdesk.run.id": run_id,
    }
    with _span("invoke_agent", agent, attributes) as span:
        yield RunSpan(span)


@contextmanager
def model_call(provider: str, model: str | None) -> Iterator[ModelSpan]:
    attributes = {"gen_ai.provider.name": provider}
    if model:
        attributes["gen_ai.request.model"] = model
    with _span("chat", model, attributes, remote=True) as span:
        yield ModelSpan(span, model or "default")


@contextmanager
def slice_read(slice_id: str) -> Iterator[SliceSpan]:
    """`slice_id` must be one that the host defined: a model's own spelling is message text."""
    attributes = {"gen_ai.tool.name": slice_id, "gen_ai.tool.type": "datastore"}
    read = SliceSpan()
    by_default: SliceOutcome = "stopped"
    with _span("execute_tool", slice_id, attributes) as span:
        try:
            yield read
            by_default = "ok"
        except Exception as error:
            by_default = "timeout" if isinstance(error, TimeoutError) else "failed"
            raise
        finally:
            outcome = read.outcome or by_default
            meters().slice_reads.labels(slice_id, outcome).inc()
            span.set_attribute("frontdesk.slice.outcome", outcome)
            if outcome not in ("ok", "stopped"):
                _fail(span, outcome)


def _span(
    operation: str, subject: str | None, attributes: Mapping[str, str], *, remote: bool = False
) -> AbstractContextManager[Span]:
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return nullcontext(trace.INVALID_SPAN)
    return _recorded(operation, subject, attributes, remote)


@contextmanager
def _recorded(
    operation: str, subject: str | None, attributes: Mapping[str, str], remote: bool
) -> Iterator[Span]:
    with trace.get_tracer("frontdesk").start_as_current_span(
        f"{operation} {subject}" if subject else operation,
        kind=SpanKind.CLIENT if remote else SpanKind.INTERNAL,
        attributes={"gen_ai.operation.name": operation, **attributes},
        # An exception's text may quote a message or a row.
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield span
        except Exception as error:
            _fail(span, error.code if isinstance(error, DeskError) else type(error).__qualname__)
            raise


def _fail(span: Span, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR)
