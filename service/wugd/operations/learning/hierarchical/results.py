"""What a hierarchical fit adds to a fit's result."""

from importlib import import_module
from typing import Any, Literal, Self

from wugd.errors import InvalidInput
from wugd.messages import Message
from wugd.models.hierarchy import CovariateEffect, Deviation, MeanRating, Variation
from wugd.operations.learning.hierarchical.options import Structure


class PosteriorParameter(Message):
    mean: float
    sd: float
    median: float
    low: float
    """The central 95% of the draws lie between this and `high`."""
    high: float
    r_hat: float
    """Rank-normalised and split. Above 1.01, the chains disagree."""
    ess_bulk: float
    """How many independent draws would place the centre as well."""
    ess_tail: float
    """Likewise, the 5% and 95% quantiles."""
    values: list[float] = []
    """With `keep`, the draws, chain by chain."""


class PosteriorSample(Message):
    parameters: dict[str, PosteriorParameter]
    chains: int
    draws: int
    """In each chain."""
    divergences: int
    diverged: list[int] = []
    """With `keep`, their places among the draws, from 0."""

    def without_draws(self) -> Self:
        each = {name: it.model_copy(update={"values": []}) for name, it in self.parameters.items()}
        return self.model_copy(update={"parameters": each, "diverged": []})

    def columns(self) -> dict[str, list[Any]]:
        """A row for each draw that was kept."""
        places, diverged = range(self.chains * self.draws), set(self.diverged)
        about: dict[str, list[Any]] = {
            "chain": [place // self.draws for place in places],
            "draw": [place % self.draws for place in places],
            "diverging": [place in diverged for place in places],
        }
        return about | {name: it.values for name, it in self.parameters.items()}

    def to_arviz(self) -> Any:
        """The draws that were kept, for ArviZ's plots and summaries."""
        if not all(it.values for it in self.parameters.values()):
            raise InvalidInput("the draws were not kept; fit with keep=True")
        import numpy as np

        arviz, columns = import_module("arviz"), self.columns()
        shaped = {name: np.reshape(it, (self.chains, self.draws)) for name, it in columns.items()}
        groups = {
            "posterior": {name: shaped[name] for name in self.parameters},
            "sample_stats": {"diverging": shaped["diverging"]},
        }
        is_old = arviz.__version__.startswith("0.")
        return arviz.from_dict(**groups) if is_old else arviz.from_dict(groups)


class Loo(Message):
    """Leave-one-out cross-validation, by Pareto-smoothed importance sampling."""

    elpd: float
    """The sum of each response's log probability, given all the others. Higher is better."""
    standard_error: float
    effective_parameters: float
    high_k: list[int]
    """The lines of the trials whose Pareto k is over 0.7, or else their numbers from 1."""


class Hierarchical(Message):
    errors: Literal["independent", "clustered", "hierarchical", "posterior"] = "independent"
    """What the standard errors, intervals and tests allow for."""
    structure: Structure | None = None
    """The options that would give this model. Absent for a plain fit."""
    variation: dict[str, Variation] = {}
    """By grouping. The weights are then those of a typical speaker and word."""
    deviations: dict[str, dict[str, Deviation]] = {}
    """By grouping and level: each speaker's grammar, and each word's propensity."""
    effects: list[CovariateEffect] = []
    thresholds: list[float] = []
    """For ratings. P(rating ≤ r) = logistic(the threshold above r − harmony)."""
    scale: list[float] = []
    """The ratings that the thresholds separate."""
    ratings: list[MeanRating] = []
    """Each rated form's mean, and what the grammar predicts without that form's own deviation."""
    posterior: PosteriorSample | None = None
    loo: Loo | None = None
