"""Exporting responses, reading other programs', and fitting a grammar to either."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import Field

from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.experiments import choices, export
from wugd.experiments.experiment import load
from wugd.experiments.file import Name, Options
from wugd.formats import Responses
from wugd.formats.further_columns import Column
from wugd.formats.headings import fold
from wugd.formats.trials import Records, Trial
from wugd.formats.where import is_alike
from wugd.grammar import Grammar
from wugd.messages import (
    ColumnUse,
    Message,
    Option,
    Tableau,
    building_many,
    decoded,
    listing,
)
from wugd.models import Model
from wugd.operations.base import Context, operation
from wugd.operations.experiments.experiments import Files
from wugd.operations.experiments.participants import ExperimentRequest
from wugd.operations.grammars.models import Saving
from wugd.operations.inputs.data import WithGrammar, WithPrior, source_of
from wugd.operations.learning.fit import FitRequest, FitResult, fitted
from wugd.operations.learning.hierarchical.options import Sampling, Structure
from wugd.operations.learning.settings import FitSettings, PerInput
from wugd.presentation import FileResult, cells

if TYPE_CHECKING:
    from wugd.operations.learning.hierarchical.trials import Trials

# Measured for an export, with its reply.
_BYTES_PER_RESPONSE = 1700


class ExportExperimentRequest(ExperimentRequest):
    table: Literal["responses", "ratings", "participants"] = "responses"
    """What each row is. Those who were screened out are only among the participants."""


class ExportExperimentResult(FileResult):
    text: str
    """CSV. It has participants' ids, and never their tokens."""

    def to_bytes(self) -> bytes:
        return self.text.encode()


@operation(
    ExportExperimentRequest,
    ExportExperimentResult,
    rpc="ExperimentService/ExportExperiment",
    route="GET /v1/experiments/{name}/export",
    command="experiment export EXPERIMENT",
    returns="text",
)
def export_experiment(request: ExportExperimentRequest, context: Context) -> ExportExperimentResult:
    """Give an experiment's responses as tidy CSV."""
    store = context.store
    saved = store.experiments.get(request.experiment)
    experiment = load(store.experiments, saved.experiment)
    if request.table == "participants":
        text = export.participants_csv(store.participants.of(saved.experiment), experiment.file)
        return ExportExperimentResult(text=text)
    responses = _responses(saved.experiment, context)
    rows = export.predicted(export.answered(context.each("writing", responses)), experiment.model)
    if request.table == "ratings":
        text = export.ratings_csv(rows, experiment.file)
    else:
        width = export.most_options(context.each("reading", responses))
        text = export.responses_csv(rows, width, experiment.file, saved.model)
    return ExportExperimentResult(text=text)


def _responses(experiment: str, context: Context) -> list[export.Stored]:
    store = context.store.participants
    count = sum(who.answered for who in store.of(experiment))
    context.check_memory(f"{count:,} responses", count * _BYTES_PER_RESPONSE)
    responses = list(context.each("reading", store.responses(experiment)))
    # Read again, so that they are never behind the responses. One may have been deleted between.
    everyone = {who.participant: who for who in store.of(experiment)}
    return [(everyone[who], stored) for who, stored in responses if who in everyone]


class _Read(NamedTuple):
    name: str
    records: Records
    trials: list[Trial]
    ratings: list[tuple[str, float | None]]
    """Words with their ratings, from a file that has no choices."""
    skipped: int

    def participants(self) -> list[str]:
        return [who or self.name for who in self.records.first("participant")]


class ImportResponsesRequest(Message):
    files: Files = Field([], max_length=10_000)
    """Results from jsPsych, PsychoPy, PCIbex, Gorilla or Qualtrics, or other tables of trials."""
    options: Annotated[Options, Option(value="A,B")] = []
    """The order shown, if it never changed and the files do not have it."""
    keys: Annotated[Options, Option(value="F,J")] = []
    """For answers by keyboard, the key that chose each position, such as f and j."""
    where: Annotated[dict[str, str], Option(value="HEADING=CELL")] = {}
    """Read only the rows that have these cells, by heading."""
    question: str | None = None
    """The name of the question to read, where one response of jsPsych's answers several."""

    def read(self, further: Sequence[str] = ()) -> Iterable[_Read]:
        """With the columns that have these `further` headings."""
        if not self.files:
            raise InvalidInput("files: give at least one")
        for source in map(source_of, self.files):
            whole = Records.read(source, [*self.where, *further, "kind", "passed_checks", "state"])
            with at(source.name):
                kinds = (kind.casefold() for kind in whole.first("kind"))
                records = whole.keeping([kind not in ("filler", "check") for kind in kinds])
                for heading, cell in self.where.items():
                    records = records.where(heading, cell)
                kept, trials = records.trials(self.options, self.keys, self.question)
                kept, ratings = (kept, []) if trials else records.ratings(self.question)
            yield _Read(PurePath(source.name).stem, kept, trials, ratings, len(whole) - len(kept))


