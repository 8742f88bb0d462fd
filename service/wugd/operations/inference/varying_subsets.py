"""Fits to subsets of the constraints, where speakers and words differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wugd import _core
from wugd.errors import at
from wugd.operations.inference.subsets import Modelled, Subset, Subsets
from wugd.operations.learning.hierarchical import clustered
from wugd.operations.learning.hierarchical.estimate import parameter_count
from wugd.operations.learning.hierarchical.structure import Plan


@dataclass
class HierarchicalSubsets(Subsets):
    """A constraint that is left out keeps its deviations and effects. Without them, the test
    would take variation around 0 for a weight."""

    plan: Plan
    effect_sigma: float | None

    @property
    def modelled(self) -> Modelled:
        return Modelled(
            errors="hierarchical" if self.plan.groups else "independent",
            structure=self.plan.structure,
        )

    def parameters(self, subset: Subset) -> int:
        return parameter_count(self.plan, self._only(subset))

    def _is_convex(self, found: "_core._Fit") -> bool:
        return False

    def _fit(self, settings: "_core._FitSettings") -> "_core._Fit":
        pooled = self.plan.pooled(settings, self.control)
        settings = self.plan.after(pooled, settings)
        with at(self.data_name):
            found = self.plan.core.fit(
                self.plan.terms(self.effect_sigma), settings, False, self.control
            )
        pooled["weights"] = found["estimates"][: len(self.names.full)]
        pooled["log_likelihood"], pooled["objective"] = found["log_likelihood"], found["objective"]
        pooled["iterations"], pooled["stopped"] = found["iterations"], found["stopped"]
        return pooled

    def spread(
        self, subset: Subset, weights: list[float] | None, among: list[int]
    ) -> "_core._Spread | None":
        return None if self.plan.scale else super().spread(subset, weights, among)


@dataclass
class ClusteredSubsets(Subsets):
    """Each χ² is divided by the design effect of its weights (Rao & Scott 1981)."""

    plan: Plan

    @property
    def modelled(self) -> Modelled:
        return Modelled(errors="clustered")

    @cached_property
    def _covariances(self) -> dict[Subset, tuple[clustered.Matrix, clustered.Matrix]]:
        return {}

    def _design_effect(self, fuller: Subset, tested: list[int]) -> float:
        if fuller not in self._covariances:
            settings, weights = self._only(fuller), self.fit(fuller)["weights"]
            self._covariances[fuller] = clustered.covariances(
                self.plan, settings, weights, self.control
            )
        plain, robust = (matrix[np.ix_(tested, tested)] for matrix in self._covariances[fuller])
        rank = np.linalg.matrix_rank(plain)
        effect = float(np.trace(np.linalg.pinv(plain) @ robust) / rank) if rank else 1.0
        # A separated weight has almost no residuals, which would pass for great precision.
        return max(effect, 1.0)
