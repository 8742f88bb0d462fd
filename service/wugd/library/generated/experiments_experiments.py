# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, ModelLike, SeveralData, Texts
from wugd.operations.experiments import experiments as _operations
from wugd.operations.experiments.experiments import (
    DeleteExperimentResult,
    DeleteParticipantResult,
    ExperimentSummary,
    Progress,
)


def create_experiment(
    experiment: str | None = None,
    *,
    text: DataLike | None = None,
    name: str | None = None,
    files: SeveralData | None = None,
    model: ModelLike | None = None,
    lexicon: DataLike | None = None,
    origins: Texts | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> ExperimentSummary:
    """Save an experiment with a copy of its model, and open it. Doing so twice saves it once.

    Args:
        experiment: A bundled experiment, such as `hungarian`, or a saved one to copy without
            its responses.
        text: An experiment file, in place of `experiment`.
        name: By default, the one in the file.
        files: The recordings, tables, word lists and model files that it names, under those
            names.
        model: In place of the file's.
        lexicon: Real words, which are never generated. In place of the file's.
        origins: Beside the file's.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.create_experiment, **locals())


def list_experiments() -> list[ExperimentSummary]:
    """List the saved experiments."""
    return call(_operations.list_experiments, **locals()).experiments


def show_experiment(
    experiment: str,
    *,
    limit: int | None = None,
) -> Progress:
    """Say how far an experiment and its participants have come.

    Args:
        experiment: An experiment's name.
        limit: How many participants to list. By default 20.
    """
    return call(_operations.show_experiment, **locals())


def update_experiment(
    experiment: str,
    *,
    open: bool | None = None,
    allow: Texts | None = None,
    disallow: Texts | None = None,
) -> ExperimentSummary:
    """Close or open an experiment, or change its origins. Nothing else about it can change.

    Args:
        experiment: An experiment's name.
        open: Whether anyone may join. Those who have begun can always finish.
        allow: Origins to add.
        disallow: Origins to remove.
    """
    return call(_operations.update_experiment, **locals())


def delete_experiment(
    experiment: str,
    *,
    with_participants: bool = False,
    control: Control | None = None,
) -> DeleteExperimentResult:
    """Delete an experiment.

    Args:
        experiment: An experiment's name.
        with_participants: Needed if it has any, since their responses go too.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.delete_experiment, **locals())


def delete_participant(
    participant: str,
) -> DeleteParticipantResult:
    """Delete a participant, with all their answers.

    Args:
        participant: A participant's id, as in the export, or their token.
    """
    return call(_operations.delete_participant, **locals())
