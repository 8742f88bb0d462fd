"""A phonotactic grammar as the UCLA learner's files, or one of that learner's as wugd's."""

from typing import Literal

from wugd import _core
from wugd.formats import ucla
from wugd.messages import Message
from wugd.models.phonotactics import grammar_of, is_length, ngrams_of
from wugd.operations.base import Context, operation
from wugd.operations.phonotactics.inputs import WithPhonotactics, WithWords
from wugd.operations.phonotactics.score import score


class ExportPhonotacticsRequest(WithPhonotactics, WithWords):
    to: Literal["grammar", "projections", "features", "classes", "scores", "wugd"] = "grammar"
    """One of the UCLA learner's files, or a wugd grammar file. Only `scores` takes words."""


class ExportPhonotacticsResult(Message):
    text: str


@operation(
    ExportPhonotacticsRequest,
    ExportPhonotacticsResult,
    rpc="PhonotacticsService/ExportPhonotactics",
    route="POST /v1/phonotactics/export",
)
def export_phonotactics(
    request: ExportPhonotacticsRequest, context: Context
) -> ExportPhonotacticsResult:
    """Write a phonotactic grammar in the UCLA learner's files, or such a grammar in wugd's."""
    model = request.load(context)
    chart, ngrams = ngrams_of(model)
    match request.to:
        case "wugd":
            costs = [weight for name, weight in model.weights.items() if is_length(name)]
            text = grammar_of(chart, ngrams, costs).text
        case "grammar":
            text = ucla.write_ngrams(ngrams)
        case "projections":
            text = ucla.write_projections(ngrams, chart)
        case "features":
            text = ucla.write_chart(chart)
        case "classes":
            segments = list(chart.segments)
            text = ucla.write_classes(
                (ucla.Term(chart.signed(values)), [segments[row] for row in rows])
                for values, rows in _core.natural_classes(model.grammar.compiled)
            )
        case "scores":
            words = (
                (" ".join(it.segments or []), it.penalty, it.violations or [], it.label or "")
                for it in score(model, request.forms(), True, context.control).scores
            )
            text = ucla.write_scores(ngrams, words)
    return ExportPhonotacticsResult(text=text)
