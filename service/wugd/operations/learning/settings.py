"""The settings of a MaxEnt fit, which are the same in every operation that fits."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from wugd.errors import InvalidInput
from wugd.frameworks import Seed
from wugd.grammar import Grammar
from wugd.messages import ConstraintValues, Message, Names, PerConstraint, listing
from wugd.operations.base import Context
from wugd.operations.inputs.classes import Classes, bias_by_constraint
from wugd.operations.inputs.data import WithChoices, WithPrior

if TYPE_CHECKING:
    from wugd import _core

Method = Literal["lbfgs", "cg", "newton"]


class FitSettings(Message):
    sigma: PerConstraint | None = None
    """The Gaussian prior's standard deviation (not its variance). By default there is no prior."""
    mu: PerConstraint | None = None
    """The prior's mean; 0 by default."""
    fixed: PerConstraint | None = None
    """Weights that are not fitted."""
    allow_negative: bool = False
    """Let weights be negative."""
    seed: Seed | None = None
    """0 by default."""
    start: PerConstraint | None = None
    """Weights to start from."""
    temperature: float = Field(1.0, gt=0)
    """Divides every harmony."""
    method: Method | None = None
    """By default, the one that suits the problem."""
    max_iterations: int = Field(10_000, ge=0, le=10**9)
    """The optimiser's limit."""
    restarts: int | None = Field(None, ge=0, le=10_000)
    """With hidden structure, further fits from random weights: by default 10, or 2 on lattices."""
    bias: PerConstraint | None = None
    """A cost for each unit of weight. One number applies to the faithfulness constraints."""

    def core_settings(
        self, names: Names, grammar: Grammar | None, per_input: bool = False
    ) -> "_core._FitSettings":
        unset: list[float | None] = [None] * len(names.full)
        mu, sigma, fixed, start = (
            unset if (values := getattr(self, field)) is None else values.resolve(names, field)
            for field in ("mu", "sigma", "fixed", "start")
        )
        if self.mu is not None:
            pairs = zip(names.full, mu, sigma, strict=True)
            if without := [name for name, mean, spread in pairs if mean and spread is None]:
                raise InvalidInput(
                    f"mu: a prior needs a sigma too, and {listing(without)} has none"
                )
        return {
            "mu": mu,
            "sigma": sigma,
            "fixed": fixed,
            "start": start,
            "bias": unset if self.bias is None else _bias(self.bias, names, grammar),
            "restarts": 0 if self.start and self.restarts is None else self.restarts,
            "seed": self.seed or 0,
            "per_input": per_input,
            "allow_negative": self.allow_negative,
            "temperature": self.temperature,
            "method": self.method,
            "max_iterations": self.max_iterations,
        }


class PerInput(Message):
    per_input: bool = False
    """Scale each tableau's frequencies to sum to 1."""


class Refitting(FitSettings, WithPrior, WithChoices):
    """A request for several fits to one set of data."""

    def fit_settings(
        self, names: Names, context: Context, per_input: bool = False, **changes: object
    ) -> "_core._FitSettings":
        own = self.model_copy(update=changes)
        own.mu, own.sigma = self.under_prior(names, own.mu, own.sigma)
        return own.core_settings(
            names, self.load_grammar(context) if self.bias else None, per_input
        )


def _bias(bias: ConstraintValues, names: Names, grammar: Grammar | None) -> list[float | None]:
    flags = grammar.compiled.is_faithfulness if grammar else Classes().is_faithfulness(names)
    return bias_by_constraint(bias, names, flags)
