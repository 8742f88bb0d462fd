"""Jobs: what a chunk costs, what a second worker gains, and what a job costs predictions.

It uses an SQLite store of its own, or the scratch PostgreSQL that WUGD_BENCH_DATABASE_URL names.
"""

import http.client
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import psutil
import wugd
from wugd.jobs.process import work
from wugd.library.calls import request
from wugd.messages import Message
from wugd.operations import Context, all_operations
from wugd.operations.admin.jobs import submit
from wugd.operations.base import chunked_operation
from wugd.operations.typology.learnability import learnability

from benchmarks.serving import free_port, running
from benchmarks.timing import duration, print_header, print_row

EMPTY_CHUNKS = 100
CHUNKS = 160
PREDICTIONS = 10_000
LANGUAGE = Path(wugd.__file__).parent / "examples/cases/turkish.txt"
SIMULATION = {"languages": [LANGUAGE], "framework": "noisy-hg", "trials": 20_000, "seed": 1}


class Nothing(Message):
    pass


@chunked_operation(
    Nothing,
    Nothing,
    Nothing,
    count=lambda *_: EMPTY_CHUNKS,
    part=lambda *_: Nothing(),
    rpc="",
    route="",
)
def nothing(_: Nothing, context: Context, parts: list[Nothing]) -> Nothing:
    return Nothing()


@contextmanager
def worker() -> Iterator[psutil.Process]:
    """On one thread, and ready."""
    command = [sys.executable, "-m", "benchmarks.jobs", "worker"]
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout and process.stdout.readline()
            # DBOS finds a new queue within a second.
            sleep(1.5)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def simulate(chunks: int) -> str:
    """Submit a simulation with as many runs as fill that many chunks."""
    assert learnability.chunks
    many = request(learnability, runs=10**7, **SIMULATION)
    runs = chunks * many.runs // learnability.chunks.count(many, Context())
    return wugd.submit_job("learnability", runs=runs, **SIMULATION).job


def finish(job: str) -> tuple[float, Any]:
    """The seconds from now until it has ended, and how it ended."""
    start = perf_counter()
    while not (shown := wugd.show_job(job)).finished:
        assert perf_counter() - start < 600
        sleep(0.1)
    assert shown.state == "succeeded", shown.error
    return perf_counter() - start, shown


def timed(job: str, *workers: psutil.Process) -> tuple[float, float, Any]:
    """The seconds until it has ended, the busiest worker's CPU seconds, and how it ended."""
    before = [sum(worker.cpu_times()[:2]) for worker in workers]
    seconds, shown = finish(job)
    used = (sum(w.cpu_times()[:2]) - start for w, start in zip(workers, before, strict=True))
    return seconds, max(used), shown


def chunks_and_workers() -> None:
    with worker() as first:
        seconds, cpu, _ = timed(submit(nothing, Nothing(), None, Context()).job, first)
        print_row(["An empty chunk", duration(seconds / EMPTY_CHUNKS), ""])
        print_row(["in the worker's CPU time", duration(cpu / EMPTY_CHUNKS), ""])

        alone, cpu_alone, one = timed(simulate(CHUNKS), first)
        print_row([f"A simulation of {one.total} chunks, one worker", duration(alone), ""])
        with worker() as second:
            together, cpu, two = timed(simulate(CHUNKS), first, second)
        assert one.result == two.result
        print_row(["Two workers", duration(together), f"{alone / together:.2f}× as fast"])
        print_row(
            ["in the busier one's CPU time", duration(cpu), f"{cpu_alone / cpu:.2f}× as fast"]
        )


def p99(port: int) -> float:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    body, seconds = json.dumps({"inputs": ["hádél"]}).encode(), []
    for _ in range(PREDICTIONS):
        start = perf_counter()
        connection.request("POST", "/v1/models/hungarian/predict", body)
        assert b"predictions" in connection.getresponse().read()
        seconds.append(perf_counter() - start)
    return quantiles(seconds, n=100)[-1]


def predictions(home: str) -> None:
    port = free_port()
    serve = [sys.executable, "-m", "wugd", "serve", f"--port={port}", "--grpc-port=0"]
    with running(serve, port, home):
        idle = p99(port)
        print_row(["A prediction's p99, idle", duration(idle), ""])
        job = simulate(1000)
        try:
            next(status for status in wugd.watch_job(job) if status.done)
            busy = p99(port)
        finally:
            wugd.cancel_job(job)
        print_row(["While a job runs", duration(busy), f"{busy / idle:.2f}× idle"])


def main() -> None:
    with TemporaryDirectory() as home:
        url = os.environ.get("WUGD_BENCH_DATABASE_URL", "")
        os.environ.update(WUGD_HOME=home, WUGD_DATABASE_URL=url)
        print_header("On PostgreSQL" if url else "On SQLite", "Time", "")
        chunks_and_workers()
        predictions(home)


if __name__ == "__main__":
    if sys.argv[1:] == ["worker"]:
        work([*all_operations(), nothing], lambda: print("ready", flush=True))
    main()
