"""Probes and metrics. Each describes the worker that answers."""

from collections.abc import Iterator

from fastapi import Request, Response
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from frontdesk.api.bodies import new_router
from frontdesk.api.services import Caller, Services
from frontdesk.api.shapes import Ok
from frontdesk.core.actor import ADMIN

router = new_router()


@router.get("/healthz")
async def is_alive() -> Ok:
    return Ok()


@router.get("/readyz")
async def is_ready(request: Request) -> Ok:
    await request.scope["frontdesk.services"].runs.require_ready()
    return Ok()


@router.get("/metrics", response_class=Response)
async def get_metrics(caller: Caller) -> Response:
    caller.actor.require(ADMIN)
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Collector(caller.services))
    return Response(generate_latest(registry), media_type="text/plain; version=0.0.4")


class _Collector:
    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        services, worker = self._services, self._services.runs.worker
        labels = ["worker", "kind", "status"]
        ended = CounterMetricFamily("frontdesk_runs", "Runs that have ended.", labels=labels)
        for (kind, status), count in worker.outcomes.items():
            ended.add_metric([worker.id, kind, status], count)
        yield ended
        connected = sum(gateway.socket.hello is not None for gateway in services.gateways)
        for name, about, value in (
            ("active_runs", "Runs that are queued or under way.", len(worker.jobs)),
            ("connections", "Open sockets and streams.", services.connections.total()),
            ("gateways_connected", "Gateways whose socket is up.", connected),
        ):
            gauge = GaugeMetricFamily(f"frontdesk_{name}", about, labels=["worker"])
            gauge.add_metric([worker.id], value)
            yield gauge
