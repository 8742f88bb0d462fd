"""Batch MaxEnt beside tuned SciPy, and from a file to weights beside pandas and SciPy."""

import os
import subprocess
import sys
from collections.abc import Iterator
from operator import itemgetter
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


def first_fit(path: Path) -> tuple[float, wugd.Tableaux]:
    """The seconds to merge, pack and fit what has just been read. Freeing it is left out."""
    tableaux = wugd.read_tableaux(path)
    start = perf_counter()
    wugd.fit(tableaux, sigma=SIGMA)
    return perf_counter() - start, tableaux


def compare_fits(name: str, work: Workload, path: Path) -> tuple[float, list[float]]:
    """Prints a row, and gives the optimum and the ratios for a first fit and a later one."""
    optimum, peer = time_scipy(work)
    building = best_seconds(lambda: ScipyFit(work, dense=False), repeats=1)
    first, tableaux = min((first_fit(path) for _ in range(10)), key=itemgetter(0))
    later = best_seconds(lambda: wugd.fit(tableaux, sigma=SIGMA))
    gap = wugd.fit(tableaux, sigma=SIGMA).objective / optimum - 1
    assert abs(gap) < 1e-8
    ours = (cell for it in (first, later) for cell in (duration(it), f"{peer / it:.1f}×"))
    print_row([name, duration(peer), duration(building), *ours, f"{gap:.0e}"])
    return optimum, [peer / first, peer / later]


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
        "Its set-up, not counted",
        "wugd's first fit",
        "Ratio",
        "A later fit",
        "Ratio",
        "Objective's gap",
    )
    ratios = []
    with TemporaryDirectory() as folder:
        for name, work, path in workloads(Path(folder)):
            optimum, both = compare_fits(name, work, path)
            ratios.append(both)
        first, later = map(geometric_mean, zip(*ratios, strict=True))
        print(f"\nGeometric means: {first:.1f}× for a first fit, {later:.1f}× for a later one\n")
        compare_from_file(path, SHAPES[-1][1], optimum)


if __name__ == "__main__":
    main()
