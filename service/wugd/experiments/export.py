"""Responses as tidy CSV: one row for each, with all that is known about it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pydantic_core import from_json

from wugd import _core
from wugd.experiments.file import ExperimentFile
from wugd.experiments.trials import Planned
from wugd.formats.jspsych import Answer
from wugd.messages import building_many, iso_8601

if TYPE_CHECKING:
    from wugd.store.participants import Participant, Participants, StoredTrial

_FIRST = ["participant", "trial", "input", "choice"]


class Answered(NamedTuple):
    who: "Participant"
    stored: "StoredTrial"
    plan: Planned
    choice: str | None
    ratings: dict[str, int]
    rt: float | None = None


@building_many()
def answered(store: "Participants", experiment: str) -> list[Answered]:
    responses = store.responses(experiment)
    # Read second, so that they are never behind the responses. One may have been deleted between.
    everyone = {who.participant: who for who in store.of(experiment)}
    return [
        Answered(
            everyone[who],
            stored,
            Planned.model_validate_json(stored.plan),
            **{"choice": None} | from_json(stored.response or ""),
        )
        for who, stored in responses
        if who in everyone
    ]


def responses_csv(rows: Sequence[Answered], file: ExperimentFile, model: str) -> str:
    width = max((len(row.plan.options) for row in rows), default=0)
    by_option = ["option", "probability", *["rating"] * bool(file.ratings)]
    headings = [
        *_FIRST,
        *("position", "rt", "probability", "kind", "task", "condition", "correct"),
        *(f"{name}_{k}" for name in by_option for k in range(1, width + 1)),
        *("frame", "received", "model"),
        *_about_participants(file),
    ]
    return _csv(headings, (_row(row, file) | {"model": model} for row in rows))


def participants_csv(everyone: Iterable["Participant"], file: ExperimentFile) -> str:
    headings = ["participant", "joined", "active", "answered", "total", *_about_participants(file)]
    rows = (
        _about(who, file)
        | {"joined": iso_8601(who.joined), "active": iso_8601(who.active)}
        | {"answered": who.answered, "total": who.total}
        for who in everyone
    )
    return _csv(headings, rows)


def imported_csv(answers: Sequence[Answer]) -> str:
    width = max((len(answer.options) for answer in answers), default=0)
    headings = [*_FIRST, "position", "rt", *(f"option_{k}" for k in range(1, width + 1))]
    return _csv(headings, (a._asdict() | _order(a.options, a.choice) for a in answers))


def _about_participants(file: ExperimentFile) -> list[str]:
    screening = (f"screening_{question.name}" for question in file.screening)
    return [
        "state",
        "passed_checks",
        "share",
        *["recruiter_id"] * bool(file.recruiter_id),
        *screening,
    ]


def _about(who: "Participant", file: ExperimentFile) -> dict[str, object]:
    return {
        "participant": who.participant,
        "state": who.state,
        "passed_checks": who.misses <= file.allowed_misses,
        "share": who.share,
        "recruiter_id": who.recruiter_id,
    } | {f"screening_{name}": answer for name, answer in who.screening.items()}


def _order(options: list[str], choice: str | None) -> dict[str, object]:
    cells: dict[str, object] = {f"option_{k}": option for k, option in enumerate(options, 1)}
    return cells | {"position": options.index(choice) + 1 if choice in options else None}


def _row(row: Answered, file: ExperimentFile) -> dict[str, object]:
    who, stored, plan, choice, ratings, rt = row
    cells = _about(who, file) | _order(plan.options, choice)
    for k, option in enumerate(plan.options, 1):
        cells[f"probability_{k}"] = plan.probability(option)
        cells[f"rating_{k}"] = ratings.get(option)
    return cells | {
        "trial": stored.trial,
        "input": plan.input,
        "choice": choice,
        "rt": rt,
        "probability": choice and plan.probability(choice),
        "kind": plan.kind,
        "task": plan.task,
        "condition": plan.condition,
        "correct": not plan.is_missed_by(choice) if plan.kind == "check" else None,
        "frame": plan.frame,
        "received": stored.received and iso_8601(stored.received),
    }


@building_many()
def _csv(headings: list[str], rows: Iterable[Mapping[str, object]]) -> str:
    """The core's writer keeps a cell from being taken for a formula."""
    table = [headings, *(map(_text, map(row.get, headings)) for row in rows)]
    return _core.join_columns(list(zip(*table, strict=True)), ",", True).decode()


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return "" if cell is None else str(cell)
