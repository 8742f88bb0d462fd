"""How well formed words are, and why."""

from pydantic import Field

from wugd import _core
from wugd._core import Control
from wugd.errors import TooLarge, at
from wugd.formats.words import Forms
from wugd.messages import Message
from wugd.models import Model
from wugd.models.phonotactics import is_length, log_probabilities
from wugd.operations.base import Context, operation
from wugd.operations.induction.phonotactics.inputs import WithPhonotactics, WithWords, segmented
from wugd.presentation import Analysis, Parts, Shown, Table, cells
from wugd.presentation.grammars import by_position

_MAX_CELLS = 20_000_000


class ScorePhonotacticsRequest(WithPhonotactics, WithWords):
    explain: bool = False
    """Also give each word's segments, its violations, and where they fall."""
    probabilities: bool = False
    """Also give each word's log probability."""


class WordMark(Message):
    constraint: str
    segment: int
    """The first segment that the constraint matches, counted from 0."""
    penalty: float


class WordScore(Message):
    form: str
    penalty: float
    """Σ weight × violations, without the constraints on length. Higher is worse."""
    label: str | None = None
    """What follows the word in its file."""
    log_probability: float | None = None
    """Among all words; absent if the word is longer than the grammar generates."""
    segments: list[str] | None = None
    violations: list[float] | None = None
    marks: list[WordMark] | None = None


class ScorePhonotacticsResult(Analysis):
    scores: list[WordScore]
    constraints: list[str] = Field(default_factory=list)
    """With `explain`, the order of the violations."""
    warnings: list[str] = Field(default_factory=list)

    def summary(self) -> str:
        return f"Penalties for {cells.plural(self.scores, 'word')}. Higher is worse."

    def present(self) -> Parts:
        keys = "form", "label", "penalty", "log_probability", "violations"
        rows = ({key: getattr(it, key) for key in keys} for it in self.scores)
        shown: Shown = {"Word": "form", "Label": "label"}
        shown["Penalty"] = "penalty", cells.decimals(3)
        shown["Log P"] = "log_probability", cells.decimals(3)
        yield Table("Scores", rows, shown, spread=self.constraints)
        for word in self.scores:
            placed: dict[str, dict[int, float]] = {}
            for mark in word.marks or []:
                placed.setdefault(mark.constraint, {})[mark.segment] = round(mark.penalty, 2)
            if placed:
                yield by_position(word.form, word.segments or [], placed)


@operation(
    ScorePhonotacticsRequest,
    ScorePhonotacticsResult,
    rpc="PhonotacticsService/ScorePhonotactics",
    route="POST /v1/phonotactics/score",
    command="phonotactics score MODEL DATA",
    scope="predict",
)
def score_phonotactics(
    request: ScorePhonotacticsRequest, context: Context
) -> ScorePhonotacticsResult:
    """Give each word's penalty under a phonotactic grammar, and the violations behind it."""
    forms = request.forms()
    model = request.load(context, forms)
    result = _score(model, forms, request.explain, context.control)
    result.warnings = request.warnings
    if request.probabilities:
        logs = log_probabilities(model, forms.listed, context.control)
        for word, log in zip(result.scores, logs, strict=True):
            word.log_probability = log
    return result


def _marked(model: Model, forms: Forms, explain: bool, control: Control | None) -> "_core._Scores":
    compiled = model.grammar.compiled
    weights = [0.0 if is_length(name) else weight for name, weight in model.weights.items()]
    with at(forms.name):
        return _core.score_words(compiled, weights, forms.listed, explain, control)


def penalties(model: Model, forms: Forms, control: Control | None) -> list[float]:
    return _marked(model, forms, False, control)["penalties"]


def check_cells(model: Model, forms: Forms) -> None:
    if len(forms.forms) * len(model.weights) > _MAX_CELLS:
        most = _MAX_CELLS // len(model.weights)
        raise TooLarge(f"{forms.name}: at most {most:,} words can have their violations at once")


def _score(
    model: Model, forms: Forms, explain: bool, control: Control | None
) -> ScorePhonotacticsResult:
    if explain:
        check_cells(model, forms)
    found = _marked(model, forms, explain, control)
    scores: list[dict[str, object]] = [
        {"form": form, "penalty": penalty, "label": label or None}
        for form, penalty, label in zip(forms.forms, found["penalties"], forms.labels, strict=True)
    ]
    if not explain:
        return ScorePhonotacticsResult.checked({"scores": scores})

    names = model.grammar.constraints
    column = {name: n for n, name in enumerate(name for name in names if not is_length(name))}
    spaced = segmented(model.grammar, forms, control)
    for word, segments, placed in zip(scores, spaced, found["marks"], strict=True):
        violations, marks = [0.0] * len(column), []
        for segment, (k, count) in placed:
            if (name := names[k]) in column:
                violations[column[name]] += count
                penalty = count * model.weights[name]
                marks.append({"constraint": name, "segment": segment, "penalty": penalty})
        word |= {"segments": segments.split(), "violations": violations, "marks": marks}
    return ScorePhonotacticsResult.checked({"scores": scores, "constraints": list(column)})
