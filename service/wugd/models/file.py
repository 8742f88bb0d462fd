"""The model file: what the store keeps, and what is exported.

Files written by any release must open in every later one. Version 2 adds the `hierarchy`. Whatever
a grammar's notation can say, such as levels or learned changes, needs no new version: it is in the
grammar's text, and its weights go by their names. A file has the lowest version that can hold it.
"""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from wugd.columns import Columns
from wugd.frameworks import Framework
from wugd.messages import Message
from wugd.models.hierarchy import Hierarchy

FORMAT_VERSION = 2


class Training(Message):
    """How a model was fitted."""

    data_hash: str
    """SHA-256 of the tableaux, whichever file or request they came from."""
    settings: str
    """The request's settings, as JSON."""
    seed: int | None = None
    """Absent where the learner draws no random numbers."""
    stopped: str
    log_likelihood: float | None = None
    warnings: list[str] = []
    wugd_version: str


class ModelFile(Framework):
    format: Literal["wugd-model"]
    format_version: int
    weights: dict[str, float]
    temperature: float = Field(1.0, gt=0)
    training: Training | None = None
    grammar: str | None = None
    """The grammar file's text."""
    lexicon: list[tuple[str, str]] | None = None
    """Known words with their stored forms, for the grammar's UseListed."""
    tableaux: Columns | None = None
    """For a model without a grammar, the tableaux that it was fitted to."""
    hierarchy: Hierarchy | None = None
    """Random effects, covariates and the thresholds of a rating scale."""

    @field_validator("format_version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if not 1 <= version <= FORMAT_VERSION:
            raise ValueError(
                f"this release reads versions 1 to {FORMAT_VERSION}, not {version}; upgrade wugd"
            )
        return version

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.grammar is None) == (self.tableaux is None):
            raise ValueError("a model has either a grammar or tableaux")
        if self.lexicon is not None and self.grammar is None:
            raise ValueError("a lexicon goes with a grammar")
        if self.hierarchy and (self.format_version < 2 or not self.is_plain_maxent):
            raise ValueError("a hierarchy needs format_version 2, and MaxEnt without noise")
        return self
