"""Prometheus metrics. Several processes keep theirs in one folder, and any of them reports all."""

import os
from functools import cache

import prometheus_client as prometheus
from prometheus_client.multiprocess import MultiProcessCollector

FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable that names it, which prometheus_client reads when it is imported."""
_SECONDS = (0.0001, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)


class Metrics:
    content_type = prometheus.CONTENT_TYPE_LATEST

    def __init__(self) -> None:
        self._registry = prometheus.CollectorRegistry()
        self._is_shared = FOLDER in os.environ
        own = None if self._is_shared else self._registry
        self._process = prometheus.ProcessCollector(registry=own)
        if self._is_shared:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

        @cache
        def gauge(name: str, description: str) -> prometheus.Gauge:
            return prometheus.Gauge(name, description, registry=own, multiprocess_mode="livesum")

        self._gauge = gauge
        gauge("wugd_processes", "Server processes").set(1)
        self.heavy_requests = gauge("wugd_heavy_requests", "Running or queued")
        self.quick_requests = gauge("wugd_quick_requests", "Running or queued")
        seconds = prometheus.Histogram(
            "wugd_request_seconds",
            "Time to answer a request",
            ["protocol", "operation", "code"],
            buckets=_SECONDS,
            registry=own,
        )
        self._series = cache(seconds.labels)

    def record(self, protocol: str, operation: str, code: str, seconds: float) -> None:
        self._series(protocol, operation, code).observe(seconds)

    def share(self) -> None:
        """Add this process's memory, CPU time and files to those of the others."""
        for family in self._process.collect() if self._is_shared else ():
            for sample in family.samples:
                if sample.name != "process_start_time_seconds":
                    self._gauge(sample.name, family.documentation).set(sample.value)

    def render(self) -> bytes:
        return prometheus.generate_latest(self._registry)
