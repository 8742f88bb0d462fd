"""Prometheus metrics."""

from collections.abc import Callable
from functools import cache

import prometheus_client as prometheus

_SECONDS = (0.0001, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)


class Metrics:
    content_type = prometheus.CONTENT_TYPE_LATEST

    def __init__(self, heavy_requests: Callable[[], float]) -> None:
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        heavy = prometheus.Gauge("wugd_heavy_requests", "Running or queued", registry=registry)
        heavy.set_function(heavy_requests)
        seconds = prometheus.Histogram(
            "wugd_request_seconds",
            "Time to answer a request",
            ["protocol", "operation", "code"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._series = cache(seconds.labels)

    def record(self, protocol: str, operation: str, code: str, seconds: float) -> None:
        self._series(protocol, operation, code).observe(seconds)

    def render(self) -> bytes:
        return prometheus.generate_latest(self._registry)
