"""A phonotactic grammar against people's ratings and unseen words, beside simple baselines."""

import math

from pydantic import Field

from wugd._core import Control
from wugd.errors import InvalidInput
from wugd.formats.responses import read_ratings
from wugd.formats.words import Forms, read_counted
from wugd.messages import Message
from wugd.models import Model
from wugd.models.phonotactics import log_probabilities
from wugd.operations.base import Context, operation
from wugd.operations.induction.phonotactics.counting import Counting
from wugd.operations.induction.phonotactics.inputs import (
    WithPhonotactics,
    WithWords,
    mean_ratings,
    segmented,
)
from wugd.operations.induction.phonotactics.score import penalties
from wugd.operations.inputs.data import Upload, source_of
from wugd.presentation import Analysis, Parts, Shown, Table, cells
from wugd.statistics.bigram import Bigram
from wugd.statistics.correlation import Coefficient, correlations


class EvaluatePhonotacticsRequest(Counting, WithPhonotactics, WithWords):
    """Its words are those that the grammar was learned from. The baselines learn from them too."""

    ratings: Upload = None
    """Words and their ratings, higher for better. Those of one word are averaged."""
    item: str | None = None
    """The heading of its words, where that is unclear."""
    rating: str | None = None
    """The heading of its ratings."""
    temperature: float = Field(7.4, gt=0)
    """T in exp(−penalty / T). The default is Hayes and Wilson's."""
    held_out: Upload = None
    """Real words that were not learned from."""


class RatingAgreement(Message):
    """Positive where better words are rated higher. Absent where either side does not vary."""

    predictor: str
    pearson: Coefficient | None = None
    transformed: Coefficient | None = None
    """Pearson's r for exp(−penalty / T)."""
    spearman: Coefficient | None = None
    kendall: Coefficient | None = None


class HeldOutWords(Message):
    words: float
    grammar: float
    """The mean log probability of a word among the strings of its length."""
    bigram: float


class EvaluatePhonotacticsResult(Analysis):
    items: int = 0
    """How many words were rated."""
    agreements: list[RatingAgreement] = []
    """The grammar's, and then the baselines'."""
    held_out: HeldOutWords | None = None
    warnings: list[str] = []

    def summary(self) -> str:
        return "The grammar, beside simple baselines."

    def present(self) -> Parts:
        if self.agreements:
            kinds = "pearson", "transformed", "spearman", "kendall"
            rows = (
                {"predictor": it.predictor} | {k: (c := getattr(it, k)) and c.value for k in kinds}
                for it in self.agreements
            )
            shown: Shown = {kind.capitalize(): (kind, cells.decimals(3)) for kind in kinds}
            yield Table("Ratings", rows, {f"{self.items} words": "predictor", **shown})
        if unseen := self.held_out:
            logs = {"grammar": unseen.grammar, "smoothed bigram": unseen.bigram}
            means = ({"predictor": name, "log_probability": log} for name, log in logs.items())
            shown = {f"{unseen.words:.10g} held-out words": "predictor"}
            yield Table("Held out", means, shown | {"Mean log P, given length": "log_probability"})


@operation(
    EvaluatePhonotacticsRequest,
    EvaluatePhonotacticsResult,
    rpc="PhonotacticsService/EvaluatePhonotactics",
    route="POST /v1/phonotactics/evaluate",
    command="phonotactics evaluate MODEL DATA",
)
def evaluate_phonotactics(
    request: EvaluatePhonotacticsRequest, context: Context
) -> EvaluatePhonotacticsResult:
    """Compare a phonotactic grammar with ratings or unseen words, beside simple baselines."""
    if request.ratings is None and request.held_out is None:
        raise InvalidInput("give ratings, held_out or both")
    known, control = request.forms(counted=True), context.control
    table = (
        None
        if request.ratings is None
        else read_ratings(source_of(request.ratings), item=request.item, rating=request.rating)
    )
    unseen = None if request.held_out is None else read_counted(source_of(request.held_out))
    rated = Forms(table.name, table.lines, table.items) if table else None
    model = request.load(context, known, *filter(None, [rated, unseen]))
    known = request.counted(model.grammar, known, control)
    lexicon = segmented(model.grammar, known, control)
    bigram = Bigram(lexicon, known.counts, model.grammar.compiled.segments)
    result = EvaluatePhonotacticsResult(warnings=request.warnings)
    if table is not None:
        by_word = mean_ratings(model.grammar, table, control)
        attested = {word for word, count in zip(lexicon, known.counts, strict=True) if count}
        predictors = {
            "grammar": penalties(model, Forms(table.name, [], list(by_word)), control),
            "attested": [float(word not in attested) for word in by_word],
            "attested bigrams": [float(not bigram.has_seen(word)) for word in by_word],
            "smoothed bigram": [-bigram.log_probability(word) for word in by_word],
        }
        means = list(by_word.values())
        result.agreements = [
            _agreement(*it, means, request.temperature) for it in predictors.items()
        ]
        result.items = len(means)
        result.warnings += table.notes
    if unseen is not None:
        unseen = request.counted(model.grammar, unseen, control)
        result.held_out, left_out = _held_out(model, bigram, unseen, control)
        longer = f"Left out {left_out:g} held-out words, longer than the grammar generates."
        result.warnings += [longer] * bool(left_out)
    result.notes = request.notes
    return result


def _agreement(
    predictor: str, costs: list[float], ratings: list[float], temperature: float
) -> RatingAgreement:
    plain, least = correlations([-cost for cost in costs], ratings), min(costs)
    values = [math.exp((least - cost) / temperature) for cost in costs]
    return RatingAgreement(
        predictor=predictor,
        pearson=plain.pearson,
        transformed=correlations(values, ratings).pearson,
        spearman=plain.spearman,
        kendall=plain.kendall,
    )


def _held_out(
    model: Model, bigram: Bigram, unseen: Forms, control: Control | None
) -> tuple[HeldOutWords, float]:
    """The comparison, and the count of words that it leaves out."""
    words = segmented(model.grammar, unseen, control)
    logs = log_probabilities(model, unseen.listed, control, given_length=True)
    rows = [it for it in zip(words, unseen.counts, logs, strict=True) if it[2] is not None]
    if not (total := sum(count for _, count, _ in rows)):
        raise InvalidInput(f"{unseen.name}: it has no word of a length that the grammar generates")
    comparison = HeldOutWords(
        words=total,
        grammar=sum(count * (log or 0.0) for _, count, log in rows) / total,
        bigram=sum(count * bigram.given_length(word) for word, count, _ in rows) / total,
    )
    return comparison, sum(unseen.counts) - total
