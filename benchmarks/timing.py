"""Timing, and printing the results as Markdown."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from time import perf_counter, process_time
from typing import Any


def best_seconds(work: Callable[[], object], repeats: int = 5, at_least: float = 0.2) -> float:
    """The shortest of `repeats` runs, or of as many more as fit in `at_least` seconds."""
    seconds: list[float] = []
    while len(seconds) < repeats or sum(seconds) < at_least:
        start = perf_counter()
        work()
        seconds.append(perf_counter() - start)
    return min(seconds)


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of `repeats` runs."""
    seconds = []
    for _ in range(repeats):
        start = process_time()
        work()
        seconds.append(process_time() - start)
    return min(seconds)


class Stopwatch:
    """Times the part of some work that enters it."""

    def __enter__(self) -> None:
        self._start = perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds = perf_counter() - self._start

    def best(self, work: Callable[[Any], object], given: object) -> float:
        """The shortest of up to five runs in 0.3 s, each on a copy of `given`."""
        seconds: list[float] = []
        while len(seconds) < 5 and sum(seconds) < 0.3:
            work(deepcopy(given))
            seconds.append(self.seconds)
        return min(seconds)


def peak_megabytes() -> float:
    """Of this process alone: `ru_maxrss` would count its parent's too."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def print_header(*columns: str) -> None:
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
