"""What a hierarchical model has besides its weights. Results and model files share these parts."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wugd.messages import Message
from wugd.statistics.wald import ConfidenceInterval

INTERCEPT = "intercept"
"""Its name beside those of constraints."""

KindRule = Literal["output", "affix", "difference", "position"]
Spread = Annotated[float, Field(ge=0)]


class DeviationCorrelation(Message):
    first: str
    """A constraint, or `intercept`."""
    second: str
    value: float = Field(ge=-1, le=1)


class Variation(Message):
    """How the levels of one grouping differ."""

    levels: int
    intercept_sd: Spread | None = None
    kinds: list[str] = []
    """The kinds of candidate that have intercepts, if the inputs share them."""
    kind_rule: KindRule | None = None
    """A kind is a whole output, its affix, the part that differs from its rivals, or its place."""
    sd: dict[str, Spread] = {}
    """By constraint."""
    correlations: list[DeviationCorrelation] = []
    singular: bool = False
    """Whether a standard deviation is 0, or some deviations follow exactly from the others."""
    share_negative: dict[str, float] = {}
    """The share of the levels whose own weight is below 0, by the normal distribution."""


class Deviation(Message):
    """One level of a grouping, such as a speaker or a word."""

    intercept: float | None = None
    """What it adds to the harmony of the first of two kinds of candidate, or of a rated form."""
    intercepts: dict[str, float] = {}
    """What it adds to the harmony of each kind."""
    weights: dict[str, float] = {}
    """Its own weights: the typical ones plus its deviations."""
    standard_errors: dict[str, float] = {}
    """Of the deviations, by constraint and for `intercept`."""


class CovariateEffect(Message):
    constraint: str
    covariate: str
    level: str | None = None
    """Absent where the covariate is a number."""
    reference: float | str
    """The number or level at which the plain weight holds."""
    change: float
    """In the weight: at this level, or for each unit of the number."""
    standard_error: float | None = None
    interval: ConfidenceInterval | None = None
    p: float | None = None
    """Two-sided."""
    lowest: float | None = None
    """Of the numbers in the data."""
    highest: float | None = None
    covariance: float | None = None
    """Between the estimates of the change and of the plain weight."""


class MeanRating(Message):
    input: str
    output: str
    predicted: float
    observed: float | None = None
    count: int | None = None


class Hierarchy(Message):
    variation: dict[str, Variation] = {}
    deviations: dict[str, dict[str, Deviation]] = {}
    effects: list[CovariateEffect] = []
    thresholds: list[float] = []
    scale: list[float] = []
    """The ratings that the thresholds separate."""
    participant: str | None = None
    """The grouping whose levels are participants."""
    by_input: dict[str, dict[str, float | str]] = {}
    """For each grouping or covariate that is a property of the input, each input's value."""

    @model_validator(mode="after")
    def _has_a_step_for_each_threshold(self) -> Self:
        if len(self.thresholds) != len(self.scale[1:]) or len(self.scale) == 1:
            raise ValueError("a scale has one step more than it has thresholds")
        return self
