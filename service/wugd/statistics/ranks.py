"""Ranks and Kendall's τ.

SciPy's take a second to load and a millisecond a call, and let rounding break ties.
"""

import math

import numpy as np
from numpy.typing import NDArray

# Sums of the same terms in another order differ by less than this share.
_ROUNDING = 1e-12
_MAX_EXACT = 33
"""With no more pairs than this, and no ties, τ's p is exact."""


class Ranks:
    """Values that differ only by rounding are tied."""

    def __init__(self, values: NDArray[np.float64]) -> None:
        order = values.argsort()
        rising = values[order]
        self.levels = np.zeros(len(values), np.intp)
        """For each value, how many distinct ones are below it."""
        self.levels[order[1:]] = (np.diff(rising) > _ROUNDING * np.abs(rising[1:])).cumsum()
        self.ties = np.bincount(self.levels).astype(float)
        """By level, how many values have it."""

    @property
    def midranks(self) -> NDArray[np.float64]:
        return np.take(self.ties.cumsum() - (self.ties - 1) / 2, self.levels)


def kendall(first: Ranks, second: Ranks) -> tuple[float, float]:
    """τ-b and its two-sided p. Both sides must vary."""
    n = len(first.levels)
    many, few = sorted((first, second), key=lambda it: -len(it.ties))
    cells = np.sort(many.levels * len(few.ties) + few.levels)
    discordant, pairs = _inversions(cells % len(few.ties)), n * (n - 1) / 2
    sizes = first.ties, second.ties, np.unique(cells, return_counts=True)[1]
    in_first, in_second, in_both = (float((it * (it - 1)).sum()) / 2 for it in sizes)
    lead = pairs - in_first - in_second + in_both - 2 * discordant
    tau = min(max(lead / math.sqrt((pairs - in_first) * (pairs - in_second)), -1.0), 1.0)
    if n <= _MAX_EXACT and not in_first + in_second:
        chances = np.ones(1)
        for size in range(2, n + 1):
            chances = np.convolve(chances, np.full(size, 1 / size))
        return tau, min(2 * float(chances[: min(discordant, int(pairs) - discordant) + 1].sum()), 1)
    # Kendall's variance of the lead, with ties on both sides.
    spreads = [float((it * (it - 1) * (2 * it + 5)).sum()) for it in sizes[:2]]
    triples = [float((it * (it - 1) * (it - 2)).sum()) for it in sizes[:2]]
    variance = (2 * pairs * (2 * n + 5) - sum(spreads)) / 18 + in_first * in_second / pairs
    variance += math.prod(triples) / (18 * pairs * (n - 2))
    return tau, math.erfc(abs(lead) / math.sqrt(2 * variance))


def _inversions(levels: NDArray[np.intp]) -> int:
    """The pairs that are out of order, each counted at the highest bit in which it differs."""
    count = 0
    for place in reversed(range(int(levels.max()).bit_length())):
        # Levels with the same higher bits stand together, in their first order.
        is_set, higher = (levels >> place & 1).astype(bool), levels >> place + 1
        before = is_set.cumsum() - is_set
        at_start = np.maximum.accumulate(before * (np.diff(higher, prepend=-1) != 0))
        count += int((before - at_start)[~is_set].sum())
        levels = np.concatenate([levels[~is_set], levels[is_set]])
    return count
