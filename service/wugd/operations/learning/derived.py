"""MaxEnt weights for serial and stratal grammars, whose derivations are hidden."""

import math
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from wugd import _core
from wugd._core import Control
from wugd.grammar import Corpus
from wugd.operations.learning.settings import Method
from wugd.statistics.information_criteria import criteria
from wugd.statistics.wald import wald_fields

_FLAT = 1e-4
"""A direction with less curvature than this, or a standard error over 100, is not determined."""


def fit_derivations(
    corpus: Corpus, settings: "_core._FitSettings", control: Control | None
) -> tuple["_core._Fit", dict[str, Any], NDArray[np.float64]]:
    """The fit, a result's fields for its uncertainty, and the covariance of its weights."""
    found, names = corpus.fit_derivations(settings, control), corpus.grammar.constraints
    weights, signed = found["weights"], settings["allow_negative"]
    free = [k for k, fixed in enumerate(settings["fixed"]) if fixed is None]
    idle = [k for k in free if k in found["idle"]]
    covariance, flat = _covariance(found, [k for k in free if k not in idle], signed)
    # Data that are fitted better and better leave the weights far out on a plateau.
    unbounded = [k for k in flat if abs(weights[k]) > 8]
    findings = {
        "never_decisive": idle,
        "unbounded": unbounded,
        "undetermined": [k for k in flat if k not in unbounded],
    }
    fit: _core._Fit = {
        "weights": weights,
        "log_likelihood": found["log_likelihood"],
        "objective": found["objective"],
        "tokens": found["tokens"],
        "method": cast("Method", settings["method"] or "lbfgs"),
        "iterations": found["iterations"],
        "stopped": "unbounded" if unbounded else found["stopped"],
        "findings": [(kind, among) for kind, among in findings.items() if among],
        "has_hidden_structure": True,
        "start": found["start"],
        "objectives": found["objectives"],
        "no_errors_because": None if found["hessian"] else "there are over 300 weights",
    }
    errors = {k: math.sqrt(it) for k, it in enumerate(covariance.diagonal()) if it > 0}
    fields = {
        **wald_fields(names, weights, errors, signed),
        "approximate": [names[k] for k in errors],
        **criteria(found["log_likelihood"], len(free), found["tokens"]),
    }
    return fit, fields, covariance


def _covariance(
    found: "_core._DerivedFit", free: list[int], signed: bool
) -> tuple[NDArray[np.float64], list[int]]:
    """With the weights that lie along a flat direction, which have none."""
    count = len(found["weights"])
    covariance = np.full((count, count), np.nan)
    # A weight that its bound holds at 0 need not be at a minimum of the objective.
    inner = [k for k in free if signed or found["weights"][k] > 0]
    if not (found["hessian"] and inner) or found["stopped"] == "iteration_limit":
        return covariance, []
    curvatures, directions = np.linalg.eigh(np.array(found["hessian"])[np.ix_(inner, inner)])
    is_curved = curvatures > _FLAT * min(1.0, found["tokens"])
    curved = directions[:, is_curved]
    covariance[np.ix_(inner, inner)] = curved / curvatures[is_curved] @ curved.T
    shares = np.square(directions[:, ~is_curved]).sum(axis=1)
    flat = [k for k, share in zip(inner, shares, strict=True) if share > _FLAT]
    covariance[flat, :] = covariance[:, flat] = np.nan
    return covariance, flat
