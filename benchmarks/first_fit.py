"""The first fit with its standard errors, beside the fastest peers, in CPU time on one core.

The peers need numba and glum: `uv run --with numba --with glum python -m benchmarks.first_fit`.
Shapes may be named as arguments.
"""

import math
import os
import sys
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import TypeVar

import numpy as np
import wugd
from threadpoolctl import threadpool_limits

from benchmarks import fitting_peers as peers
from benchmarks.shapes import make_shape
from benchmarks.timing import duration, print_header, print_row

T = TypeVar("T")

SIGMA = 10.0
SHAPES = [
    "two:100000:30",
    "twofrac:100000:30",
    "many:1000:10:20",
    "many:5000:30:60",
    "ragged:3000:50",
    "lex:1900",
    "lex:50000",
    "sparse:10000:10:50000",
]
NEWTON = {"Newton in numba": peers.with_numba_newton}
PEERS = {
    "two": {"glum": peers.with_glum} | NEWTON,
    "twofrac": {"glum": peers.with_glum} | NEWTON,
    "many": NEWTON,
    "ragged": NEWTON,
    "lex": {"Block Newton in NumPy": peers.with_block_newton},
    "sparse": {"numba and L-BFGS-B": peers.with_numba_lbfgs},
}


def least_seconds(work: Callable[..., T], prepare: Callable[[], object]) -> tuple[float, T]:
    """The shortest of up to ten runs in a second, each on what was just prepared."""
    seconds: list[float] = []
    while len(seconds) < 10 and sum(seconds) < 1:
        given, start = prepare(), process_time()
        found = work(given)
        seconds.append(process_time() - start)
    return min(seconds), found


def with_wugd(tableaux: wugd.Tableaux, signed: bool) -> tuple[float, dict[str, float]]:
    fit = wugd.fit(tableaux, sigma=SIGMA, allow_negative=signed)
    return fit.objective, fit.standard_errors


def compare(name: str) -> None:
    shape, kind = make_shape(name), name.partition(":")[0]
    # New frequencies make new tableaux, which no fit has packed.
    unpacked = partial(shape.tableaux().with_frequencies, shape.frequencies.tolist())
    ours, (objective, errors) = least_seconds(partial(with_wugd, signed=kind != "sparse"), unpacked)
    best = math.inf, ""
    for label, peer in PEERS[kind].items():
        peer(make_shape("lex:30"), SIGMA)
        seconds, (value, expected) = least_seconds(partial(peer, sigma=SIGMA), lambda: shape)
        assert -1e-12 < value / objective - 1 < 1e-7
        assert expected is None or np.allclose([*errors.values()], expected, 1e-3)
        best = min(best, (seconds, label))
    print_row([f"`{name}`", duration(ours), best[1], duration(best[0]), f"{best[0] / ours:.1f}×"])


def growth() -> None:
    print_header("Constraints", "`drop_one`", "`stepwise`")
    for width in (20, 200):
        tableaux = make_shape(f"many:3000:5:{width}").tableaux()
        times = (least_seconds(it, lambda: tableaux)[0] for it in (wugd.drop_one, wugd.stepwise))  # noqa: B023
        print_row([width, *map(duration, times)])


if __name__ == "__main__":
    os.environ["RAYON_NUM_THREADS"] = "1"
    print_header("Shape", "wugd", "Fastest peer", "Its time", "Ratio")
    with threadpool_limits(1):
        for name in sys.argv[1:] or SHAPES:
            compare(name)
    if not sys.argv[1:]:
        print()
        growth()
