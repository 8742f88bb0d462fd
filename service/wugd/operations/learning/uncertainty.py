"""A fit's standard errors, intervals and tests."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, TypeVar, cast

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.messages import Lazy, Message, building_many, finite
from wugd.statistics.wald import ConfidenceInterval, wald

Stage = tuple["_core._FitSettings", "_core._Fit"]
Result = TypeVar("Result", bound=Lazy)

_BY_NAME = ("standard_errors", "intervals", "wald", "limits", "p_values", "chi_squared")


class Limits(Message):
    """A 95% interval that may lack an end."""

    low: float | None = None
    high: float | None = None


@building_many()
def uncertainty(
    tableaux: Tableaux, stages: Sequence[Stage], control: Control | None
) -> dict[str, Any]:
    """A result's fields. Each weight's come from the stage that fitted it."""
    fields: dict[str, Any] = {field: {} for field in _BY_NAME} | {"approximate": []}
    names = tableaux.constraints
    for settings, weights, unbounded in _optima(stages):
        signed = settings["allow_negative"]
        rows = _core.intervals(tableaux, settings, weights, control)
        for k, error, low, high, statistic, basis in rows:
            # With one degree of freedom, the root of χ² is tested as z is.
            name, test = names[k], wald(math.sqrt(statistic), 1, signed)
            if error is not None and k not in unbounded:
                fields["standard_errors"][name] = error
                fields["wald"][name] = wald(weights[k], error, signed)
            if name in fields["wald"] and finite(high - low) is not None:
                fields["intervals"][name] = ConfidenceInterval(low=low, high=high)
            else:
                fields["limits"][name] = Limits(low=finite(low), high=finite(high))
            fields["p_values"][name] = test.reported_p
            if basis == "refitted":
                fields["chi_squared"][name] = statistic
            elif basis == "approximate":
                fields["approximate"].append(name)
    return fields


def on_demand(result: Result, tableaux: Tableaux, stages: Sequence[Stage]) -> Result:
    """The result, with its uncertainty put off until something reads it.

    Errors can take as long as the fit and intervals longer, and many callers want neither.
    """
    return result.put_off(
        (*_BY_NAME, "approximate"),
        lambda: uncertainty(tableaux, stages, None),
        standard_errors=lambda: _standard_errors(tableaux, stages),
    )


def _standard_errors(tableaux: Tableaux, stages: Sequence[Stage]) -> dict[str, float]:
    found, names = dict[str, float | None](), tableaux.constraints
    for settings, weights, unbounded in _optima(stages):
        if spread := _core.covariance(tableaux, settings, weights, [], None):
            errors = spread["standard_errors"]
            for k in unbounded:
                errors[k] = None
            found.update(compress(zip(names, errors, strict=True), errors))
    return cast(dict[str, float], found)


def covariance(tableaux: Tableaux, stages: Sequence[Stage]) -> object:
    """As an array. Weights that were fitted in different stages have none between them."""
    import numpy as np

    count = len(tableaux.constraints)
    matrix = np.full((count, count), np.nan)
    for settings, weights, unbounded in _optima(stages):
        among = [k for k in range(count) if settings["fixed"][k] is None and k not in unbounded]
        if spread := _core.covariance(tableaux, settings, weights, among, None):
            matrix[np.ix_(among, among)] = np.array(spread["covariances"], float)
    return matrix


def _optima(
    stages: Sequence[Stage],
) -> Iterator[tuple["_core._FitSettings", list[float], set[int]]]:
    """The settings, weights and unbounded constraints of each stage that did not stop short."""
    for settings, found in stages:
        if found["stopped"] in ("converged", "unbounded"):
            yield settings, found["weights"], unbounded_constraints(found)


def unbounded_constraints(found: "_core._Fit") -> set[int]:
    return {k for kind, own in found["findings"] if kind == "unbounded" for k in own}
