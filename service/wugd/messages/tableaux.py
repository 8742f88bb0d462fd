"""Candidates, with their marks or their probabilities."""

from typing import Annotated

from pydantic import (
    BeforeValidator,
    Field,
)

from wugd.messages.base import Message


class Candidate(Message):
    output: str
    violations: list[float] = []
    """One count per constraint, in their order."""
    frequency: float | None = Field(None, ge=0)
    """How often the output was observed."""
    parse: str | None = None
    """Its hidden structure. Candidates with one output and different parses sound alike."""


def _candidate(value: object) -> object:
    return {"output": value} if isinstance(value, str) else value


class Tableau(Message):
    input: str
    candidates: list[
        Annotated[Candidate, BeforeValidator(_candidate, json_schema_input_type=Candidate | str)]
    ] = Field(min_length=1)


class Outcome(Message):
    output: str
    probability: float
    frequency: float | None = None
    """How often the output was observed, where the prediction is for data."""
    standard_error: float | None = None
    """Where probabilities were sampled."""


class Prediction(Message):
    input: str
    candidates: list[Outcome]
    remainder: float | None = None
    """Where only the likeliest outputs are listed, the probability of all the others."""
    unproven: bool | None = None
    """True where the list is not proven: the search was cut short, so an output that is not listed
    may be likelier than one that is."""

    @property
    def probabilities(self) -> dict[str, float]:
        return {candidate.output: candidate.probability for candidate in self.candidates}
