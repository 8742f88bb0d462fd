"""Summaries of refitted weights, among which ±inf is unbounded and NaN is undetermined."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wugd.messages import finite

Values = NDArray[np.float64]

# Fits to the same counts agree to about this, and count as tied.
_TIED = 1e-6


def ordered(weights: Values) -> Values:
    """The weights that are determined or unbounded, in rising order."""
    return np.sort(weights[~np.isnan(weights)])


def quantile(rising: Values, share: float) -> float | None:
    """Interpolated as R and NumPy do. None if it falls among unbounded weights."""
    if not len(rising):
        return None
    place = share * (len(rising) - 1)
    below, above = float(rising[math.floor(place)]), float(rising[math.ceil(place)])
    return finite(below + (above - below) * (place % 1))


def tails(rising: Values, observed: float) -> tuple[float, float]:
    """The chances of so low and of so high a weight. The observed one counts as a replicate, so
    that neither is 0 and the test keeps its level (Phipson & Smyth 2010)."""
    margin = _TIED * (1 + abs(observed)) if math.isfinite(observed) else 0
    at_most = int(np.searchsorted(rising, observed + margin, "right"))
    at_least = len(rising) - int(np.searchsorted(rising, observed - margin, "left"))
    return (1 + at_most) / (1 + len(rising)), (1 + at_least) / (1 + len(rising))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for being several tests."""
    adjusted, least = list(p_values), 0.0
    for rank, k in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        least = adjusted[k] = min(max(least, (len(p_values) - rank) * p_values[k]), 1.0)
    return adjusted
