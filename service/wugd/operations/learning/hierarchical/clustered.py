"""Errors that are clustered by participant and by item (Cameron, Gelbach & Miller 2011)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wugd import _core
from wugd._core import Control, MaxEnt
from wugd.operations.inputs.candidates import Indices, numbered
from wugd.operations.learning.hierarchical.structure import Plan
from wugd.operations.learning.uncertainty import unbounded_constraints
from wugd.statistics.wald import wald_fields

Matrix = NDArray[np.float64]


def covariances(
    plan: Plan, settings: "_core._FitSettings", weights: list[float], control: Control | None
) -> tuple[Matrix, Matrix]:
    """The plain one and the clustered one. A weight with no error has zeros in both."""
    width, temperature = len(weights), settings["temperature"]
    spread = _core.covariance(plan.trials.tableaux, settings, weights, list(range(width)), control)
    plain = (
        np.nan_to_num(np.array(spread["covariances"], float))
        if spread
        else np.zeros((width, width))
    )
    prior = np.diag([sigma**-2 if sigma else 0.0 for sigma in settings["sigma"]])

    def sandwich(clusters: Indices) -> Matrix:
        count, maxent = clusters.max() + 1, MaxEnt(weights, temperature)
        scores = plan.core.score_products(clusters.astype(np.uint32), maxent, control)
        middle = scores.reshape(width, width) / temperature**2 * count / max(count - 1, 1)
        return np.asarray(plain @ (middle + prior) @ plain)

    people, items = (numbered(plan.trials.column(it).cells)[1] for it in ("participant", "item"))
    pairs = np.unique(people * (items.max() + 1) + items, return_inverse=True)[1]
    by_person, by_item = sandwich(people), sandwich(items)
    both = by_person + by_item - sandwich(pairs)
    # The difference can fall below either part by chance, and even below 0.
    np.fill_diagonal(both, np.max([it.diagonal() for it in (both, by_person, by_item)], axis=0))
    return plain, both


def uncertainty(
    plan: Plan, settings: "_core._FitSettings", found: "_core._Fit", control: Control | None
) -> tuple[dict[str, Any], Matrix]:
    """Fields of a fit's result, and the covariance."""
    names, weights, signed = plan.names.full, found["weights"], settings["allow_negative"]
    unbounded = unbounded_constraints(found)
    matrix = covariances(plan, settings, weights, control)[1]
    variances = matrix.diagonal().tolist()
    errors = {k: it**0.5 for k, it in enumerate(variances) if it > 0 and k not in unbounded}
    lacking = [k for k in range(len(names)) if k not in errors]
    matrix[lacking] = matrix[:, lacking] = np.nan
    return {"errors": "clustered", **wald_fields(names, weights, errors, signed)}, matrix
