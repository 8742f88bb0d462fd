"""Responses as tidy CSV: one row for each, with all that is known about it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from pydantic_core import from_json

from wugd import _core
from wugd.experiments.choices import matcher_for
from wugd.experiments.file import ExperimentFile
from wugd.experiments.trials import Planned
from wugd.formats.trials import Trial
from wugd.messages import iso_8601
from wugd.models import Model

if TYPE_CHECKING:
    from wugd.store.participants import Participant, StoredTrial

T = TypeVar("T")

# A parsed response takes several kilobytes, so only this many are held.
_ROWS_AT_ONCE = 1000
_ANSWER = ["input", "choice", "position", "rt"]
_ITEM = ["kind", "task", "condition"]


class Answered(NamedTuple):
    who: "Participant"
    stored: "StoredTrial"
    plan: Planned
    choice: str | None
    ratings: dict[str, int]
    rt: float | None


class Imported(NamedTuple):
    participant: str
    number: str
    trial: Trial
    rt: float | None


class Rated(NamedTuple):
    participant: str
    number: str
    rating: tuple[str, float | None]
    """After its word."""
    rt: float | None


Stored = tuple["Participant", "StoredTrial"]


def answered(responses: Iterable[Stored]) -> Iterator[Answered]:
    for who, stored in responses:
        plan, given = Planned.model_validate_json(stored.plan), from_json(stored.response or "")
        yield Answered(who, stored, plan, given.get("choice"), given["ratings"], given.get("rt"))


def most_options(responses: Iterable[Stored]) -> int:
    return max((len(from_json(stored.plan)["options"]) for _, stored in responses), default=0)


def predicted(rows: Iterable[Answered], model: Model) -> Iterator[Answered]:
    """With a prediction for each typed or rated form, under the spelling that it was given in."""
    for batch in _batches(rows):
        free = [row for row in batch if row.plan.predictions and row.plan.task != "choice"]
        if free and (matcher := matcher_for(model.source, (row.plan.input for row in free))):
            meant = cache(matcher.form)
            for _, _, plan, choice, _, _ in free:
                for form in plan.options or [choice or ""]:
                    if (output := meant(plan.input, form, not plan.options)) in plan.predictions:
                        plan.predictions[form] = plan.predictions[output]
        yield from batch


def responses_csv(rows: Iterable[Answered], width: int, file: ExperimentFile, model: str) -> str:
    """With columns for `width` options."""
    by_option = ["option", "probability", *["rating"] * bool(file.ratings)]
    headings = ["participant", "trial", *_ANSWER, "probability", *_ITEM, "correct"]
    headings += [*_numbered(by_option, width), "frame", "received", "model"]

    def cells(row: Answered) -> list[object]:
        who, stored, plan, choice, ratings, rt = row
        options, gap = plan.options, [None] * (width - len(plan.options))
        return [
            *(who.participant, stored.trial, plan.input, choice, _position(options, choice), rt),
            choice and plan.predictions.get(choice),
            *(plan.kind, plan.task, plan.condition),
            _flag(not plan.is_missed_by(choice)) if plan.kind == "check" else None,
            *options,
            *gap,
            *map(plan.predictions.get, options),
            *gap,
            *([*map(ratings.get, options), *gap] if file.ratings else ()),
            *(plan.frame, stored.received and iso_8601(stored.received), model),
            *_about(who, file),
        ]

    return _csv(headings + _about_participants(file), map(cells, rows))


def ratings_csv(rows: Iterable[Answered], file: ExperimentFile) -> str:
    """A row for each option that was rated, which is what `score` reads."""
    headings = ["participant", "trial", "input", "output", "rating", "position", "is_choice"]
    cells = (
        [
            *(who.participant, stored.trial, plan.input, option, ratings[option], position),
            choice and _flag(choice == option),
            *(plan.predictions.get(option), plan.kind, plan.task, plan.condition),
            *_about(who, file),
        ]
        for who, stored, plan, choice, ratings, _ in rows
        for position, option in enumerate(plan.options, 1)
        if option in ratings
    )
    return _csv([*headings, "probability", *_ITEM, *_about_participants(file)], cells)


def participants_csv(everyone: Iterable["Participant"], file: ExperimentFile) -> str:
    headings = ["participant", "joined", "active", "answered", "total", *_about_participants(file)]
    rows = (
        [
            *(who.participant, iso_8601(who.joined), iso_8601(who.active), who.answered, who.total),
            *_about(who, file),
        ]
        for who in everyone
    )
    return _csv(headings, rows)


def imported_csv(rows: Sequence[Imported]) -> str:
    width = max((len(row.trial.options) for row in rows), default=0)
    gaps = [(None,) * (width - size) for size in range(width + 1)]
    cells = (
        (who, number, word, choice, _position(options, choice), rt, *options, *gaps[len(options)])
        for who, number, (word, options, choice), rt in rows
    )
    return _csv(["participant", "trial", *_ANSWER, *_numbered(["option"], width)], cells)


def rated_csv(rows: Sequence[Rated]) -> str:
    cells = ((who, number, *rating, rt) for who, number, rating, rt in rows)
    return _csv(["participant", "trial", "input", "rating", "rt"], cells)


def _about_participants(file: ExperimentFile) -> list[str]:
    screening = (f"screening_{question.name}" for question in file.screening)
    recruiter = ["recruiter_id"] * bool(file.recruiter_id)
    return ["state", "passed_checks", "share", *recruiter, *screening]


def _about(who: "Participant", file: ExperimentFile) -> list[object]:
    screening = [who.screening[question.name] for question in file.screening]
    recruiter = [who.recruiter_id] * bool(file.recruiter_id)
    passed = _flag(who.misses <= file.allowed_misses) if who.checks else None
    return [who.state, passed, who.share, *recruiter, *screening]


def _numbered(names: list[str], width: int) -> list[str]:
    return [f"{name}_{k}" for name in names for k in range(1, width + 1)]


def _position(options: Sequence[str], choice: str | None) -> int | None:
    return options.index(choice) + 1 if choice in options else None


def _flag(value: bool) -> str:
    return "TRUE" if value else "FALSE"


def _csv(headings: list[str], rows: Iterable[Sequence[object]]) -> str:
    """The core's writer keeps a cell from being taken for a formula."""

    def lines(batch: list[Sequence[object]]) -> bytes:
        columns = zip(*batch, strict=True)
        texts = [["" if cell is None else str(cell) for cell in column] for column in columns]
        return _core.join_columns(texts, ",", True)

    return b"".join(map(lines, _batches(chain([headings], rows)))).decode()


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, _ROWS_AT_ONCE)):
        yield batch
