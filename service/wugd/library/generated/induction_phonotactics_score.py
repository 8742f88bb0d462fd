# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, ModelLike, Texts
from wugd.operations.induction.phonotactics import score as _operations
from wugd.operations.induction.phonotactics.score import ScorePhonotacticsResult


def score_phonotactics(
    model: ModelLike | None = None,
    data: DataLike | None = None,
    *,
    words: Texts | None = None,
    ucla_grammar: DataLike | None = None,
    features: DataLike | None = None,
    projections: DataLike | None = None,
    explain: bool = False,
    probabilities: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> ScorePhonotacticsResult:
    """Give each word's penalty under a phonotactic grammar, and the violations behind it.

    Args:
        model: A saved name, or one version, as `L@2`.
        data: A word list, in place of `words`.
        words: With spaces between all their segments, or with none.
        ucla_grammar: A grammar file of the UCLA learner, in place of `model`.
        features: Its feature chart.
        projections: Its tiers.
        explain: Also give each word's segments, its violations, and where they fall.
        probabilities: Also give each word's log probability.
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
    return call(_operations.score_phonotactics, **locals())
