"""Batch MaxEnt beside tuned SciPy, and from a file to weights beside pandas and SciPy."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import wugd

from benchmarks.baseline import (
    SHAPES,
    SIGMA,
    ScipyFit,
    Workload,
    make_workload,
    time_scipy,
    write_otsoft,
)
from benchmarks.timing import best_seconds, duration, print_header, print_row

# Timed in a new process, whose peak memory is then its own.
FROM_FILE = """
import sys, time, wugd
from benchmarks.timing import peak_megabytes
wugd.fit, wugd.read_tableaux
start = time.perf_counter()
wugd.fit(wugd.read_tableaux(sys.argv[1]), sigma=float(sys.argv[2]))
print(time.perf_counter() - start, peak_megabytes())
"""


def workloads(folder: Path) -> Iterator[tuple[str, Workload, Path]]:
    if data := os.environ.get("WUGD_TEST_DATA"):
        path = Path(data) / "hungarian/connormayer__sample_hu_wug.txt"
        yield "Hungarian wug test", read_with_pandas(path, candidates=2), path
    for shape in SHAPES:
        work, path = make_workload(*shape), folder / "workload.txt"
        write_otsoft(work, path)
        yield "×".join(map(str, shape)), work, path


def read_with_pandas(path: Path, candidates: int) -> Workload:
    numbers = pd.read_csv(path, sep="\t", header=None, skiprows=2).iloc[:, 2:].fillna(0).to_numpy()
    violations = numbers[:, 1:].astype(np.int8).reshape(-1, candidates, numbers.shape[1] - 1)
    return Workload(violations, numbers[:, 0].reshape(-1, candidates))


def compare_fits(name: str, work: Workload, path: Path) -> tuple[float, float]:
    """Prints a row, and gives the optimum and the ratio."""
    optimum, peer = time_scipy(work)
    fresh = [wugd.read_tableaux(path) for _ in range(3)]
    tableaux = fresh[0]
    first = best_seconds(lambda: wugd.fit(fresh.pop(), sigma=SIGMA), repeats=3, at_least=0)
    ours = best_seconds(lambda: wugd.fit(tableaux, sigma=SIGMA))
    # SciPy's time leaves out building its matrices, so the first fit is set against both.
    building = best_seconds(lambda: ScipyFit(work, dense=False), repeats=1)
    gap = wugd.fit(tableaux, sigma=SIGMA).objective / optimum - 1
    assert abs(gap) < 1e-8
    times = [duration(peer), duration(ours), f"{peer / ours:.1f}×"]
    firsts = [duration(peer + building), duration(first), f"{(peer + building) / first:.1f}×"]
    print_row([name, *times, *firsts, f"{gap:.0e}"])
    return optimum, peer / ours


def compare_from_file(path: Path, candidates: int, optimum: float) -> None:
    start = perf_counter()
    ScipyFit(read_with_pandas(path, candidates), dense=False).run(optimum * (1 + 1e-8))
    peer = perf_counter() - start
    command = [sys.executable, "-c", FROM_FILE, str(path), str(SIGMA)]
    ours, megabytes = min(
        tuple(map(float, subprocess.check_output(command).split())) for _ in range(3)
    )
    print_header("File to weights", "pandas and SciPy", "wugd", "Ratio", "wugd's peak memory")
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    print_row([size, duration(peer), duration(ours), f"{peer / ours:.1f}×", f"{megabytes:.0f} MB"])


def main() -> None:
    print_header(
        "Workload",
        "SciPy",
        "wugd",
        "Ratio",
        "SciPy with set-up",
        "wugd, first fit",
        "Ratio",
        "Objective's gap",
    )
    ratios = []
    with TemporaryDirectory() as folder:
        for name, work, path in workloads(Path(folder)):
            optimum, ratio = compare_fits(name, work, path)
            ratios.append(ratio)
        print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×\n")
        compare_from_file(path, SHAPES[-1][1], optimum)


if __name__ == "__main__":
    main()
