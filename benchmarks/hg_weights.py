"""HG weights by linear programming, beside HiGHS with row generation. In CPU time.

The winners are those of random weights. HiGHS gets its matrix of margins ready-made, and keeps its
basis from one round to the next. It needs `uv run --with highspy`.
"""

from functools import partial

import highspy
import numpy as np
import wugd
from scipy import sparse

from benchmarks.shapes import Shape, make_shape
from benchmarks.timing import cpu_seconds, duration, print_header, print_row

SHAPES = "many:300:5:20", "many:10000:10:60", "many:1000:10:150"


def with_winners(shape: Shape) -> tuple[Shape, sparse.csr_array]:
    """Also each loser's marks less its winner's."""
    weights = np.random.default_rng(1).uniform(1, 10, shape.marks.shape[1])
    size, penalties = shape.sizes[0], (shape.marks @ weights).reshape(len(shape.sizes), -1)
    winners = np.arange(len(shape.sizes)) * size + penalties.argmin(axis=1)
    # A tie for the best has no weights that tell its candidates apart.
    winners = winners[np.diff(np.sort(penalties)[:, :2])[:, 0] > 1e-9]
    frequencies = np.zeros(shape.marks.shape[0])
    frequencies[winners] = 1
    rows = ((winners // size * size)[:, None] + np.arange(size)).ravel()
    margins = shape.marks[rows] - shape.marks[np.repeat(winners, size)]
    return Shape(shape.marks, shape.sizes, frequencies), margins[frequencies[rows] == 0]


def with_highs(margins: sparse.csr_array) -> float:
    """The least sum of weights."""
    width, solver = margins.shape[1], highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.addVars(width, weights := np.ones(width), np.full(width, np.inf))
    solver.changeColsCost(width, np.arange(width), np.ones(width))
    while (reached := margins @ weights).min() < 1 - 1e-6:
        worst = np.argsort(reached)[: 2 * width]
        rows = margins[worst[reached[worst] < 1 - 1e-6]]
        bounds = np.ones(rows.shape[0]), np.full(rows.shape[0], np.inf)
        solver.addRows(rows.shape[0], *bounds, rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
        solver.run()
        weights = np.array(solver.getSolution().col_value)
    return float(weights.sum())


def main() -> None:
    print_header("Shape", "wugd", "HiGHS", "Ratio")
    for name in SHAPES:
        shape, margins = with_winners(make_shape(name))
        ours, theirs = partial(wugd.rank, shape.tableaux(), "hg"), partial(with_highs, margins)
        assert abs(sum(ours().weights.values()) / theirs() - 1) < 1e-6
        seconds = cpu_seconds(ours, repeats=3), cpu_seconds(theirs, repeats=3)
        print_row([f"`{name}`", *map(duration, seconds), f"{seconds[1] / seconds[0]:.1f}×"])


if __name__ == "__main__":
    main()
