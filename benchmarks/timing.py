"""Timing, and printing the results as Markdown."""

from collections.abc import Callable, Sequence
from time import perf_counter


def best_seconds(work: Callable[[], object], repeats: int = 5, at_least: float = 0.2) -> float:
    """The shortest of `repeats` runs, or of as many more as fit in `at_least` seconds."""
    seconds: list[float] = []
    while len(seconds) < repeats or sum(seconds) < at_least:
        start = perf_counter()
        work()
        seconds.append(perf_counter() - start)
    return min(seconds)


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def print_header(*columns: str) -> None:
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
