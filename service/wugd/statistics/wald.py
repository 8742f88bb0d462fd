"""Intervals and tests from a weight's standard error, and information criteria."""

import math

from wugd.messages import Message

UPPER_95 = 0.975
"""The quantile at which a 95% interval ends."""
Z_95 = 1.959963984540054
"""The normal distribution's."""


class ConfidenceInterval(Message):
    low: float
    high: float


class Wald(Message):
    """A test of the hypothesis that a weight is 0."""

    z: float
    p: float
    """Two-sided, as regression software gives it."""
    boundary_p: float | None = None
    """Where weights cannot be negative, the right one: half of `p`, or 1 for a weight at 0."""


def interval(weight: float, error: float, allow_negative: bool) -> ConfidenceInterval:
    low, high = weight - Z_95 * error, weight + Z_95 * error
    return ConfidenceInterval(low=low if allow_negative else max(low, 0.0), high=high)


def wald(weight: float, error: float, allow_negative: bool) -> Wald:
    z = weight / error
    p = math.erfc(abs(z) / math.sqrt(2))
    return Wald(z=z, p=p, boundary_p=None if allow_negative else p / 2 if z > 0 else 1.0)


def criteria(log_likelihood: float, parameters: int, tokens: float) -> dict[str, float]:
    """AIC and BIC, and AICc if there are enough tokens for it."""
    aic, spare = 2 * parameters - 2 * log_likelihood, tokens - parameters - 1
    found = {"aic": aic, "bic": parameters * math.log(tokens) - 2 * log_likelihood}
    if spare > 0:
        found["aicc"] = aic + 2 * parameters * (parameters + 1) / spare
    return found
