"""MaxEnt fits to subsets of the constraints, and tests between them."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import at
from wugd.messages import Message, Names
from wugd.operations.base import Context
from wugd.operations.learning.fit import Refitting, fit_warnings
from wugd.operations.learning.hierarchical.options import Structure, WithTrials
from wugd.statistics.likelihood_ratio import LikelihoodRatio, boundary_mixture, likelihood_ratio
from wugd.statistics.wald import criteria

Subset = frozenset[int]
Criterion = Literal["aic", "aicc", "bic"]


class Criteria(Message):
    parameters: int
    log_likelihood: float
    aic: float
    aicc: float | None = None
    """Absent unless the tokens outnumber the parameters by more than one."""
    bic: float


class Subsetting(Refitting):
    per_input: bool = False
    """Scale each tableau's frequencies to sum to 1."""

    def subsets(self, context: Context, may_sum: bool = True) -> "Subsets":
        """Unless they `may_sum` over lattices, the tableaux list every candidate."""
        tableaux = self.evidence(context) if may_sum else self.load(context)[0]
        names = Names.of(tableaux)
        settings = self.fit_settings(names, per_input=self.per_input)
        return Subsets(self.data_name, tableaux, names, settings, context.control)


class SubsettingTrials(Subsetting, WithTrials):  # type: ignore[misc]
    """Where the data have participants, the fits are hierarchical."""

    def subsets(self, context: Context, may_sum: bool = True) -> "Subsets":
        if (trials := self.load_trials(context)) is None:
            return super().subsets(context, may_sum)
        from wugd.operations.inference.varying_subsets import ClusteredSubsets, HierarchicalSubsets

        names = Names.of(trials.tableaux)
        settings = self.fit_settings(names, per_input=self.per_input)
        plan = self.plan(trials, settings)
        self._notes, shared = (
            plan.notes,
            (trials.name, trials.tableaux, names, settings, context.control),
        )
        if plan.has_terms:
            return HierarchicalSubsets(*shared, plan, self.sigma.default if self.sigma else None)
        return ClusteredSubsets(*shared, plan) if plan.is_clustered else Subsets(*shared)


class Modelled(Message):
    errors: Literal["independent", "clustered", "hierarchical"] = "independent"
    """What the tests allow for."""
    structure: Structure | None = None
    """The options that would give the model. Absent for plain fits."""


@dataclass
class Subsets:
    """A constraint that is left out has weight 0. One that is fixed is in every subset."""

    data_name: str
    tableaux: Tableaux
    names: Names
    settings: "_core._FitSettings"
    control: Control | None

    def __post_init__(self) -> None:
        self.all = Subset(k for k, weight in enumerate(self.settings["fixed"]) if weight is None)
        self._fits: dict[Subset, _core._Fit] = {}

    def fit(self, subset: Subset) -> "_core._Fit":
        if subset not in self._fits:
            if self.control:
                self.control.report("fitting subsets", len(self._fits), None)
            self._fits[subset] = self._fit(self._only(subset))
        return self._fits[subset]

    def _fit(self, settings: "_core._FitSettings") -> "_core._Fit":
        with at(self.data_name):
            return _core.fit(self.tableaux, settings, self.control)

    def parameters(self, subset: Subset) -> int:
        return len(subset)

    @property
    def modelled(self) -> Modelled:
        return Modelled()

    def criteria(self, subset: Subset) -> dict[str, Any]:
        found, count = self.fit(subset), self.parameters(subset)
        fit = {"parameters": count, "log_likelihood": found["log_likelihood"]}
        return fit | criteria(found["log_likelihood"], count, found["tokens"])

    def cost(self, criterion: Criterion) -> Callable[[Subset], float]:
        return lambda subset: self.criteria(subset).get(criterion, math.inf)

    def weights(self, subset: Subset) -> dict[str, float]:
        pairs = enumerate(zip(self.names.full, self.fit(subset)["weights"], strict=True))
        return {name: weight for k, (name, weight) in pairs if k in subset or k not in self.all}

    def test(self, fuller: Subset, simpler: Subset) -> LikelihoodRatio:
        tested, is_bounded = sorted(fuller - simpler), not self.settings["allow_negative"]
        freedom, mixture = len(tested), boundary_mixture([[1]]) if is_bounded else None
        if freedom > 1:
            # Constraints that only repeat what others say add no freedom.
            ranks = [self.spread(it, None, []) for it in (fuller, simpler)]
            if ranks[0] and ranks[1] and not self.fit(fuller)["has_hidden_structure"]:
                freedom = max(ranks[0]["rank"] - ranks[1]["rank"], 1)
            mixture = self._mixture(fuller, simpler, tested) if is_bounded else None
        effect = self._design_effect(fuller, tested)
        likelihoods = (self.fit(it)["log_likelihood"] / effect for it in (fuller, simpler))
        return likelihood_ratio(next(likelihoods), next(likelihoods), freedom, mixture)

    def _design_effect(self, fuller: Subset, tested: list[int]) -> float:
        """How many responses are worth one independent one."""
        return 1.0

    def warnings(self, subset: Subset) -> list[str]:
        """That subset's own, and any that touch the comparisons."""
        told = fit_warnings(self.fit(subset), self.names)
        if any(self.settings["sigma"]):
            told.append(
                "With a prior the weights do not maximise the likelihood, so tests and "
                "information criteria are only approximate."
            )
        if short := sum(
            it["stopped"] in ("iteration_limit", "stalled") for it in self._fits.values()
        ):
            told.append(f"{short} of {len(self._fits)} fits stopped short of the optimum.")
        return told

    def _mixture(self, fuller: Subset, simpler: Subset, tested: list[int]) -> list[float] | None:
        """None if a tested weight is undetermined, and the plain test must serve."""
        spread = self.spread(fuller, self.fit(simpler)["weights"], tested)
        rows = (
            [[it for it in row if it is not None] for row in spread["covariances"]]
            if spread
            else [[]]
        )
        return boundary_mixture(rows) if all(len(row) == len(tested) for row in rows) else None

    def spread(
        self, subset: Subset, weights: list[float] | None, among: list[int]
    ) -> "_core._Spread | None":
        """Without the prior and, without weights, where no candidate is improbable."""
        settings, width = self._only(subset), len(self.names.full)
        settings["sigma"] = [None] * width
        weights = weights or [0.0] * width
        return _core.covariance(self.tableaux, settings, weights, among, self.control)

    def _only(self, subset: Collection[int]) -> "_core._FitSettings":
        settings = self.settings.copy()
        fixed = enumerate(settings["fixed"])
        settings["fixed"] = [None if k in subset else weight or 0.0 for k, weight in fixed]
        return settings
