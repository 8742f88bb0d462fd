"""Learning from pairs, in CPU time with reading: six public lists, and a very long invented one."""

import os
import random
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import wugd

from benchmarks.timing import cpu_seconds, duration, peak_megabytes, print_header, print_row

BASELINE_SECONDS = {
    "hungarian": 2.3,
    "turkish": 1.4,
    "spanish": 0.7,
    "english": 5.9,
    "english-2021": 7.6,
    "german": 34,
}
"""As recorded for a model in SciPy that has a weight for every context."""
PAIRS = 100_000


def on_public_lists(folder: Path) -> None:
    print_header("Language", "wugd", "Against the baseline")
    ratios = []
    for language, recorded in BASELINE_SECONDS.items():
        pairs, chart = (folder / f"pairs/{language}.{it}.tsv" for it in ("pairs", "features"))
        seconds = cpu_seconds(partial(wugd.learn_alternations, pairs, features=chart))
        ratios.append(recorded / seconds)
        print_row([language, duration(seconds), f"{ratios[-1]:.1f}×"])
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×")


def invented_pairs(count: int) -> wugd.Source:
    """A suffix in harmony with the last vowel, and variable voicing of a final stop."""
    draw, rows = random.Random(0), dict[str, str]()
    while len(rows) < count:
        shape = "CV" * draw.randint(2, 4) + "C"
        stem = "".join(draw.choice("ptkbdgmnslr" if it == "C" else "aouie") for it in shape)
        last = stem[-1].translate(str.maketrans("ptk", "bdg")) if draw.random() < 0.6 else stem[-1]
        rows[stem] = stem[:-1] + last + ("am" if stem[-2] in "aou" else "em")
    return wugd.Source("input\toutput\n" + "".join(f"{a}\t{b}\n" for a, b in rows.items()))


if __name__ == "__main__":
    if data := os.environ.get("WUGD_TEST_DATA"):
        on_public_lists(Path(data))
    seconds = cpu_seconds(partial(wugd.learn_alternations, invented_pairs(PAIRS)), 1)
    print(f"{PAIRS:,} pairs: {duration(seconds)}, {peak_megabytes():.0f} MB")
