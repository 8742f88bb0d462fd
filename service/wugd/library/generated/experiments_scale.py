# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import (
    DataLike,
    FileLike,
    ModelLike,
)
from wugd.operations.experiments import scale as _operations
from wugd.operations.experiments.scale import ScaleResult


def scale(
    model: ModelLike,
    data: DataLike,
    multipliers: Iterable[Any] | None = None,
    *,
    item: str | None = None,
    choice: str | None = None,
    rating: str | None = None,
    versus: str | None = None,
    rated: str | None = None,
    where: Mapping[str, str] | None = None,
    target: str | None = None,
    per_input: bool = False,
    save: str | None = None,
    public: bool | None = None,
    by: Literal["likelihood", "correlation"] | None = None,
    keep_temperature: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> ScaleResult:
    """Fit a temperature, and multipliers for groups of constraints, to choices or ratings.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        data: A table of choices or ratings, or what `fit` takes: tableaux or a word list with
            counts.
        multipliers: The groups of constraints to fit one for. In JSON it may be lists by name.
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
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        by: What to maximise. By default the likelihood of choices, or Pearson's r with ratings.
        keep_temperature: Fit only the multipliers.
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
    return call(_operations.scale, **locals())
