"""What `learnability` and `iterate` share: their settings, their chunks and their scores."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, PrivateAttr

from wugd import _core
from wugd.errors import TooLarge
from wugd.frameworks import FrameworkName
from wugd.messages import Message, Names, Option, listing
from wugd.operations.base import Context
from wugd.operations.inputs.languages import WithLanguages, at_language
from wugd.operations.learning.learn import Learner, Rule
from wugd.statistics import estimates
from wugd.statistics.estimates import Estimate, Sample

CHUNK_SECONDS = 1.0
MAX_CHUNKS = 1_000_000
MAX_POINTS = 200_000
"""Over all the curves of a result."""
# However quick its runs are, a chunk holds no more scores than this at once.
_POINTS_PER_CHUNK = 200_000
# Measured for a point of a curve. Each chunk has its own, and the result takes three times as much.
_BYTES_PER_POINT = 3000
# Each language's runs are numbered from a multiple of this, so that no two share a random stream.
_STREAMS_PER_LANGUAGE = 10**9

Point = dict[str, Sample]
"""By score. One that was infinite in some run is left out."""


class Ending(Message):
    outputs: list[str]
    """The likeliest for each input. Outputs that tie are joined by " ~ "."""
    runs: int


class Part(Message):
    """Some runs on one language."""

    language: str
    framework: FrameworkName | None = None
    """The request's, or the one that its Praat files gave."""
    constraints: int
    trials: list[int]
    points: list[Point]
    inputs: list[str]
    original: list[str]
    endings: list[Ending]


class Shape(NamedTuple):
    generations: int = 1
    checkpoints: int = 1
    lists_endings: bool = False


class _Share(NamedTuple):
    """How one language's runs are cut up."""

    name: str
    runs_per_chunk: int
    first_chunk: int