class ImportResponsesResult(FileResult):
    answered: int
    unanswered: int
    """Trials that were missed. They count for no option."""
    skipped: int
    """Rows that are no test trials."""
    tableaux: list[Tableau]
    """How often each option was chosen."""
    text: str
    """Tidy CSV, in which a missed trial has no choice or rating."""
    columns: list[ColumnUse] = []

    def to_bytes(self) -> bytes:
        return self.text.encode()

    def summary(self) -> str:
        answered = f"{cells.plural(self.answered, 'trial')} answered"
        return f"{answered} and {self.unanswered:,} unanswered; {self.skipped:,} other rows."


@operation(
    ImportResponsesRequest,
    ImportResponsesResult,
    rpc="ExperimentService/ImportResponses",
    route="POST /v1/responses/import",
    command="experiment import FILES",
)
def import_responses(request: ImportResponsesRequest, context: Context) -> ImportResponsesResult:
    """Turn other programs' results into tidy CSV and counts. Nothing is stored."""
    rows, rated, skipped = list[export.Imported](), list[export.Rated](), 0
    with building_many():
        for file in request.read():
            given = enumerate(file.records.first("trial"), 1)
            numbers = [number or str(place) for place, number in given]
            who, rts = file.participants(), file.records.milliseconds()
            rows += map(export.Imported, who, numbers, file.trials, rts)
            rated += map(export.Rated, who, numbers, file.ratings, rts)
            skipped += file.skipped
        if rows and rated:
            raise InvalidInput("some files have choices and others ratings; import them apart")
        tableaux = [
            {"input": word, "candidates": list(map(_counted, own, own.values()))}
            for (word, _), own in choices.count(row.trial for row in rows).items()
        ]
        answers = [*(row.trial.choice for row in rows), *(row.rating[1] for row in rated)]
        missed = answers.count(None)
        totals = {"answered": len(answers) - missed, "unanswered": missed, "skipped": skipped}
        text = export.rated_csv(rated) if rated else export.imported_csv(rows)
        return ImportResponsesResult.checked(totals | {"tableaux": tableaux, "text": text})


def _counted(output: str, times: int) -> dict[str, object]:
    # Copying a default list would take pydantic longer than all the rest.
    return {"output": output, "frequency": times, "violations": []}


class FitResponsesRequest(
    Sampling,
    Structure,
    FitSettings,
    PerInput,
    Saving,
    WithPrior,
    WithGrammar,
    ImportResponsesRequest,
):
    experiment: Name | None = None
    """A saved experiment, in place of `files`. It needs no grammar."""
    finished_only: bool = False
    """Leave out participants who have not finished."""
    keep_failed: bool = False
    """Keep those who failed the attention checks."""
    predictions: bool = False
    """Also give the fitted probabilities, beside the counts."""

    def for_pictures(self) -> dict[str, bool]:
        return {"keep": True} if self.bayes and not self.keep else {}


@operation(
    FitResponsesRequest,
    FitResult,
    rpc="ExperimentService/FitResponses",
    route="POST /v1/responses/fit",
    command="experiment fit",
    positional="experiment",
    long=True,
)
def fit_responses(request: FitResponsesRequest, context: Context) -> FitResult:
    """Fit MaxEnt weights to an experiment's responses, or to other programs' results."""
    if (request.experiment is None) != bool(request.files):
        raise InvalidInput("give one of experiment and files")
    request.check()
    trials, notes = _observed(request, context)
    settings = {name: value for name, value in request if name in FitRequest.model_fields}
    data = {"data": trials.tableaux, "grammar": trials.grammar, "grammar_text": None}
    result = decoded(fitted(FitRequest.checked(settings | data), context, trials=trials))
    result.notes[:0] = [f"Responses fitted: {trials.counts.sum():,.0f}.", *notes]
    return result


class _Answer(NamedTuple):
    participant: str
    trial: Trial
    """For a rating, its choice is the form that was rated."""
    rating: float | None
    cells: tuple[str, ...]
    """In the further columns that the model names."""


class _Answers(NamedTuple):
    rows: list[_Answer]
    failed: set[str]
    running: set[str]


