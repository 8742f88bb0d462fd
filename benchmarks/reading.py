"""Reading each layout at two sizes, and the largest workload beside pandas."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import wugd

from benchmarks.baseline import SHAPES, make_workload, write_otsoft
from benchmarks.timing import best_seconds, duration, print_header, print_row

CANDIDATES, CONSTRAINTS = 10, 20
NAMES = [f"C{k}" for k in range(CONSTRAINTS)]

# Run in a process of its own, to give the memory that reading adds to an interpreter's.
MEASURE = """
import resource, sys, time, wugd
from benchmarks.timing import peak_megabytes

reader, path = getattr(wugd, sys.argv[1]), sys.argv[2]
arguments = {"read_words": [[["nak", "nek"]]], "read_prior": ["sigma"]}.get(sys.argv[1], [])
wugd.read_tableaux(wugd.Source(b"input,output,count,A\\nx,a,1,1"))
before, seconds = peak_megabytes(), []
for _ in range(3):
    start = time.perf_counter()
    reader(path, *arguments)
    seconds.append(time.perf_counter() - start)
unpacker = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(min(seconds), max(1e6 * (peak_megabytes() - before), unpacker))
"""


def marks(rows: int) -> list[list[int]]:
    return np.random.default_rng(1).poisson(0.3, (rows, CONSTRAINTS)).tolist()


def converted(to: str) -> Callable[[int], bytes]:
    def write(rows: int) -> bytes:
        violations = np.reshape(marks(rows), (-1, CANDIDATES, CONSTRAINTS))
        tableaux = wugd.tableaux_from_arrays(violations, violations[:, :, 0])
        return wugd.convert(tableaux, to=to).to_bytes()

    return write


def joined(cells: list[int] | list[str]) -> str:
    return ",".join(map(str, cells))


def hidden(rows: int) -> str:
    lines = (
        f"x{n // CANDIDATES},o{n % 3},h{n},1,{joined(row)}" for n, row in enumerate(marks(rows))
    )
    return "\n".join([f"input,output,hidden,probability,{joined(NAMES)}", *lines])


def staircase(rows: int) -> str:
    lines = [f"UR,SR,p,HR,{joined(NAMES)}"]
    for n, row in enumerate(marks(rows)):
        lines += [f"x{n}"] * (n % CANDIDATES == 0) + [f",o{n},1"] * (n % 2 == 0)
        lines.append(f",,,h{n},{joined(row)}")
    return "\n".join(lines)


def drawn(rows: int) -> str:
    lines = []
    for n, row in enumerate(marks(rows)):
        lines += [f"/x{n}/,,{joined(NAMES)}"] * (n % CANDIDATES == 0)
        lines.append(f"c{n},1,{joined(['*' * count for count in row])}")
    return "\n".join(lines)


def listed(header: str, row: str) -> Callable[[int], str]:
    return lambda rows: "\n".join([header, *(row.format(n) for n in range(rows))])


# Each layout's reader, its rows at 1×, and how to write it.
LAYOUTS: dict[str, tuple[str, int, Callable[[int], bytes | str]]] = {
    "OTSoft": ("read_tableaux", 30_000, converted("otsoft")),
    "CSV": ("read_tableaux", 30_000, converted("csv")),
    "HGR hidden structure": ("read_tableaux", 30_000, hidden),
    "Staircase": ("read_tableaux", 30_000, staircase),
    "Praat": ("read_tableaux", 20_000, converted("praat")),
    "Drawn": ("read_tableaux", 2_000, drawn),
    "JSON": ("read_tableaux", 2_000, converted("json")),
    "xlsx": ("read_tableaux", 2_000, converted("xlsx")),
    "Long word list": ("read_words", 30_000, listed("input,output,count", "ház{0},ház{0}nak,2")),
    "Wide word list": ("read_words", 30_000, listed("item,nak,nek", "ház{0},{0},3")),
    "Feature chart": ("read_chart", 1_000, listed(f"segment,{joined(NAMES)}", "s{}" + ",+,-" * 10)),
    "Prior": ("read_prior", 10_000, listed("name,mu,sigma", "C{},0,2.5")),
}


def measure(reader: str, path: Path) -> tuple[float, float]:
    """Seconds, and bytes of memory (on Linux)."""
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, reader, path])
    seconds, memory = map(float, printed.split())
    return seconds, memory


def scaling(path: Path) -> None:
    print_header("Layout", "Rows at 10×", "File", "1×", "10×", "Memory, 1×", "Memory, 10×")
    for name, (reader, rows, write) in LAYOUTS.items():
        figures = []
        for content in (write(rows), write(10 * rows)):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            figures.append(measure(reader, path))
        times, memories = zip(*figures, strict=True)
        size, *added = (f"{count / 1e6:.1f} MB" for count in (path.stat().st_size, *memories))
        print_row([name, f"{10 * rows:,}", size, *map(duration, times), *added])


def beside_pandas(path: Path) -> None:
    write_otsoft(make_workload(*SHAPES[-1]), path)
    theirs = best_seconds(lambda: pd.read_csv(path, sep="\t", header=None, skiprows=2), repeats=1)
    ours, memory = measure("read_tableaux", path)
    print_header("Workload", "File", "pandas", "wugd", "Ratio", "wugd's memory")
    sizes = [f"{count / 1e6:.0f} MB" for count in (path.stat().st_size, memory)]
    name = "×".join(map(str, SHAPES[-1]))
    print_row([name, sizes[0], duration(theirs), duration(ours), f"{theirs / ours:.1f}×", sizes[1]])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        scaling(Path(folder, "data"))
        print()
        beside_pandas(Path(folder, "data"))
