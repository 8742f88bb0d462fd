"""Factorial typologies of the seeded workloads, in CPU seconds summed over all threads."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import wugd
from wugd.library.calls import call
from wugd.operations.typology.typology import typology

from benchmarks.baseline import make_workload, write_otsoft
from benchmarks.timing import best_seconds, duration, print_header, print_row

CASES = [((50, 4, 10), "ot"), ((18, 4, 10), "hg"), ((50, 4, 10), "hg"), ((2000, 50, 40), "ot")]


def cpu_seconds(work: Callable[[], object]) -> float:
    start = process_time()
    with suppress(wugd.TooLarge):
        work()
    return process_time() - start


def main() -> None:
    print_header("Workload", "Framework", "Languages", "CPU", "Elapsed", "CPU, written as JSON")
    for shape, framework in CASES:
        with TemporaryDirectory() as folder:
            write_otsoft(make_workload(*shape), Path(folder, "workload.txt"))
            tableaux = wugd.read_tableaux(Path(folder, "workload.txt"))
        find, name = partial(wugd.typology, tableaux, framework), "×".join(map(str, shape))
        try:
            count = find().count
        except wugd.TooLarge:
            print_row([name, framework, "refused", duration(cpu_seconds(find)), "", ""])
            continue
        write = partial(as_json, tableaux, framework)
        found, written = (min(cpu_seconds(work) for _ in range(3)) for work in (find, write))
        times = map(duration, (found, best_seconds(find, 3), written))
        print_row([name, framework, f"{count:,}", *times])


def as_json(tableaux: wugd.Tableaux, framework: str) -> bytes:
    """What the command and the REST API do."""
    return call(typology, data=tableaux, framework=framework).to_json()


if __name__ == "__main__":
    main()
