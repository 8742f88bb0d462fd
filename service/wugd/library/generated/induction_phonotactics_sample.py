# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, ModelLike
from wugd.operations.induction.phonotactics import sample as _operations
from wugd.operations.induction.phonotactics.sample import SamplePhonotacticsResult


def sample_phonotactics(
    model: ModelLike | None = None,
    count: int | None = None,
    *,
    ucla_grammar: DataLike | None = None,
    features: DataLike | None = None,
    projections: DataLike | None = None,
    seed: int | None = None,
    shortest: int | None = None,
    longest: int | None = None,
    distinct: bool = False,
    exclude: DataLike | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> SamplePhonotacticsResult:
    """Draw words with a phonotactic grammar's probabilities.

    Args:
        model: A saved name, or one version, as `L@2`.
        count: How many words to draw. By default 10.
        ucla_grammar: A grammar file of the UCLA learner, in place of `model`.
        features: Its feature chart.
        projections: Its tiers.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        shortest: In segments. By default 1.
        longest: The most segments in a word. By default 1,000.
        distinct: Give no word twice.
        exclude: A list of words that are not to be drawn, such as the real ones.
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
    return call(_operations.sample_phonotactics, **locals())
