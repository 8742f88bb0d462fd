"""Intervals and tests from a weight's standard error."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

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

    @property
    def reported_p(self) -> float:
        return self.p if self.boundary_p is None else self.boundary_p


def interval(weight: float, error: float, allow_negative: bool) -> ConfidenceInterval:
    low, high = weight - Z_95 * error, weight + Z_95 * error
    return ConfidenceInterval(low=low if allow_negative else max(low, 0.0), high=high)


def wald(weight: float, error: float, allow_negative: bool) -> Wald:
    z = weight / error
    p = math.erfc(abs(z) / math.sqrt(2))
    return Wald(z=z, p=p, boundary_p=None if allow_negative else p / 2 if z > 0 else 1.0)


def wald_fields(
    names: Sequence[str], weights: Sequence[float], errors: Mapping[int, float], signed: bool
) -> dict[str, Any]:
    """Those of a fit's result, for the weights that have an error."""
    tests = {names[k]: wald(weights[k], error, signed) for k, error in errors.items()}
    return {
        "standard_errors": {names[k]: error for k, error in errors.items()},
        "intervals": {names[k]: interval(weights[k], error, signed) for k, error in errors.items()},
        "wald": tests,
        "p_values": {name: test.reported_p for name, test in tests.items()},
    }
