# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, Texts
from wugd.operations.induction import neighbours as _operations
from wugd.operations.induction.induced import InductionResult


def induce_from_neighbours(
    data: DataLike,
    features: DataLike,
    *,
    words: Texts | None = None,
    save: str | None = None,
    public: bool | None = None,
    trials: int | None = None,
    by_frequency: bool = False,
    closeness: float | None = None,
    memory: int | None = None,
    per_error: int | None = None,
    max_constraints: int | None = None,
    initial: float | None = None,
    rate: float | None = None,
    seed: int | None = None,
    ratings: DataLike | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> InductionResult:
    """Induce phonotactic constraints from errors, against unheard neighbours of heard words.

    Args:
        data: A word list, in place of `words`.
        features: The feature chart.
        words: With spaces between all their segments, or with none.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        trials: How many words the learner hears. By default 100,000.
        by_frequency: Hear words as often as their counts say, and not all equally often.
        closeness: A segment is replaced by another with odds of exp(−closeness × features that
            differ). By default 0.5.
        memory: A neighbour among so many last words is taken to be a word. By default 3,000.
        per_error: The constraints that an error adds. By default 3.
        max_constraints: The most constraints to keep. By default 2,000.
        initial: A new constraint's weight. By default 1.
        rate: The perceptron's step. By default 0.02.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        ratings: Words and their ratings, which the curve is measured against.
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
    return call(_operations.induce_from_neighbours, **locals())
