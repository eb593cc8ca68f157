"""The whole service's metrics, for Prometheus."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from tallytree.jobs.context import Context
from tallytree.jobs.counters import DURATION_BOUNDS, read_counters
from tallytree.jobs.queues import QUEUE_NAMES
from tallytree_app.api.problems import documented
from tallytree_app.api.routes.jobs import context_of

router = APIRouter(tags=["Health"], responses=documented({}))


@router.get(
    "/metrics",
    summary="Get metrics for Prometheus",
    operation_id="get_metrics",
    response_class=PlainTextResponse,
)
def metrics(request: Request) -> Response:
    return Response(generate_latest(_Metrics(context_of(request))), media_type=CONTENT_TYPE_LATEST)


class _Metrics(Collector):
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        yield from self._gauges()
        yield from self._counters()

    def _gauges(self) -> Iterator[Metric]:
        context = self._context
        ready = Counter(info.queue for info in context.worker_registry.live() if info.ready)
        depth = GaugeMetricFamily("tallytree_queue_depth", "Jobs that wait for a worker.", labels=["queue"])
        workers = GaugeMetricFamily("tallytree_workers", "Workers that are ready.", labels=["queue"])
        for queue in QUEUE_NAMES:
            depth.add_metric([queue], len(context.queues[queue]))
            workers.add_metric([queue], ready[queue])
        yield from (depth, workers)
        num_jobs, num_bytes = context.admission.size()
        yield GaugeMetricFamily("tallytree_unfinished_jobs", "Jobs that arrive, wait or run.", num_jobs)
        yield GaugeMetricFamily("tallytree_unfinished_bytes", "The size of their uploads.", num_bytes)
        used = context.redis.info("memory")["used_memory"]
        yield GaugeMetricFamily("tallytree_store_bytes", "The memory that the store uses.", used)

    def _counters(self) -> Iterator[Metric]:
        totals = read_counters(self._context.redis)
        for name, meaning, names in [
            ("jobs", "Jobs that have ended.", ["kind", "backend", "status"]),
            ("fallbacks", "Jobs that fell back from the GPU to the CPU.", ["kind"]),
            ("retries", "Tries that were lost with a worker or an engine.", []),
        ]:
            family = CounterMetricFamily(f"tallytree_{name}", meaning, labels=names)
            for labels, total in totals[name].items():
                family.add_metric(labels, total)
            yield family
        durations = HistogramMetricFamily(
            "tallytree_job_duration_seconds", "How long jobs ran.", labels=["kind", "backend"]
        )
        bounds = list(map(floatToGoString, DURATION_BOUNDS))
        for labels, seconds in totals["seconds"].items():
            within = accumulate(totals["durations"].get((*labels, str(most)), 0) for most in DURATION_BOUNDS)
            durations.add_metric(labels, list(zip(bounds, within, strict=True)), seconds)
        yield durations
