"""Learnability: how fast, and how surely, online learners come to each of several languages."""

from typing import Annotated

from pydantic import Field

from wugd.errors import InvalidInput
from wugd.messages import Message, Option, listing
from wugd.operations.base import Context, chunked_operation
from wugd.operations.inputs.languages import MAX_LANGUAGES
from wugd.operations.typology import simulation
from wugd.operations.typology.curves import (
    Curves,
    curve_picture,
    curve_table,
    score_table,
    simulation_facts,
)
from wugd.operations.typology.simulation import Part, Report, Scores, Shape, Simulation
from wugd.presentation import Analysis, Parts, Pictures, Table, cells


class Comparison(Message):
    first: str
    second: str


def _comparison(text: str) -> dict[str, str]:
    first, second = text.split(" vs ", 1)
    return {"first": first.strip(), "second": second.strip()}


class LearnabilityRequest(Simulation):
    checkpoints: int = Field(10, ge=1, le=100_000)
    """How many evenly spaced points each curve has."""
    compare: Annotated[list[Comparison], Option(value="'A vs B'", parse=_comparison)] = Field(
        [], max_length=10 * MAX_LANGUAGES
    )
    """The differences to give. By default, the first language less each of the others."""

    @property
    def shape(self) -> Shape:
        return Shape(checkpoints=self.checkpoints)

    def comparisons(self, context: Context) -> list[Comparison]:
        languages = self.load(context)
        for pair in self.compare:
            for name in pair.first, pair.second:
                if name not in languages:
                    known = listing(list(languages))
                    raise InvalidInput(
                        f"compare: no language is named '{name:.80}'; there are {known}"
                    )
            if pair.first == pair.second:
                raise InvalidInput(f"compare: '{pair.first:.80}' is compared with itself")
        first, *others = languages
        return self.compare or [Comparison(first=first, second=other) for other in others]


class CurvePoint(Scores):
    trial: int


class Learnability(Scores):
    """A language's scores after the last trial."""

    name: str
    constraints: int
    """How many it has. With attested n-grams, each language has its own."""
    curve: list[CurvePoint]


class Difference(Scores, Comparison):
    """The first language's last scores less the second's."""


class LearnabilityResult(Report, Analysis):
    languages: list[Learnability]
    differences: list[Difference]

    def summary(self) -> str:
        languages = cells.plural(self.languages, "language")
        return f"The errors of {self.runs:,} learners each, for {languages}."

    def present(self) -> Parts:
        rows = (
            {"language": it.name, "trial": point.trial, **point.row()}
            for it in self.languages
            for point in it.curve
        )
        yield Table("Curves", rows)
        yield curve_table("SSE at trial", self._curves())
        yield score_table("Language", ((it.name, it) for it in self.languages))
        if differences := [(f"{it.first} − {it.second}", it) for it in self.differences]:
            yield score_table("Difference", differences)
        yield simulation_facts(self)

    def illustrate(self) -> Pictures:
        yield curve_picture(self._curves(), "Learning curves", "Trial", "Sum of squared errors")

    def _curves(self) -> Curves:
        return {it.name: {point.trial: point.sse for point in it.curve} for it in self.languages}


def _count(request: LearnabilityRequest, context: Context) -> int:
    # A misspelt name is refused before the work, and not after it.
    request.comparisons(context)
    return simulation.count(request, context)


@chunked_operation(
    LearnabilityRequest,
    LearnabilityResult,
    Part,
    count=_count,
    part=simulation.part,
    rpc="SimulationService/Learnability",
    route="POST /v1/learnability",
    command="learnability LANGUAGES",
    positional="languages grammar",
)
def learnability(
    request: LearnabilityRequest, context: Context, parts: list[Part]
) -> LearnabilityResult:
    """Run many online learners on each language, and compare their errors over time."""
    found = simulation.by_language(parts, context)
    differences = [
        Difference.between(found[it.first].points[-1], found[it.second].points[-1], **vars(it))
        for it in request.comparisons(context)
    ]
    languages = [_learnability(language, context) for language in found.values()]
    return LearnabilityResult.of(request, found, languages=languages, differences=differences)


def _learnability(found: Part, context: Context) -> Learnability:
    points = context.each("listing", zip(found.trials, found.points, strict=True))
    curve = [CurvePoint.of(point, trial=trial) for trial, point in points]
    return Learnability.of(
        found.points[-1], name=found.language, constraints=found.constraints, curve=curve
    )
