"""Probes, metrics, logs, and a real nginx in front."""

import logging
import subprocess
import sys
from contextlib import contextmanager

from prometheus_client.parser import text_string_to_metric_families

from frontdesk.api import streams
from frontdesk.testing import Hold, Say, wait_until
from tests.docs.pages import examples
from tests.hosts.nginx import nginx
from tests.site import OWNER_TOKEN, Caller, Site, frames, text_of


def test_readiness_follows_the_database_and_liveness_does_not(postgres, postgres_url):
    with Site(database_url=postgres_url) as site:
        probe = site.caller()
        assert probe.get("/readyz").status_code == 200
        postgres.stop()
        assert [probe.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        assert site.owner.get("/api/me").json()["code"] == "STORE_UNAVAILABLE"
        postgres.start()
        wait_until(lambda: probe.get("/readyz").is_success)


def test_metrics_count_runs_and_logs_name_them_without_their_text(model, caplog):
    caplog.set_level(logging.DEBUG, "frontdesk")
    script = model.script("A private answer.")
    with Site(model_url=model.url) as site:
        run_id = site.owner.ok("POST", "/api/concierge/runs", {"message": script.marker})["runId"]
        site.owner.events(run_id)
        families = text_string_to_metric_families(site.owner.get("/metrics").text)
    (sample,) = next(each.samples for each in families if each.name == "frontdesk_runs")
    assert (sample.labels["status"], sample.value) == ("completed", 1)
    assert f"run {run_id} completed" in caplog.text
    assert script.marker not in caplog.text
    assert "private answer" not in caplog.text


@contextmanager
def behind_nginx(location, **settings):
    """With an idle timeout that a test can outlast."""
    with Site(**settings) as site, nginx(f"proxy_read_timeout 1s; {location}", site.url) as url:
        yield site.enter_context(Caller(url, OWNER_TOKEN))


def test_a_stream_passes_nginx_unbuffered_and_outlives_its_idle_timeout(model, monkeypatch):
    monkeypatch.setattr(streams, "KEEPALIVE_SECONDS", 0.2)
    hold, events = Hold(), []
    body = {"message": model.script("First.", hold, Say(" Last.", delay=2)).marker}
    with (
        behind_nginx(
            "location / { proxy_pass http://127.0.0.1:8780; }", model_url=model.url
        ) as owner,
        owner.stream("POST", "/api/concierge/chat", json=body) as sse,
    ):
        for _, event in frames(sse):
            events.append(event)
            if text_of(events) == "First.":
                hold.release()
    assert (text_of(events), events[-1]["type"]) == ("First. Last.", "done")


def test_the_documented_proxy_passes_a_tailnets_name_and_the_socket():
    with behind_nginx(examples("docs/deployment.md", "nginx")[0]) as owner:
        name = "desk.example.ts.net"
        headers = {"Host": name, "Origin": f"https://{name}"}
        assert owner.post("/api/admin/features", json={}, headers=headers).is_success
        with owner.socket() as socket:
            assert socket.hello["ok"]


def test_a_worker_starts_without_the_agents_code_and_the_http_client():
    code = (
        "import asyncio, sys, frontdesk\n"
        "asyncio.run(frontdesk.Desk().parts())\n"
        "print({'aiohttp', 'frontdesk.agents.service', 'sqlglot'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
