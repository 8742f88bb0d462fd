"""The options of a hierarchical fit, which several requests share."""

import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import BeforeValidator, Field

from wugd.errors import InvalidInput
from wugd.formats.participants import participant_heading
from wugd.messages import Message, Option
from wugd.operations.base import Context
from wugd.operations.inputs.data import WithChoices

if TYPE_CHECKING:
    from wugd import _core
    from wugd.operations.learning.hierarchical.structure import Plan
    from wugd.operations.learning.hierarchical.trials import Trials


def _as_list(given: object) -> object:
    """One text stands for a list of it, and {"a": ["b", "c"]} for ["a=b,c"]."""
    if isinstance(given, Mapping):
        lists = {key: it if isinstance(it, list | tuple) else [it] for key, it in given.items()}
        return [f"{key}={','.join(map(str, it))}" for key, it in lists.items()]
    return [given] if isinstance(given, str) else given


def _or_none(given: object) -> object:
    return NO_PENALTY if isinstance(given, str) and given.casefold() == "none" else given


NO_PENALTY = 1e9
Texts = Annotated[list[str], Field(max_length=200), BeforeValidator(_as_list)]


class Term(NamedTuple):
    column: str
    constraints: str
    """With commas between them. Empty for all."""


class Structure(Message):
    """What varies in a model."""

    slope: Annotated[Texts, Option(value="COLUMN[=NAMES]")] = []
    """Random slopes: all weights, or those named with commas, differ among this column's levels."""
    intercept: Annotated[Texts, Option(value="COLUMN")] = []
    """A random intercept: each level of this column favours some candidates, whatever their marks.
    `item` is the input, unless a column has that heading."""
    correlated: Annotated[Texts, Option(value="COLUMN")] = []
    """Fit the correlations among this column's slopes and intercept."""
    covariate: Annotated[Texts, Option(value="[NAMES=]COLUMN")] = []
    """All weights, or those named with commas, change with this column's numbers or categories."""
    reference: Annotated[Texts, Option(value="COLUMN=VALUE")] = []
    """Where the plain weights hold. By default, at a covariate's mean or its first category."""
    rating: Annotated[str | None, Option(value="COLUMN")] = None
    """Fit the ordered ratings in this column, in place of choices."""
    sd_sigma: Annotated[
        float | None,
        Field(ge=1e-9, le=NO_PENALTY),
        BeforeValidator(_or_none),
        Option(value="X|none"),
    ] = None
    """Adds SD² / 2X² to the objective for each standard deviation. It is 2 in the default model
    and with `bayes`, and otherwise "none", which is the same as 1e9."""
    independent: bool = False
    """Treat all responses as independent, even if the table has participants."""

    @property
    def slopes(self) -> list[Term]:
        parts = (text.partition("=") for text in self.slope)
        return [Term(column.strip(), names) for column, _, names in parts]

    @property
    def covariates(self) -> list[Term]:
        parts = (text.rpartition("=") for text in self.covariate)
        return [Term(column.strip(), names) for names, _, column in parts]

    @property
    def has_random_effects(self) -> bool:
        return bool(self.slope or self.intercept)

    @property
    def is_asked_for(self) -> bool:
        """Whether the request asks for more than a plain fit, whatever the table holds."""
        return any([*self.named_columns, *self.reference, self.rating])

    @property
    def named_columns(self) -> list[str]:
        terms = (term.column for term in self.slopes + self.covariates)
        return list(dict.fromkeys([*terms, *self.intercept, *self.correlated]))

    def check(self) -> None:
        if self.independent and (self.has_random_effects or self.correlated):
            raise InvalidInput("independent: it means no slope, intercept or correlation")
        if "" in self.named_columns:
            raise InvalidInput("a slope, an intercept or a covariate needs a column's heading")

    def plan(
        self, trials: "Trials", settings: "_core._FitSettings", is_bayesian: bool = False
    ) -> "Plan":
        from wugd.operations.learning.hierarchical.structure import Plan

        return Plan(self, trials, settings, is_bayesian)

    def as_options(self) -> str:
        words = list[str]()
        for field in Structure.model_fields:
            value, flag = getattr(self, field), "--" + field.replace("_", "-")
            value = "none" if value == NO_PENALTY else value
            for it in value if isinstance(value, list) else filter(None, [value]):
                words += [flag] if it is True else [flag, f"{it:g}" if type(it) is float else it]
        return shlex.join(words)


class Sampling(Message):
    bayes: bool = False
    """Sample the posterior by NUTS. `sigma` is then 5 by default."""
    chains: int = Field(4, ge=1, le=64)
    """With `bayes`: independent runs of the sampler."""
    draws: int = Field(1000, ge=10, le=1_000_000)
    """With `bayes`: the draws that each chain keeps."""
    warmup: int = Field(300, ge=20, le=1_000_000)
    """With `bayes`: the draws with which each chain first tunes itself."""
    keep: bool = False
    """With `bayes`: also give every draw."""


class WithTrials(Structure, WithChoices):
    def has_participants(self) -> bool:
        return bool(
            (table := self.table_of_trials()) and participant_heading(table, may_count=True)
        )

    def load_trials(self, context: Context, is_needed: bool = False) -> "Trials | None":
        """None if the data's frequencies are all that the fit needs."""
        self.check()
        if table := self.table_of_trials():
            self.rating = self.rating or table.columns.get("rating") or None
        is_needed = is_needed or self.is_asked_for or self.choices is not None
        if not is_needed and (self.independent or not self.has_participants()):
            return None
        from wugd.operations.learning.hierarchical.trials import read_trials

        return read_trials(self, table, is_needed, context)
