"""Spans and metrics, as the real OpenTelemetry SDK and Prometheus's parser get them."""

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client.parser import text_string_to_metric_families

from frontdesk import Table
from frontdesk.testing import Call, Together, wait_until
from tests.site import Site


@pytest.fixture
def exporter(monkeypatch):
    """The process's own provider can be set only once, so this one is put in its place."""
    exporter = InMemorySpanExporter()
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    return exporter


def test_a_run_is_one_trace_with_counts_and_none_of_what_was_said(model, exporter):
    reads = Together(
        Call("read_traced", {"store": "secret-argument"}),
        Call("read_broken"),
        Call("read_secret-name"),
    )
    script = model.script(reads, "secret-answer")
    with Site(model_url=model.url, model="traced-model") as site:

        @site.desk.slice()
        def traced(store: str) -> Table:
            return Table([{"secret-column": "secret-cell"}])

        @site.desk.slice()
        def broken() -> Table:
            raise ValueError("secret-fault")

        question = {"message": f"secret-question {script.marker}", "route": "/secret-route"}
        site.user("secret-user").post("/api/concierge/chat", json=question).raise_for_status()
        wait_until(
            lambda: any("invoke_agent" in each.name for each in exporter.get_finished_spans())
        )
        site.owner.ok("GET", "/api/concierge/conversations", q="secret-search")
        page = site.owner.get("/metrics").text

    spans = exporter.get_finished_spans()
    named = {span.name: span for span in spans}
    run = named.pop("invoke_agent concierge")
    assert set(named) == {"chat traced-model", "execute_tool traced", "execute_tool broken"}
    assert {span.parent.span_id for span in spans if span is not run} == {run.context.span_id}
    assert run.attributes["frontdesk.run.status"] == "completed"
    assert named["chat traced-model"].attributes["gen_ai.usage.input_tokens"] > 0
    assert not named["execute_tool broken"].status.is_ok
    assert "secret-" not in "".join(span.to_json() for span in spans) + page

    counted = {
        (sample.name, *(sample.labels.get(name) for name in ("slice", "outcome", "model", "type")))
        for family in text_string_to_metric_families(page)
        for sample in family.samples
        if sample.value
    }
    assert counted >= {
        ("frontdesk_slice_reads_total", "traced", "ok", None, None),
        ("frontdesk_slice_reads_total", "broken", "failed", None, None),
        ("frontdesk_model_tokens_total", None, None, "traced-model", "output"),
        ("frontdesk_first_token_seconds_count", None, None, "traced-model", None),
    }
