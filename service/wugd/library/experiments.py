"""Wug experiments: creating and following them, taking part, and what comes of them."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from wugd.errors import at
from wugd.experiments.file import ExperimentFile
from wugd.experiments.items import read_items
from wugd.formats import Source
from wugd.library.calls import (
    DataLike,
    GrammarLike,
    ModelLike,
    PathOrName,
    call,
    is_file,
    is_path,
    open_data,
)
from wugd.operations.experiments import experiments as _experiments
from wugd.operations.experiments import participants as _participants
from wugd.operations.experiments import responses as _responses
from wugd.operations.learning.fit import FitResult


def create_experiment(
    experiment: PathOrName,
    *,
    name: str | None = None,
    model: ModelLike | None = None,
    lexicon: DataLike | None = None,
    origins: Iterable[str] = (),
) -> _experiments.ExperimentSummary:
    """Save and open an experiment: a file, a bundled name, or a saved name to copy."""
    fields = creation_fields(experiment, name, model, lexicon)
    return call(_experiments.create_experiment, **fields, origins=list(origins))


def creation_fields(
    experiment: PathOrName, name: str | None, model: ModelLike | None, lexicon: DataLike | None
) -> dict[str, Any]:
    """The files that an experiment file names are read from its folder."""
    fields = {"name": name, "model": model, "lexicon": lexicon}
    if not is_path(experiment) and not fspath(experiment).endswith(".toml"):
        return fields | {"experiment": experiment}
    source, folder = Source.open(experiment), Path(experiment).parent
    text, files = source.text(), dict[str, Source]()

    def attached(own: str) -> Source:
        return files.setdefault(own, replace(Source.open(folder / own), name=own))

    with at(source.name):
        file = ExperimentFile.parse(text, lambda own: read_items(attached(own)))
        for own in [*file.attachments, *(it for it in file.models if is_file(folder / it))]:
            attached(own)
    return fields | {"text": source, "files": list(files.values())}


def list_experiments() -> list[_experiments.ExperimentSummary]:
    """The saved experiments."""
    return call(_experiments.list_experiments).experiments


def show_experiment(experiment: str, *, limit: int | None = None) -> _experiments.Progress:
    """How far an experiment has come, with its newest participants."""
    return call(_experiments.show_experiment, experiment=experiment, limit=limit)


def update_experiment(experiment: str, **changes: Any) -> _experiments.ExperimentSummary:
    """Set `open`, or `allow` and `disallow` origins."""
    return call(_experiments.update_experiment, experiment=experiment, **changes)


def delete_experiment(
    experiment: str, *, with_participants: bool = False
) -> _experiments.DeleteExperimentResult:
    """Delete an experiment. One that has participants goes only `with_participants`."""
    return call(
        _experiments.delete_experiment, experiment=experiment, with_participants=with_participants
    )


def delete_participant(participant: str) -> _experiments.DeleteParticipantResult:
    """Delete a participant, by id or token, with all their answers."""
    return call(_experiments.delete_participant, participant=participant)


def show_welcome(experiment: str) -> _participants.Welcome:
    """An open experiment's consent form, screening questions and instructions."""
    return call(_participants.show_welcome, experiment=experiment)


def join_experiment(experiment: str, **fields: Any) -> _participants.Participation:
    """Take part, with `consent=True` and perhaps `screening`, `recruiter_id`, `idempotency_key`."""
    return call(_participants.join_experiment, experiment=experiment, **fields)


def show_participant(participant: str) -> _participants.Participation:
    """The trials that a token opens."""
    return call(_participants.show_participant, participant=participant)


def respond(
    participant: str, trial: int, choice: str | None = None, **fields: Any
) -> _participants.Receipt:
    """Answer a trial, perhaps with `ratings` by option and `rt` in milliseconds."""
    return call(
        _participants.respond, participant=participant, trial=trial, choice=choice, **fields
    )


def get_recording(experiment: str, audio: str) -> _participants.Recording:
    """A recording, by the id that a trial gives."""
    return call(_participants.get_recording, experiment=experiment, audio=audio)


def export_experiment(experiment: str, *, table: str | None = None) -> str:
    """Tidy CSV of the responses, or of the `table` "ratings" or "participants"."""
    return call(_responses.export_experiment, experiment=experiment, table=table).text


def import_responses(
    files: DataLike | Iterable[DataLike], **settings: Any
) -> _responses.ImportResponsesResult:
    """Read jsPsych exports. The settings are `options`, `keys` and `where`."""
    return call(_responses.import_responses, files=open_files(files), **settings)


def fit_responses(
    experiment: str | None = None,
    *,
    files: DataLike | Iterable[DataLike] = (),
    grammar: GrammarLike | None = None,
    **settings: Any,
) -> FitResult:
    """Fit MaxEnt weights to an experiment's responses, or to `files` with a `grammar`.

    The settings are `sigma`, `mu`, `fixed`, `allow_negative`, `finished_only`, `keep_failed`,
    `options`, `keys`, `where`, `predictions`, `save`, `public` and `control`.
    """
    return call(
        _responses.fit_responses,
        experiment=experiment,
        files=open_files(files),
        grammar=grammar,
        **settings,
    )


def open_files(files: Any) -> list[object]:
    is_one = isinstance(files, str | PathLike | Source | dict) or hasattr(files, "shape")
    return [open_data(file) for file in ([files] if is_one else files)]
