"""The worker's metrics, in Prometheus's text format."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from frontdesk.api.services import Services
from frontdesk.core import access, telemetry
from frontdesk.core.actor import Actor


def page(services: Services, actor: Actor) -> bytes:
    access.require(actor, "administer")
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Collector(services))
    return generate_latest(registry)


class _Collector:
    """Each sample names its worker, since a scrape reaches whichever one answers."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        worker = {"worker": self._services.runs.worker.id}
        for metric in (*self._of_worker(), *telemetry.meters().registry.collect()):
            metric.samples = [
                sample._replace(labels=sample.labels | worker)
                for sample in metric.samples
                if not sample.name.endswith("_created")
            ]
            yield metric

    def _of_worker(self) -> Iterator[Metric]:
        services = self._services
        worker = services.runs.worker
        labels = ["kind", "status"]
        ended = CounterMetricFamily("frontdesk_runs", "Runs that have ended.", labels=labels)
        for (kind, status), count in worker.outcomes.items():
            ended.add_metric([kind, status], count)
        yield ended
        connected = [gateway for gateway in services.gateways if gateway.socket.hello]
        for name, about, value in (
            ("active_runs", "Runs that are queued or under way.", len(worker.jobs)),
            ("connections", "Open sockets and streams.", services.connections.total()),
            ("gateways_connected", "Gateways whose socket is up.", len(connected)),
        ):
            yield GaugeMetricFamily(f"frontdesk_{name}", about, value)