@building_many()
def _observed(request: FitResponsesRequest, context: Context) -> tuple["Trials", list[str]]:
    from wugd.operations.learning.hierarchical.trials import IMPLICIT, of_responses

    source: Grammar | Tableaux | None = request.load_grammar(context)
    further = [it for it in request.named_columns if fold(it) not in ("participant", *IMPLICIT)]
    if request.experiment:
        if request.options or request.keys or request.where or request.question:
            raise InvalidInput("options, keys and where are for files; export the experiment")
        answers, model = _stored(request.experiment, further, bool(request.rating), context)
        source = source or model.source
    elif source is None:
        raise InvalidInput("grammar: files need one, for its constraints")
    else:
        answers = _in_files(request.read(further), further, bool(request.rating))
    rows, notes = _wanted(answers, request)
    if not rows:
        kind = "ratings" if request.rating else "choices or typed answers"
        raise InvalidInput(" ".join([f"there are no {kind} to fit.", *notes]))
    people, trials, ratings, cells = zip(*rows, strict=True)
    words, options, forms = map(list, zip(*trials, strict=True))
    responses = Responses("responses", [], words, forms, None, None, None, "choice")
    responses.lines = list(range(1, len(rows) + 1))
    responses.ratings, responses.options = (
        (list(ratings), None) if request.rating else (None, options)
    )
    columns = zip(["participant", *further], [people, *zip(*cells, strict=True)], strict=True)
    named = {name: Column(name, list(own)) for name, own in columns}
    return of_responses(responses, named, source, context.control, has_lines=False), notes


def _stored(
    name: str, further: list[str], are_rated: bool, context: Context
) -> tuple[_Answers, Model]:
    key = context.store.experiments.get(name).experiment
    experiment = load(context.store.experiments, key)
    asked = {f"screening_{it.name}": it.name for it in experiment.file.screening}
    known = {fold(it): it for it in ("condition", "task", "frame", "trial", *asked)}
    known = {fold(name): it for it, name in asked.items()} | known
    if strays := [it for it in further if fold(it) not in known]:
        columns = listing(["participant", "item", *dict.fromkeys(known.values())])
        raise InvalidInput(f"the experiment has no column '{strays[0]:.60}'; it has {columns}")
    answers, headings = _Answers([], set(), set()), [known[fold(it)] for it in further]
    stored = export.answered(context.each("reading", _responses(key, context)))
    for who, response, plan, choice, ratings, _ in stored:
        if plan.kind != "item" or not (ratings if are_rated else choice):
            continue
        values = (
            who.screening[asked[it]]
            if it in asked
            else getattr(response if it == "trial" else plan, it)
            for it in headings
        )
        cells = tuple("" if value is None else str(value) for value in values)
        for form, rating in ratings.items() if are_rated else [(choice, None)]:
            trial = Trial(plan.input, tuple(plan.options), form)
            answers.rows.append(_Answer(who.participant, trial, rating, cells))
        if who.misses > experiment.file.allowed_misses:
            answers.failed.add(who.participant)
        if who.state == "running":
            answers.running.add(who.participant)
    return answers, experiment.model


def _in_files(files: Iterable[_Read], further: list[str], are_rated: bool) -> _Answers:
    """Only wugd's own export says who failed the checks, or has not finished."""
    answers = _Answers([], set(), set())
    for file in files:
        if file.ratings and not are_rated:
            raise InvalidInput(f"{file.name}: it has ratings; add --rating rating to fit them")
        if are_rated and not file.ratings:
            raise InvalidInput(f"{file.name}: it has choices; give ratings of its options to `fit`")
        who, passed = file.participants(), file.records.first("passedchecks")
        states = file.records.first("state")
        failing = {cell for cell in set(passed) if cell and not is_alike(cell, "TRUE")}
        if odd := [cell for cell in failing if not is_alike(cell, "FALSE")]:
            raise InvalidInput(f"{file.name}: passed_checks is TRUE or FALSE, not '{odd[0]:.60}'")
        with at(file.name):
            columns = [file.records.headed(heading) for heading in further]
        cells = zip(*columns, strict=True) if columns else repeat(())
        rated = [Trial(word, (), None if it is None else word) for word, it in file.ratings]
        ratings = [rating for _, rating in file.ratings] or repeat(None)
        answers.rows.extend(map(_Answer, who, rated or file.trials, ratings, cells))
        answers.failed.update(compress(who, map(failing.__contains__, passed)))
        answers.running.update(compress(who, (it.lower() == "running" for it in states)))
    return answers


def _wanted(answers: _Answers, request: FitResponsesRequest) -> tuple[list[_Answer], list[str]]:
    """Those that count, and a note on each kind that does not."""
    failed = set() if request.keep_failed else answers.failed
    running = answers.running if request.finished_only else set()
    unwanted = failed | running
    kept = [row for row in answers.rows if row.participant not in unwanted]
    answered = [row for row in kept if row.trial.choice is not None]
    left_out = {
        "Participants who failed the attention checks": len(failed),
        "Participants who have not finished": len(running),
        "Unanswered trials": len(kept) - len(answered),
    }
    return answered, [f"{what}, left out: {count:,}." for what, count in left_out.items() if count]
