"""Prometheus metrics. Under `serve`, workers keep them in a shared folder, and any one reports for all."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from config.serving.health import find_trouble
from ratings.models import Job

REQUESTS = Counter("ladderkeep_requests", "Requests answered", ["route", "status"])
LATENCY = Histogram(
    "ladderkeep_request_seconds",
    "Time taken to answer",
    ["route"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)


def count_request(route: str, status: int, seconds: float) -> None:
    requests, latency = _series(route, status)
    requests.inc()
    latency.observe(seconds)


@cache
def _series(route: str, status: int) -> tuple[Counter, Histogram]:
    return REQUESTS.labels(route, status), LATENCY.labels(route)


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        is_up = False
        with suppress(DatabaseError):
            counts = dict(Job.objects.values_list("state").annotate(Count("id")).order_by())
            jobs = GaugeMetricFamily("ladderkeep_jobs", "Jobs on record", labels=["state"])
            for state in Job.State.values:
                jobs.add_metric([state], counts.get(state, 0))
            is_up = True
            yield jobs
        yield GaugeMetricFamily("ladderkeep_database_up", "Whether the database answers", value=is_up)
        yield GaugeMetricFamily("ladderkeep_healthy", "Whether a match could be filed", value=not find_trouble())


def metrics(request: HttpRequest) -> HttpResponse:
    offered = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponseNotFound("Not found\n", content_type="text/plain")
    registry = CollectorRegistry()
    registry.register(DatabaseCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REQUESTS)
        registry.register(LATENCY)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
