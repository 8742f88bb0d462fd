"""MaxEnt fits to subsets of the constraints, and tests between them."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

from wugd import _core
from wugd._core import Control, Tableaux
from wugd.errors import at
from wugd.messages import Message, Names
from wugd.operations.base import Context
from wugd.operations.learning.fit import fit_warnings
from wugd.operations.learning.hierarchical.options import Structure, WithTrials
from wugd.operations.learning.settings import PerInput, Refitting
from wugd.statistics.information_criteria import criteria
from wugd.statistics.likelihood_ratio import LikelihoodRatio, boundary_mixture, likelihood_ratio

Subset = frozenset[int]
Direction = Literal["both", "backward", "forward"]
Criterion = Literal["aic", "aicc", "bic"]


class Criteria(Message):
    parameters: int
    log_likelihood: float
    aic: float
    aicc: float | None = None
    """Absent unless the tokens outnumber the parameters by more than one."""
    bic: float


class Subsetting(Refitting, PerInput):
    def subsets(self, context: Context, may_sum: bool = True) -> "Subsets":
        """Unless they `may_sum` over lattices, the tableaux list every candidate."""
        if self.choices:
            from wugd.operations.inputs.units import count_trials

            tableaux, _ = count_trials(self, context, may_sum)
        else:
            tableaux = self.evidence(context) if may_sum else self.load(context)[0]
        names = Names.of(tableaux)
        settings = self.fit_settings(names, context, self.per_input)
        return Subsets(self.data_name, tableaux, names, settings, context.control)


class SubsettingTrials(Subsetting, WithTrials):  # type: ignore[misc]
    """Where the data have participants, the fits are hierarchical."""

    def subsets(self, context: Context, may_sum: bool = True) -> "Subsets":
        if (trials := self.load_trials(context)) is None:
            return super().subsets(context, may_sum)
        from wugd.operations.inference.varying_subsets import ClusteredSubsets, HierarchicalSubsets

        names = Names.of(trials.tableaux)
        settings = self.fit_settings(names, context, self.per_input)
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
        self._likelihoods: dict[Subset, tuple[float, bool]] = {}
        """Each with whether its fit reached the optimum."""
        self._near: tuple[Subset, _core.Submodel] | None = None
        self._tokens = 0.0

    def fit(self, subset: Subset) -> "_core._Fit":
        if subset not in self._fits:
            found = self._fits[subset] = self._fit(self._only(subset))
            is_done = found["stopped"] in ("converged", "unbounded")
            self._likelihoods.setdefault(subset, (found["log_likelihood"], is_done))
            self._tokens = found["tokens"]
        return self._fits[subset]

    def start_near(self, subset: Subset) -> None:
        """Later likelihoods come from this subset's optimum, where any start gives the same."""
        if self._near:
            before, model = self._near
            self._near = subset, model.toggled(list(before ^ subset), True, self.control)
        elif self._is_convex(found := self.fit(subset)):
            is_kept = [k in subset or k not in self.all for k in range(len(self.names.full))]
            given = self.tableaux, self.settings, is_kept, found["weights"], self.control
            self._near = subset, _core.Submodel(*given)

    def _is_convex(self, found: "_core._Fit") -> bool:
        return not found["has_hidden_structure"] and found["stopped"] in ("converged", "unbounded")

    def log_likelihood(self, subset: Subset) -> float:
        if subset not in self._likelihoods:
            if self.control:
                self.control.report("fitting subsets", len(self._likelihoods), None)
            if self._near:
                found = self._near[1].toggled(list(self._near[0] ^ subset), False, self.control)
                self._likelihoods[subset] = found.log_likelihood, found.converged
            else:
                self.fit(subset)
        return self._likelihoods[subset][0]

    def _fit(self, settings: "_core._FitSettings") -> "_core._Fit":
        with at(self.data_name):
            return _core.fit(self.tableaux, settings, self.control)

    def parameters(self, subset: Subset) -> int:
        return len(subset)

    @property
    def modelled(self) -> Modelled:
        return Modelled()

    def criteria(self, subset: Subset) -> dict[str, Any]:
        return self._criteria(self.log_likelihood(subset), self.parameters(subset))

    def _criteria(self, log_likelihood: float, size: int) -> dict[str, Any]:
        fit = {"parameters": size, "log_likelihood": log_likelihood}
        return fit | criteria(log_likelihood, size, self._tokens)

    def descend(
        self, current: Subset, terms: Sequence[Subset], direction: Direction, criterion: Criterion
    ) -> Iterator[Subset]:
        """Each model on the way down, with the one term dropped or added that lowers it most."""

        def cost(subset: Subset) -> float:
            return float(self.criteria(subset).get(criterion, math.inf))

        barred = {"forward": True, "backward": False}.get(direction)
        while True:
            self.start_near(current)
            moves = [term for term in terms if (term <= current) != barred]
            # A tie goes to the smaller model, and then to the earlier term.
            best, limit = (math.inf, math.inf, 0, current), cost(current)
            for least, place in sorted(zip(self._least_costs(current, moves, criterion), count())):
                if least > min(best[0], limit) + 1e-6:
                    break
                other = current ^ moves[place]
                best = min(best, (round(cost(other), 7), len(other), place, other))
            # With too few tokens for AICc, any smaller model is a step towards one that has it.
            is_rescue = limit == math.inf and best[3] < current
            if cost(best[3]) >= limit - 1e-7 and not is_rescue:
                return
            yield (current := best[3])

    def _least_costs(
        self, current: Subset, moves: Sequence[Subset], criterion: Criterion
    ) -> list[float]:
        """What each move would reach at best, so that most need no fit."""
        gains = self._near[1].most_gains(self.control) if self._near else None
        now, least = self.log_likelihood(current), []
        for term in moves:
            gain = gains[min(term)] if gains and len(term) == 1 else math.inf
            size = len(current) + (-1 if term <= current else 1)
            least.append(self._criteria(now + gain, size).get(criterion, -math.inf))
        return least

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
        likelihoods = (self.log_likelihood(it) / effect for it in (fuller, simpler))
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
        if short := sum(not is_done for _, is_done in self._likelihoods.values()):
            told.append(f"{short} of {len(self._likelihoods)} fits stopped short of the optimum.")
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
