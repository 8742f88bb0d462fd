"""Factorial typologies of the seeded workloads, in CPU seconds summed over all threads."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import wugd

from benchmarks.baseline import make_workload, write_otsoft
from benchmarks.timing import best_seconds, duration, print_header, print_row

CASES = [((50, 4, 10), "ot"), ((18, 4, 10), "hg"), ((50, 4, 10), "hg"), ((2000, 50, 40), "ot")]


def cpu_seconds(work) -> float:
    start = process_time()
    with suppress(wugd.TooLarge):
        work()
    return process_time() - start


def main() -> None:
    print_header(
        "Workload", "Framework", "Languages", "CPU", "Elapsed", "CPU, with the list in Python"
    )
    for shape, framework in CASES:
        with TemporaryDirectory() as folder:
            write_otsoft(make_workload(*shape), Path(folder, "workload.txt"))
            tableaux = wugd.read_tableaux(Path(folder, "workload.txt"))
        find = partial(wugd.typology, tableaux, framework)
        search, name = partial(find, languages=False), "×".join(map(str, shape))
        try:
            count = search().count
        except wugd.TooLarge:
            print_row([name, framework, "refused", duration(cpu_seconds(search)), "", ""])
            continue
        alone, listed = (min(cpu_seconds(work) for _ in range(3)) for work in (search, find))
        times = map(duration, (alone, best_seconds(search, 3), listed))
        print_row([name, framework, f"{count:,}", *times])


if __name__ == "__main__":
    main()
