"""Fitting UseListed (Zuraw 2000), so that known words are reliable and new ones match them."""

from typing import Literal

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.grammar import USE_LISTED
from wugd.operations.learning.uncertainty import Stage

Stages = Literal["one-stage", "two-stage"]

# Stored forms are never wrong, so without a prior the weight would grow for ever.
_SIGMA = 10.0


def fit_listed(
    tableaux: Tableaux, settings: "_core._FitSettings", stages: Stages, control: Control | None
) -> tuple["_core._Fit", list[Stage]]:
    """In one stage UseListed explains the known words, and leaves the grammar little to learn.

    In two, the grammar is fitted without it and then frozen.
    """
    if USE_LISTED not in tableaux.constraints:
        raise InvalidInput(
            f"listed forms need a word list with its grammar, or a constraint named {USE_LISTED}"
        )
    at = tableaux.constraints.index(USE_LISTED)

    def changed(values: list[float | None], use_listed: float | None) -> list[float | None]:
        return [*values[:at], use_listed, *values[at + 1 :]]

    settings = settings.copy()
    settings["sigma"] = changed(settings["sigma"], settings["sigma"][at] or _SIGMA)
    if stages == "one-stage":
        found = _core.fit(tableaux, settings, control)
        return found, [(settings, found)]
    fixed = settings["fixed"]
    settings["fixed"] = changed(fixed, 0.0)
    first = _core.fit(tableaux, settings, control)
    frozen = settings.copy()
    frozen["fixed"], frozen["restarts"] = changed(list(first["weights"]), fixed[at]), 0
    second = _core.fit(tableaux, frozen, control)
    both: _core._Fit = {
        **first,
        "weights": second["weights"],
        "log_likelihood": second["log_likelihood"],
        "objective": second["objective"],
        "iterations": first["iterations"] + second["iterations"],
        "stopped": second["stopped"] if first["stopped"] == "converged" else first["stopped"],
    }
    return both, [(settings, first), (frozen, second)]
