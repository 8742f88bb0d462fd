"""Error-driven induction of phonotactics (Naradowsky, Pater & Smith 2011)."""

import hashlib
import math
from collections import Counter
from dataclasses import replace
from statistics import StatisticsError, correlation

from pydantic import Field

from wugd import _core
from wugd._core import Control
from wugd.errors import InvalidInput, at
from wugd.formats import FeatureChart
from wugd.formats.responses import read_ratings
from wugd.formats.ucla import Ngram, Projection, Term
from wugd.formats.words import Forms
from wugd.frameworks import Seed
from wugd.grammar import Grammar
from wugd.messages import Message
from wugd.models import Model
from wugd.models.phonotactics import grammar_of, length_costs
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import Saving
from wugd.operations.induction.induced import InductionResult, Stage
from wugd.operations.induction.phonotactics.counting import as_types
from wugd.operations.induction.phonotactics.inputs import (
    WithWords,
    mean_ratings,
    open_chart,
    segmented,
)
from wugd.operations.inputs.data import NeededFile, Upload, source_of

# A rule can count no more segments than this.
_LONGEST = 60


class NeighbourSettings(Message):
    trials: int = Field(100_000, ge=1, le=10**10)
    """How many words the learner hears."""
    by_frequency: bool = False
    """Hear words as often as their counts say, and not all equally often."""
    closeness: float = Field(0.5, ge=0, le=50)
    """A segment is replaced by another with odds of exp(−closeness × features that differ)."""
    memory: int = Field(3000, ge=1, le=10**10)
    """A neighbour among so many last words is taken to be a word."""
    per_error: int = Field(3, ge=1, le=100)
    """The constraints that an error adds."""
    max_constraints: int = Field(2000, ge=1, le=10_000)
    """The most constraints to keep."""
    initial: float = Field(1.0, ge=0, le=1e6)
    """A new constraint's weight."""
    rate: float = Field(0.02, ge=0, le=1e6)
    """The perceptron's step."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""


class InduceFromNeighboursRequest(NeighbourSettings, Saving, WithWords):
    features: NeededFile
    """The feature chart."""
    ratings: Upload = None
    """Words and their ratings, which the curve is measured against."""


@operation(
    InduceFromNeighboursRequest,
    InductionResult,
    rpc="InductionService/InduceFromNeighbours",
    route="POST /v1/induce/neighbours",
    command="induce neighbours DATA",
    positional="data features",
    long=True,
)
def induce_from_neighbours(
    request: InduceFromNeighboursRequest, context: Context
) -> InductionResult:
    """Induce phonotactic constraints from errors, against unheard neighbours of heard words."""
    forms, control = request.forms(counted=True), context.control
    table = None if request.ratings is None else read_ratings(source_of(request.ratings))
    tests = [Forms(table.name, table.lines, table.items)] if table else []
    chart, bare = open_chart(source_of(request.features), forms, *tests)
    words = segmented(bare, forms, control)
    rated = mean_ratings(bare, table, control) if table else {}
    forms = forms if request.by_frequency else as_types(forms, words)
    counts = dict.fromkeys(words, 0.0)
    for word, count in zip(words, forms.counts, strict=True):
        counts[word] += count
    settings = request.model_dump(include=set(NeighbourSettings.model_fields))
    settings["checkpoints"] = _checkpoints(request.trials)
    with at(forms.name):
        found = _core.induce_from_neighbours(
            bare.compiled, ([*counts], []), [*counts.values()], ([*rated], []), settings, control
        )

    ngrams = [
        Ngram(tuple(Term(chart.signed(it)) for it in matrices), Projection(), round(weight, 12))
        for matrices, weight in zip(found["constraints"], found["weights"], strict=True)
    ]
    grammar = _grammar(chart, ngrams, Counter(len(word.split()) for word in counts), control)
    is_full = len(ngrams) == request.max_constraints
    full = f"No constraint was added after the first {len(ngrams):,}; raise max_constraints."
    result = InductionResult(
        weights=grammar.weights,
        framework="maxent",
        curve=[
            Stage(
                trials=it["trials"],
                errors=it["errors"],
                constraints=it["constraints"],
                correlation=_correlation(it["penalties"], [*rated.values()]),
            )
            for it in found["curve"]
        ],
        grammar=grammar.text,
        warnings=[*chart.warnings, *[full] * is_full],
    )
    if request.save:
        data_hash = hashlib.sha256(repr(counts).encode()).hexdigest()
        training = request.training(NeighbourSettings, data_hash, "trials", result.warnings)
        training.seed = request.seed
        model = replace(Model.of_grammar(grammar), training=training)
        request.save_model(model, result, context)
    return result


def _checkpoints(trials: int) -> list[int]:
    """10, 20, 50, 100, …, since most happens early."""
    steps = (first * 10**power for power in range(1, 11) for first in (1, 2, 5))
    return [*(step for step in steps if step < trials), trials]


def _grammar(
    chart: FeatureChart, ngrams: list[Ngram], lengths: Counter[int], control: Control | None
) -> Grammar:
    longest = min(max(lengths), _LONGEST)
    flat = grammar_of(chart, ngrams, [0.0] * longest)
    try:
        log_z = _core.word_sums(flat.compiled, list(flat.weights.values()), control)
    except InvalidInput:
        # The grammar is too large or too heavy to have probabilities, but it has its penalties.
        return flat
    costs = length_costs([lengths[length] for length in range(longest + 1)], log_z)
    return grammar_of(chart, ngrams, costs) if all(map(math.isfinite, costs)) else flat


def _correlation(penalties: list[float], ratings: list[float]) -> float | None:
    try:
        return correlation(penalties, ratings)
    except StatisticsError:
        return None