class Simulation(Learner, WithLanguages):
    framework: FrameworkName = "maxent"
    """What turns violations into probabilities."""
    samples: int | None = Field(None, ge=1, le=10**10)
    """Evaluations per input and score, where probabilities must be sampled; 1,000 by default."""
    runs: int = Field(100, ge=1, le=_STREAMS_PER_LANGUAGE)
    """For each language. Every run has its own random stream."""
    scored: Annotated[list[str], Option(value="INPUT")] = []
    """The inputs that scores are taken on. By default, all that were observed."""
    _plan: tuple[list[_Share], int] | None = PrivateAttr(None)

    @property
    def shape(self) -> Shape:
        return Shape()

    def plan(self, context: Context) -> tuple[list[_Share], int]:
        """Each language's chunks, and how many there are in all."""
        if self._plan is None:
            languages = self.load(context)
            self.take_classes_from(self.load_grammar(context))
            grammars = list(map(self.praat, languages))
            if len({it and it.framework for it in grammars}) == 1:
                self.take_framework(grammars[0])
            points = self.shape.generations * self.shape.checkpoints
            if points * len(languages) > MAX_POINTS:
                raise TooLarge(f"the curves would have more than {MAX_POINTS:,} points in all")
            sizes = []
            for name, tableaux in languages.items():
                with at_language(name):
                    design = self.design(name, runs=1, first_run=0)
                    seconds = _core.simulation_seconds(tableaux, design, context.control)
                sizes.append(max(1, min(int(CHUNK_SECONDS / seconds), _POINTS_PER_CHUNK // points)))
            *firsts, chunks = accumulate((math.ceil(self.runs / size) for size in sizes), initial=0)
            if chunks > MAX_CHUNKS:
                raise TooLarge(
                    f"this would take {chunks:,} chunks of a second or more; the limit is "
                    f"{MAX_CHUNKS:,}"
                )
            curves = chunks + 3 * len(languages)
            context.check_memory("runs and their curves", curves * points * _BYTES_PER_POINT)
            self._plan = list(map(_Share, languages, sizes, firsts)), chunks
        return self._plan

    def design(self, language: str, runs: int, first_run: int) -> "_core._Design":
        learner = self.model_copy(update={"a_priori": self.rankings(language, self.a_priori)})
        names = Names.of(self._loaded[language])
        learner.take_start(self.praat(language), names)
        framework, settings = learner.setup(names)
        return {
            "framework": framework,
            "settings": settings,
            "schedule": self.schedule(runs, first_run, self.shape.checkpoints),
            "per_input": self.per_input,
            "generations": self.shape.generations,
            "samples": self.samples or 1000,
            "scored": self.scored,
            "lists_endings": self.shape.lists_endings,
        }


def count(request: Simulation, context: Context) -> int:
    return request.plan(context)[1]


def part(request: Simulation, context: Context, index: int) -> Part:
    shares, _ = request.plan(context)
    position = bisect_right(shares, index, key=lambda share: share.first_chunk) - 1
    name, size, first_chunk = shares[position]
    tableaux, done = request.load(context)[name], (index - first_chunk) * size
    runs = min(size, request.runs - done)
    design = request.design(name, runs, position * _STREAMS_PER_LANGUAGE + done)
    with at_language(name):
        found = _core.simulate(tableaux, design, context.control)
    return Part(
        language=name,
        framework=request.framework,
        constraints=len(tableaux.constraints),
        trials=found["trials"],
        points=[
            {
                key: Sample(count=runs, **it)
                for key, it in point.items()
                if math.isfinite(it["mean"])
            }
            for point in context.each("scoring", found["points"])
        ],
        inputs=found["inputs"],
        original=found["original"],
        endings=[Ending(outputs=outputs, runs=runs) for outputs, runs in found["endings"]],
    )


def by_language(parts: Sequence[Part], context: Context) -> dict[str, Part]:
    """Each language's parts as one. An ending may be listed several times."""
    groups = groupby(parts, lambda part: part.language)
    return {name: _pooled(list(own), context) for name, own in groups}


def _pooled(parts: list[Part], context: Context) -> Part:
    points = [
        {
            key: Sample.pooled([point[key] for point in alike])
            for key in alike[0]
            if all(key in point for point in alike)
        }
        for alike in context.each("pooling", zip(*(part.points for part in parts), strict=True))
    ]
    endings = [ending for part in parts for ending in part.endings]
    return parts[0].model_copy(update={"points": points, "endings": endings})


class Scores(Message):
    """How near learners are to a language. Every scored input counts once."""

    sse: Estimate
    """Σ (probability − observed share)², over all outputs."""
    kl: Estimate | None = None
    """Σ share × ln(share / probability); left out if an observed output had probability 0."""
    retention: Estimate
    """The mean over inputs of Σ min(probability, share): without variation, P(observed output)."""
    success: Estimate
    """The share of runs in which every input's likeliest output is its most frequent."""

    @classmethod
    def of(cls, point: Point, /, **more: Any) -> Self:
        found = {key: estimates.mean(it) for key, it in point.items() if key != "success"}
        return cls(success=estimates.proportion(point["success"]), **found, **more)

    @classmethod
    def between(cls, ours: Point, theirs: Point, /, **more: Any) -> Self:
        keys = ours.keys() & theirs.keys() - {"success"}
        found = {key: estimates.difference(ours[key], theirs[key]) for key in keys}
        success = estimates.difference_of_proportions(ours["success"], theirs["success"])
        return cls(success=success, **found, **more)

    def row(self) -> dict[str, float | None]:
        """For a table: each score, and the ends of its interval."""
        return {
            key + suffix: getattr(getattr(self, key), end, None)
            for key in Scores.model_fields
            for suffix, end in {"": "mean", "_low": "low", "_high": "high"}.items()
        }


class Report(Message):
    framework: FrameworkName
    rule: Rule
    trials: int
    runs: int
    seed: int
    warnings: list[str]

    @classmethod
    def of(cls, request: Simulation, languages: dict[str, Part], /, **more: Any) -> Self:
        request.framework = next(iter(languages.values())).framework or request.framework
        infinite = [name for name, found in languages.items() if "kl" not in found.points[-1]]
        warning = (
            f"KL is infinite, and left out, for {listing(infinite)}: some learner gave an observed "
            "output no probability."
        )
        return cls(
            framework=request.framework,
            rule=request.chosen_rule,
            trials=request.trials,
            runs=request.runs,
            seed=request.seed or 0,
            warnings=[warning] if infinite else [],
            **more,
        )
