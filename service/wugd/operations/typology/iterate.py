"""Iterated learning: each learner of a chain hears the one before it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import Field

from wugd.messages import listing
from wugd.operations.base import Context, chunked_operation
from wugd.operations.typology import simulation
from wugd.operations.typology.curves import (
    Curves,
    curve_picture,
    curve_table,
    score_table,
    simulation_facts,
)
from wugd.operations.typology.simulation import Ending, Part, Report, Scores, Shape, Simulation
from wugd.presentation import Analysis, Parts, Pictures, Row, Shown, Table, cells

_Forms = frozenset[tuple[str, str]]


class IterateRequest(Simulation):
    generations: int = Field(10, ge=1, le=100_000)
    """Learners in each chain. A run is one chain."""
    endings: int = Field(5, ge=0, le=10**6)
    """How many of the commonest last languages to list."""

    @property
    def shape(self) -> Shape:
        return Shape(generations=self.generations, lists_endings=True)


class Generation(Scores):
    """Its scores are against the original language."""

    generation: int


class Descendant(Ending):
    """A language that chains ended with."""

    share: float
    language: str | None = None
    """The given language whose most frequent outputs these are, if there is one."""


class Lineage(Scores):
    """A language's scores in the last generation."""

    name: str
    generations: list[Generation]
    inputs: list[str]
    """Those that were scored."""
    outputs: list[str]
    """The language's own most frequent output for each."""
    endings: list[Descendant]
    """Commonest first."""
    distinct_endings: int

    def ending_rows(self) -> Iterator[Row]:
        for at, ending in enumerate(self.endings):
            forms = zip(self.inputs, self.outputs, ending.outputs, strict=True)
            changes = [f"{word}: {old} → {new}" for word, old, new in forms if old != new]
            row = {"language": self.name, "runs": ending.runs, "ended_as": ending.language}
            yield row | {"changes": listing(changes, 4), "_label": "" if at else self.name}
        if self.endings and (others := self.distinct_endings - len(self.endings)):
            yield {"_others": f"({others} more)"}


class IterateResult(Report, Analysis):
    languages: list[Lineage]

    def summary(self) -> str:
        return f"What {self.runs:,} chains each made of {cells.plural(self.languages, 'language')}."

    def present(self) -> Parts:
        rows = (
            {"language": it.name, "generation": point.generation, **point.row()}
            for it in self.languages
            for point in it.generations
        )
        yield Table("Curves", rows)
        yield curve_table("Retention at generation", self._curves())
        yield score_table("Language", ((it.name, it) for it in self.languages))
        if endings := [row for it in self.languages for row in it.ending_rows()]:
            shown: Shown = {"Language": "_label", "Runs": "runs"}
            shown["Ended as"] = lambda row: row.get("ended_as") or row.get("_others")
            yield Table("Endings", endings, shown | {"Changes": "changes"})
        yield simulation_facts(self)

    def illustrate(self) -> Pictures:
        yield curve_picture(self._curves(), "Iterated learning", "Generation", "Retention")

    def _curves(self) -> Curves:
        return {
            it.name: {point.generation: point.retention for point in it.generations}
            for it in self.languages
        }


@chunked_operation(
    IterateRequest,
    IterateResult,
    Part,
    count=simulation.count,
    part=simulation.part,
    rpc="SimulationService/Iterate",
    route="POST /v1/iterate",
    command="iterate LANGUAGES",
    positional="languages grammar",
)
def iterate(request: IterateRequest, context: Context, parts: list[Part]) -> IterateResult:
    """Pass each language down chains of learners, and see what is kept and what it becomes."""
    found = simulation.by_language(parts, context)
    known = {_forms(it.inputs, it.original): name for name, it in reversed(found.items())}
    languages = [_lineage(request, language, known, context) for language in found.values()]
    return IterateResult.of(request, found, languages=languages)


def _forms(inputs: Sequence[str], outputs: Sequence[str]) -> _Forms:
    return frozenset(zip(inputs, outputs, strict=True))


def _lineage(
    request: IterateRequest, found: Part, known: dict[_Forms, str], context: Context
) -> Lineage:
    tally = Counter[tuple[str, ...]]()
    for ending in found.endings:
        tally[tuple(ending.outputs)] += ending.runs

    def descendant(outputs: list[str], runs: int) -> Descendant:
        is_kept = outputs == found.original
        name = found.language if is_kept else known.get(_forms(found.inputs, outputs))
        return Descendant(outputs=outputs, runs=runs, share=runs / request.runs, language=name)

    # Equal counts go by their outputs, so that the order does not depend on the chunks.
    commonest = sorted(tally.items(), key=lambda item: (-item[1], item[0]))[: request.endings]
    points = enumerate(context.each("listing", found.points), 1)
    return Lineage.of(
        found.points[-1],
        name=found.language,
        generations=[Generation.of(it, generation=n) for n, it in points],
        inputs=found.inputs,
        outputs=found.original,
        endings=[descendant(list(outputs), runs) for outputs, runs in commonest],
        distinct_endings=len(tally),
    )
