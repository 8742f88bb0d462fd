"""A fit's standard errors, intervals and Wald tests."""

from collections.abc import Sequence
from typing import Any, TypeVar

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.messages import Lazy
from wugd.statistics.wald import interval, wald

Stage = tuple["_core._FitSettings", "_core._Fit"]
Result = TypeVar("Result", bound=Lazy)

_FIELDS = ("standard_errors", "intervals", "wald")


def uncertainty(
    tableaux: Tableaux, stages: Sequence[Stage], control: Control | None
) -> dict[str, dict[str, Any]]:
    """A result's three fields. Each weight's come from the stage that fitted it."""
    errors, intervals, tests = {}, {}, {}
    names = tableaux.constraints
    for settings, found in stages:
        if found["stopped"] not in ("converged", "unbounded"):
            continue
        weights, signed = found["weights"], settings["allow_negative"]
        unbounded = {k for kind, some in found["findings"] if kind == "unbounded" for k in some}
        spread = _core.covariance(tableaux, settings, weights, [], control)
        for k, error in enumerate(spread["standard_errors"] if spread else []):
            if error is not None and k not in unbounded:
                errors[names[k]] = error
                intervals[names[k]] = interval(weights[k], error, signed)
                tests[names[k]] = wald(weights[k], error, signed)
    return {"standard_errors": errors, "intervals": intervals, "wald": tests}


def on_demand(result: Result, tableaux: Tableaux, stages: Sequence[Stage]) -> Result:
    """The result, with its uncertainty put off until something reads it.

    On large data an exact Hessian takes about as long as the fit, and many callers want none.
    """
    return result.put_off(_FIELDS, lambda: uncertainty(tableaux, stages, None))
