"""Correlations and a regression line, with 95% confidence intervals."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wugd.messages import Message
from wugd.statistics.estimates import student
from wugd.statistics.wald import Z_95

_ROUNDING = 1e-11


class Coefficient(Message):
    value: float
    low: float | None = None
    """The 95% confidence interval, unless the pairs are too few."""
    high: float | None = None
    p: float | None = None
    """Two-sided, against 0."""


class Correlations(Message):
    """The coefficients are absent if the pairs are under three, or if one side does not vary."""

    count: int
    pearson: Coefficient | None = None
    spearman: Coefficient | None = None
    kendall: Coefficient | None = None
    """τ-b, which allows for ties."""


class Line(Message):
    slope: Coefficient
    intercept: float


def correlations(x: ArrayLike, y: ArrayLike) -> Correlations:
    """Intervals are normal on Fisher's z. For ρ the variance is Bonett and Wright's, and for τ
    that of Fieller, Hartley and Pearson."""
    x, y = _rescaled(x), _rescaled(y)
    n = len(x)
    if not (varies(x) and varies(y)):
        return Correlations(count=n)
    from scipy.stats import kendalltau

    ranks = _ranks(x), _ranks(y)
    r, rho, tau = pearson(x, y), pearson(*ranks), kendalltau(*ranks)
    return Correlations(
        count=n,
        pearson=_on_fishers_z(r, _students_p(r, n), 1, n - 3),
        spearman=_on_fishers_z(rho, _students_p(rho, n), 1 + rho**2 / 2, n - 3),
        kendall=_on_fishers_z(float(tau.statistic), float(tau.pvalue), 0.437, n - 4),
    )


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Values that differ only by rounding, as sums in another order do, share their mean rank."""
    order, levels = values.argsort(), np.zeros(len(values), np.intp)
    rising = values[order]
    levels[order[1:]] = (np.diff(rising) > 1e-12 * np.abs(rising[1:])).cumsum()
    ties = np.bincount(levels).astype(float)
    return np.take(ties.cumsum() - (ties - 1) / 2, levels)


def pearson(x: NDArray[np.float64], y: NDArray[np.float64]) -> float:
    """Both must vary."""
    x, y = x - x.mean(), y - y.mean()
    return min(max(float((x * y).sum()) / math.sqrt((x * x).sum() * (y * y).sum()), -1.0), 1.0)


def line(x: ArrayLike, y: ArrayLike) -> Line | None:
    """The least-squares line of y on x, with Student's interval. None if x does not vary."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    if not varies(x):
        return None
    if np.ptp(_rescaled(y)) <= _ROUNDING:
        return Line(slope=Coefficient(value=0), intercept=y[0])
    r, ratio, freedom = pearson(x, _rescaled(y)), float(y.std() / x.std()), len(x) - 2
    found = student(r * ratio, ratio**2 * (1 - r**2) / freedom, freedom)
    slope = Coefficient(value=found.mean, low=found.low, high=found.high, p=_students_p(r, len(x)))
    return Line(slope=slope, intercept=y.mean() - found.mean * x.mean())


def _rescaled(values: ArrayLike) -> NDArray[np.float64]:
    """To at most 1 in size, since the probabilities of whole words can all be tiny."""
    array: NDArray[np.float64] = np.asarray(values, float)
    return array / float(np.abs(array).max(initial=0) or 1)


def varies(values: NDArray[np.float64]) -> bool:
    """Whether there are three or more, which differ by more than rounding."""
    return len(values) > 2 and bool(np.ptp(values) > _ROUNDING * max(1, np.abs(values).max()))


def _students_p(r: float, pairs: int) -> float:
    from scipy.special import betainc

    return float(betainc(pairs / 2 - 1, 0.5, (1 - r) * (1 + r)))


def _on_fishers_z(value: float, p: float, spread: float, freedom: int) -> Coefficient:
    if freedom < 1:
        return Coefficient(value=value, p=p)
    # This is tanh(atanh(value) ± error), in a form that also holds at ±1.
    reach = math.tanh(Z_95 * math.sqrt(spread / freedom))
    low, high = ((value + side) / (1 + value * side) for side in (-reach, reach))
    return Coefficient(value=value, low=low, high=high, p=p)
