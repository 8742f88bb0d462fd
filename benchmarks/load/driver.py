"""A server of our own on loopback, and timed runs of scenarios against it."""

import logging
import os
import re
import subprocess
import sys
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep

import psutil
from locust.env import Environment

from benchmarks.load.scenarios import EXPERIMENT, NOISY_TABLEAU, Paced, Refused

_WARM_SECONDS = 2
# It warns that all users start at once, but each waits for its place in the timetable.
logging.getLogger("locust.runners").setLevel(logging.ERROR)


@dataclass
class Server:
    url: str
    process: psutil.Process

    def _all(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._all())

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self._all()) / 1e6


@contextmanager
def serving(processes: int) -> Iterator[Server]:
    """With the default settings, but for the rate, since all participants have one address."""
    wugd = [sys.executable, "-m", "wugd"]
    with TemporaryDirectory() as home, Path(home, "log").open("w") as log:
        environment = {name: it for name, it in os.environ.items() if not name.startswith("WUGD_")}
        environment |= {"WUGD_HOME": home, "WUGD_RATE_LIMIT": "off"}
        (experiment := Path(home, "load.toml")).write_text(EXPERIMENT, "utf-8")
        (tableau := Path(home, "noisy.csv")).write_text(NOISY_TABLEAU, "utf-8")
        create = [*wugd, "experiment", "create", experiment]
        for command in create, [*wugd, "learn", tableau, "--save=noisy", "--public"]:
            subprocess.run(command, env=environment, check=True, capture_output=True)
        serve = [*wugd, "serve", "--port=0", "--grpc-port=0", f"--processes={processes}"]
        with subprocess.Popen(
            serve, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process:
            try:
                greeting = "".join(takewhile(str.strip, process.stdout))
                url, os.environ["WUGD_GRPC"] = re.findall(r"^(?:REST|gRPC) +(\S+)", greeting, re.M)
                os.environ["WUGD_KEY"] = Path(home, "key").read_text().strip()
                yield Server(url, psutil.Process(process.pid))
            finally:
                process.terminate()


@dataclass
class Run:
    seconds: float = 0
    answered: array = field(default_factory=lambda: array("f"))
    """Milliseconds, as in `refused`."""
    refused: array = field(default_factory=lambda: array("f"))
    errors: Counter[str] = field(default_factory=Counter)
    cpus: float = 0
    """How many the server kept busy."""
    megabytes: list[float] = field(default_factory=list)
    """The server's, each second."""
    parts: dict[str, "Run"] = field(default_factory=dict)
    """Each scenario's own requests, by the name of its class."""

    @property
    def rate(self) -> float:
        return len(self.answered) / self.seconds

    def note(
        self, name: str, response_time: float, exception: Exception | None, **_: object
    ) -> None:
        if name in self.parts:
            self.parts[name].note(name, response_time, exception)
        if exception is None:
            self.answered.append(response_time)
        elif isinstance(exception, Refused):
            self.refused.append(response_time)
        else:
            self.errors[repr(exception)] += 1


def run(server: Server, rates: Mapping[type[Paced], float], users: int, seconds: float) -> Run:
    """`users` for each scenario, who together send its rate: as fast as they can, if infinite."""
    for scenario, rate in rates.items():
        scenario.period, scenario.fixed_count = users / rate, users
    locust = Environment(user_classes=list(rates), host=server.url)
    runner, result = locust.create_local_runner(), Run(parts={it.__name__: Run() for it in rates})
    runner.start(users * len(rates), spawn_rate=1e6)
    sleep(_WARM_SECONDS)
    locust.events.request.add_listener(result.note)
    started, cpu_seconds = monotonic(), server.cpu_seconds()
    while monotonic() < started + seconds:
        sleep(1)
        result.megabytes.append(server.megabytes())
    locust.events.request.remove_listener(result.note)
    result.seconds = monotonic() - started
    result.cpus = (server.cpu_seconds() - cpu_seconds) / result.seconds
    for part in result.parts.values():
        part.seconds, part.cpus = result.seconds, result.cpus
    runner.quit()
    return result
