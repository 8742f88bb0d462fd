"""A phonotactic grammar as the UCLA learner's files, or one of that learner's as wugd's."""

from collections.abc import Iterator
from typing import Literal

from wugd import _core
from wugd._core import Control
from wugd.formats import ucla
from wugd.formats.words import Forms
from wugd.messages import ColumnUse
from wugd.models import Model
from wugd.models.phonotactics import grammar_of, is_length, maxent_weights, ngrams_of
from wugd.operations.base import Context, operation
from wugd.operations.induction.phonotactics.inputs import WithPhonotactics, WithWords, segmented
from wugd.operations.induction.phonotactics.score import check_cells, penalties
from wugd.presentation import FileResult


class ExportPhonotacticsRequest(WithPhonotactics, WithWords):
    to: Literal["grammar", "projections", "features", "classes", "scores", "wugd"] = "grammar"
    """One of the UCLA learner's files, or a wugd grammar file. Only `scores` takes words."""


class ExportPhonotacticsResult(FileResult):
    text: str
    columns: list[ColumnUse] = []

    def to_bytes(self) -> bytes:
        return self.text.encode()


@operation(
    ExportPhonotacticsRequest,
    ExportPhonotacticsResult,
    rpc="PhonotacticsService/ExportPhonotactics",
    route="POST /v1/phonotactics/export",
    command="phonotactics export MODEL DATA",
    positional="model to data",
)
def export_phonotactics(
    request: ExportPhonotacticsRequest, context: Context
) -> ExportPhonotacticsResult:
    """Write a phonotactic grammar in the UCLA learner's files, or such a grammar in wugd's."""
    lists = [request.forms()] if request.to == "scores" else []
    model = request.load(context, *lists)
    chart, ngrams = ngrams_of(model)
    match request.to:
        case "wugd":
            text = _as_grammar_file(model)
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
            text = ucla.write_scores(ngrams, _scored(model, lists[0], context.control))
    return ExportPhonotacticsResult(text=text)


def _as_grammar_file(model: Model) -> str:
    """A grammar file has no temperature, so its weights take that in."""
    weights = dict(zip(model.weights, maxent_weights(model), strict=True))
    costs = [weight for name, weight in weights.items() if is_length(name)]
    return grammar_of(*ngrams_of(Model(model.grammar, weights)), costs).text


def _scored(
    model: Model, forms: Forms, control: Control | None
) -> Iterator[tuple[str, float, str, str]]:
    check_cells(model, forms)
    columns = [k for k, name in enumerate(model.weights) if not is_length(name)]
    spaced = segmented(model.grammar, forms, control)
    marks = _core.tabbed_marks(model.grammar.compiled, forms.listed, columns, control)
    return zip(spaced, penalties(model, forms, control), marks, forms.labels, strict=True)
