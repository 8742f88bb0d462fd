"""Correlations and a regression line, with 95% confidence intervals."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wugd.messages import Message
from wugd.statistics.wald import UPPER_95, Z_95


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
    from scipy import stats

    x, y = _rescaled(x), _rescaled(y)
    n = len(x)
    if not (varies(x) and varies(y)):
        return Correlations(count=n)
    r, rho, tau = stats.pearsonr(x, y), stats.spearmanr(x, y), stats.kendalltau(x, y)
    return Correlations(
        count=n,
        pearson=_on_fishers_z(r, 1, n - 3),
        spearman=_on_fishers_z(rho, 1 + rho.statistic**2 / 2, n - 3),
        kendall=_on_fishers_z(tau, 0.437, n - 4),
    )


def line(x: ArrayLike, y: ArrayLike) -> Line | None:
    """The least-squares line of y on x, with Student's interval. None if x does not vary."""
    from scipy import stats

    x, y = np.asarray(x, float), np.asarray(y, float)
    if not varies(x):
        return None
    if not np.ptp(y):
        return Line(slope=Coefficient(value=0), intercept=y[0])
    fit = stats.linregress(x, y)
    reach = stats.t.ppf(UPPER_95, len(x) - 2) * fit.stderr
    slope = Coefficient(
        value=fit.slope, low=fit.slope - reach, high=fit.slope + reach, p=fit.pvalue
    )
    return Line(slope=slope, intercept=fit.intercept)


def _rescaled(values: ArrayLike) -> NDArray[np.float64]:
    """To at most 1 in size, since the probabilities of whole words can all be tiny."""
    array: NDArray[np.float64] = np.asarray(values, float)
    return array / float(np.abs(array).max(initial=0) or 1)


def varies(values: NDArray[np.float64]) -> bool:
    """Whether there are three or more, which differ by more than rounding."""
    return len(values) > 2 and bool(np.ptp(values) > 1e-11 * max(1, np.abs(values).max()))


def _on_fishers_z(test: Any, spread: Any, freedom: int) -> Coefficient:
    value, p = test.statistic, test.pvalue
    if freedom < 1:
        return Coefficient(value=value, p=p)
    # This is tanh(atanh(value) ± error), in a form that also holds at ±1.
    reach = math.tanh(Z_95 * math.sqrt(spread / freedom))
    low, high = ((value + side) / (1 + value * side) for side in (-reach, reach))
    return Coefficient(value=value, low=low, high=high, p=p)
