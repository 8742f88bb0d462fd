"""Exporting responses, reading other programs', and fitting a grammar to either."""

from pathlib import PurePath
from typing import Literal

from pydantic import Field

from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.experiments import choices, export
from wugd.experiments.experiment import load
from wugd.experiments.file import Name, Options
from wugd.formats.jspsych import Answer, Answers, read_responses
from wugd.grammar import Grammar
from wugd.messages import Candidate, Message, PerConstraint, Tableau, decoded, listing
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.data import WithGrammar, source_of
from wugd.operations.experiments import Files
from wugd.operations.fit import FitRequest, FitResult, fit
from wugd.operations.models import Saving
from wugd.operations.participants import ExperimentRequest


class ExportExperimentRequest(ExperimentRequest):
    table: Literal["responses", "participants"] = "responses"
    """What each row is. Those who were screened out are only among the participants."""


class ExportExperimentResult(Message):
    text: str
    """CSV. It has participants' ids, and never their tokens."""


@operation(
    ExportExperimentRequest,
    ExportExperimentResult,
    rpc="ExperimentService/ExportExperiment",
    route="GET /v1/experiments/{name}/export",
)
def export_experiment(request: ExportExperimentRequest, context: Context) -> ExportExperimentResult:
    """Give an experiment's responses as tidy CSV."""
    store = context.store
    saved = store.experiments.get(request.experiment)
    file = load(store.experiments, saved.experiment).file
    if request.table == "participants":
        text = export.participants_csv(store.participants.of(saved.experiment), file)
    else:
        rows = export.answered(store.participants, saved.experiment)
        text = export.responses_csv(rows, file, saved.model)
    return ExportExperimentResult(text=text)


class ImportResponsesRequest(Message):
    files: Files = Field([], max_length=10_000)
    """jsPsych exports in CSV or JSON, or other tables with a row for each trial."""
    options: Options = []
    """The order shown, if it never changed and the files do not have it."""
    keys: Options = []
    """For answers by keyboard, the key that chose each position, such as f and j."""

    def read(self) -> Answers:
        if not self.files:
            raise InvalidInput("files: give at least one")
        found = Answers()
        for source in map(source_of, self.files):
            own, name = read_responses(source, self.options, self.keys), PurePath(source.name).stem
            found.answers += (a._replace(participant=a.participant or name) for a in own.answers)
            found.skipped += own.skipped
        return found


class ImportResponsesResult(Message):
    answered: int
    unanswered: int
    """Trials that were missed. They count for no option."""
    skipped: int
    """Rows that are no test trials."""
    tableaux: list[Tableau]
    """How often each option was chosen."""
    text: str
    """Tidy CSV, in which a missed trial has no choice."""


@operation(
    ImportResponsesRequest,
    ImportResponsesResult,
    rpc="ExperimentService/ImportResponses",
    route="POST /v1/responses/import",
)
def import_responses(request: ImportResponsesRequest, context: Context) -> ImportResponsesResult:
    """Turn jsPsych exports into tidy CSV and counts. Nothing is stored."""
    found = request.read()
    counts = _counts(found.answers)
    answered = sum(answers.total() for answers in counts.values())
    tableaux = [
        Tableau(
            input=word,
            candidates=[
                Candidate(output=form, frequency=answers[form]) for form in options or answers
            ],
        )
        for (word, options), answers in counts.items()
    ]
    return ImportResponsesResult(
        answered=answered,
        unanswered=len(found.answers) - answered,
        skipped=found.skipped,
        tableaux=tableaux,
        text=export.imported_csv(found.answers),
    )


def _counts(answers: list[Answer]) -> choices.Counts:
    return choices.count((a.input, a.options, a.choice) for a in answers if a.choice)


class FitResponsesRequest(Saving, WithGrammar, ImportResponsesRequest):
    experiment: Name | None = None
    """A saved experiment, in place of `files`. It needs no grammar."""
    finished_only: bool = False
    """Leave out participants who have not finished."""
    keep_failed: bool = False
    """Keep those who failed the attention checks."""
    sigma: PerConstraint | None = None
    """The Gaussian prior's standard deviation. By default there is no prior."""
    mu: PerConstraint | None = None
    fixed: PerConstraint | None = None
    allow_negative: bool = False
    predictions: bool = False
    """Also give the fitted probabilities, beside the counts."""


@operation(
    FitResponsesRequest,
    FitResult,
    rpc="ExperimentService/FitResponses",
    route="POST /v1/responses/fit",
)
def fit_responses(request: FitResponsesRequest, context: Context) -> FitResult:
    """Fit MaxEnt weights to an experiment's responses, or to jsPsych exports."""
    if (request.experiment is None) != bool(request.files):
        raise InvalidInput("give one of experiment and files")
    source: Grammar | Tableaux | None = request.load_grammar(context)
    if request.experiment:
        answers, model = _stored(request.experiment, context)
        source = source or model.source
    elif source is None:
        raise InvalidInput("grammar: files need one, for its constraints")
    else:
        answers = request.read().answers
    answers, notes = _wanted(answers, request)
    if not (counts := _counts(answers)):
        raise InvalidInput(" ".join(["there are no choices or typed answers to fit.", *notes]))
    tableaux, strays = choices.observed(source, counts, context.control)
    if strays:
        commonest = listing([f"{answer!r:.40}" for answer, _ in strays.most_common()], most=10)
        notes.append(f"Answers that are no candidate, left out: {strays.total():,} ({commonest}).")
    if not tableaux.total_frequency:
        raise InvalidInput(" ".join(["there is nothing to fit.", *notes]))
    settings = {name: value for name, value in request if name in FitRequest.model_fields}
    grammar = source if isinstance(source, Grammar) else None
    data = {"data": tableaux, "grammar": grammar, "grammar_text": None}
    asked = FitRequest.checked(settings | data)
    result = decoded(fit.run(asked, context))
    result.notes += [f"Responses fitted: {tableaux.total_frequency:,.0f}.", *notes]
    return result


def _stored(name: str, context: Context) -> tuple[list[Answer], Model]:
    key = context.store.experiments.get(name).experiment
    experiment = load(context.store.experiments, key)
    answers = [
        Answer(
            who.participant,
            str(stored.trial),
            plan.input,
            plan.options,
            choice,
            rt,
            has_failed=who.misses > experiment.file.allowed_misses,
            is_running=who.state == "running",
        )
        for who, stored, plan, choice, _, rt in export.answered(context.store.participants, key)
        if plan.kind == "item" and choice
    ]
    return answers, experiment.model


def _wanted(answers: list[Answer], request: FitResponsesRequest) -> tuple[list[Answer], list[str]]:
    """Those that count, and a note on each kind that does not."""
    failed = {it.participant for it in answers if it.has_failed and not request.keep_failed}
    running = {it.participant for it in answers if it.is_running and request.finished_only}
    unwanted = failed | running
    kept = [it for it in answers if it.participant not in unwanted]
    left_out = {
        "Participants who failed the attention checks": len(failed),
        "Participants who have not finished": len(running),
        "Unanswered trials": sum(not it.choice for it in kept),
    }
    return kept, [f"{what}, left out: {count:,}." for what, count in left_out.items() if count]
