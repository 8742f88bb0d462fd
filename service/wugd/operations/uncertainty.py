"""A fit's standard errors, intervals and Wald tests."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.messages import Message
from wugd.statistics.wald import interval, wald

Stage = tuple["_core._FitSettings", "_core._Fit"]
Result = TypeVar("Result", bound=Message)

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


def on_demand(result: Result, compute: Callable[[], dict[str, Any]]) -> Result:
    """The result, with its uncertainty put off until something reads it.

    On large data an exact Hessian takes about as long as the fit, and many callers want none.
    """
    vars(result)["_compute"] = compute
    object.__setattr__(result, "__class__", _unfinished(type(result)))
    return result


@cache
def _unfinished(finished: type[Message]) -> type[Message]:
    def read(result: Message, name: str) -> Any:
        """All but a plain field's value, as in printing or copying, needs the whole result."""
        fields = object.__getattribute__(result, "__dict__")
        if name == "__class__":
            return finished
        if name in fields and name not in _FIELDS:
            return fields[name]
        if compute := fields.get("_compute"):
            fields.update(compute())
            fields.pop("_compute", None)
        object.__setattr__(result, "__class__", finished)
        return getattr(result, name)

    return type(finished.__name__, (finished,), {"__getattribute__": read, "__module__": __name__})
