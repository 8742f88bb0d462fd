# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Iterable, Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import (
    DataLike,
    FileLike,
    ModelLike,
)
from wugd.operations.experiments import score as _operations
from wugd.operations.experiments.score import ScoreResult


def score(
    model: ModelLike,
    data: DataLike,
    *,
    item: str | None = None,
    choice: str | None = None,
    rating: str | None = None,
    versus: str | None = None,
    rated: str | None = None,
    where: Mapping[str, str] | None = None,
    target: str | None = None,
    per_input: bool = False,
    group: str | None = None,
    rating_scale: Iterable[float] | None = None,
    temperature: float | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> ScoreResult:
    """Correlate a model's probabilities with wug choices or ratings, by item and by group.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        data: A table of choices or ratings, or what `fit` takes: tableaux or a word list with
            counts.
        item: The heading of the column of inputs. This and the next five are for a table of
            responses.
        choice: That of the choices: whole outputs, or allomorphs.
        rating: That of the ratings.
        versus: That of a rival's ratings, which are subtracted to give a preference.
        rated: That of the outputs that were rated.
        where: Read only the rows that have these cells, by heading.
        target: The allomorph or output to score, for every input. By default the first of two,
            or all.
        per_input: In the likelihood, scale each input's choices to sum to 1.
        group: The heading of a column that puts responses in groups, such as conditions or
            participants.
        rating_scale: The lowest and highest rating. Ratings then run from 0 to 1, like
            probabilities.
        temperature: In place of the model's.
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
    return call(_operations.score, **locals())
