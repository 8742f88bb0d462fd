"""The steps of a hierarchical fit."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wugd import _core
from wugd._core import Control
from wugd.models.hierarchy import Hierarchy
from wugd.operations.learning.hierarchical import estimate
from wugd.operations.learning.hierarchical.options import Sampling
from wugd.operations.learning.hierarchical.structure import Plan
from wugd.operations.learning.uncertainty import unbounded_constraints


class Fitted(NamedTuple):
    fields: dict[str, Any]
    """Of the result."""
    hierarchy: Hierarchy
    covariance: NDArray[np.float64]
    """Of the weights."""
    pooled: "_core._Fit"
    """The plain fit, whose findings hold for this one too."""


def fit_plan(
    plan: Plan,
    settings: "_core._FitSettings",
    effect_sigma: float | None,
    sampling: Sampling,
    control: Control | None,
) -> Fitted:
    pooled = plan.pooled(settings, control)
    further = plan.after(pooled, settings)
    if sampling.bayes:
        found = estimate.by_sampling(plan, further, effect_sigma, sampling, control)
    else:
        found = estimate.by_laplace(plan, further, effect_sigma, control)
    if unbounded := sorted(unbounded_constraints(pooled)):
        found.covariance[unbounded] = found.covariance[:, unbounded] = np.nan
        found.fields["stopped"] = "unbounded"
    explained = {k for _, own in pooled["findings"] for k in own}
    fields, hierarchy = estimate.describe(plan, found, settings, explained)
    fields["converged"], width = fields["stopped"] == "converged", len(plan.names.full)
    return Fitted(fields, hierarchy, found.covariance[:width, :width], pooled)
