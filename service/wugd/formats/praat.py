"""What a Praat OTGrammar says beside its tableaux."""

from dataclasses import dataclass, field

from wugd.frameworks import KINDS, FrameworkName, Kind
from wugd.messages import listing

# Praat evaluates with noise, unless it is told not to.
STRATEGIES: dict[str, FrameworkName] = {
    "OptimalityTheory": "stochastic-ot",
    "HarmonicGrammar": "noisy-hg",
    "LinearOT": "linear-ot",
    "PositiveHG": "positive-hg",
    "ExponentialHG": "exponential-hg",
    "MaximumEntropy": "maxent",
    "ExponentialMaximumEntropy": "exponential-maxent",
}


@dataclass(frozen=True)
class OtGrammar:
    framework: FrameworkName
    values: dict[str, float]
    """The ranking values, before the framework clips or exponentiates them."""
    plasticities: dict[str, float] = field(default_factory=dict)
    """What a constraint's steps in learning are multiplied by, where that is not 1."""
    leak: float = 0.0
    fixed_rankings: list[tuple[str, str]] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        return KINDS[self.framework]

    @property
    def strategy(self) -> str:
        return next(name for name, it in STRATEGIES.items() if self.is_like(KINDS[it]))

    @property
    def notes(self) -> list[str]:
        own = listing([f"{name} {rate:g}" for name, rate in self.plasticities.items()])
        return [
            f"Its decision strategy is {self.strategy}, which is the framework {self.framework}.",
            *[f"Plasticities other than 1: {own}."] * bool(own),
        ]

    def is_like(self, kind: Kind) -> bool:
        """Whether that is its own framework, noise aside."""
        return (kind.basic, kind.link) == (self.kind.basic, self.kind.link)

    def values_for(self, kind: Kind) -> dict[str, float]:
        """A framework that takes weights as they are gets those that the values stand for."""
        if kind.is_weighted and kind.link == "identity":
            return {name: self.kind.weight(value) for name, value in self.values.items()}
        return self.values
