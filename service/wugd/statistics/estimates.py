"""Means over replicates, and their differences, with 95% confidence intervals."""

import math
from collections.abc import Sequence
from typing import Self

from wugd.messages import Message
from wugd.statistics.wald import UPPER_95, Z_95


class Estimate(Message):
    mean: float
    low: float | None = None
    """The 95% confidence interval of the mean. It takes two runs or more."""
    high: float | None = None
    standard_deviation: float | None = None
    """Among runs. A difference has none."""


class Sample(Message):
    """All that an estimate needs of some values."""

    count: int
    mean: float
    squares: float
    """The sum of squared deviations from the mean."""

    @classmethod
    def pooled(cls, samples: Sequence[Self]) -> Self:
        count = sum(sample.count for sample in samples)
        mean = math.fsum(sample.count * sample.mean for sample in samples) / count
        squares = math.fsum(it.squares + it.count * (it.mean - mean) ** 2 for it in samples)
        return cls(count=count, mean=mean, squares=squares)

    @property
    def variance(self) -> float:
        return self.squares / (self.count - 1)


def mean(sample: Sample) -> Estimate:
    """With Student's interval."""
    if sample.count < 2:
        return Estimate(mean=sample.mean)
    estimate = student(sample.mean, sample.variance / sample.count, sample.count - 1)
    estimate.standard_deviation = math.sqrt(sample.variance)
    return estimate


def difference(first: Sample, second: Sample) -> Estimate:
    """Of independent samples, with Welch's interval."""
    if min(first.count, second.count) < 2:
        return Estimate(mean=first.mean - second.mean)
    ours, theirs = first.variance / first.count, second.variance / second.count
    share = ours / (ours + theirs) if ours else 0.0
    freedom = 1 / (share**2 / (first.count - 1) + (1 - share) ** 2 / (second.count - 1))
    return student(first.mean - second.mean, ours + theirs, freedom)


def proportion(sample: Sample) -> Estimate:
    """Of zeros and ones, with Wilson's interval, which has a width even if they all agree."""
    share, low, high = _wilson(sample)
    return Estimate(mean=share, low=low, high=high)


def difference_of_proportions(first: Sample, second: Sample) -> Estimate:
    """With Newcombe's interval, which is built from Wilson's."""
    (p, p_low, p_high), (q, q_low, q_high) = _wilson(first), _wilson(second)
    below, above = math.hypot(p - p_low, q_high - q), math.hypot(p_high - p, q - q_low)
    return Estimate(mean=p - q, low=p - q - below, high=p - q + above)


def student(centre: float, variance: float, freedom: float) -> Estimate:
    from scipy.special import stdtrit

    reach = float(stdtrit(freedom, UPPER_95)) * math.sqrt(variance)
    return Estimate(mean=centre, low=centre - reach, high=centre + reach)


def _wilson(sample: Sample) -> tuple[float, float, float]:
    count, added = sample.count, Z_95**2
    share = round(sample.mean * count) / count
    centre = (count * share + added / 2) / (count + added)
    reach = math.sqrt(added * (count * share * (1 - share) + added / 4)) / (count + added)
    return share, max(centre - reach, 0.0), min(centre + reach, 1.0)
