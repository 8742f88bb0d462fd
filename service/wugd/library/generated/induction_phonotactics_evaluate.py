# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, ModelLike, Texts
from wugd.operations.induction.phonotactics import evaluate as _operations
from wugd.operations.induction.phonotactics.evaluate import EvaluatePhonotacticsResult


def evaluate_phonotactics(
    model: ModelLike | None = None,
    data: DataLike | None = None,
    *,
    words: Texts | None = None,
    ucla_grammar: DataLike | None = None,
    features: DataLike | None = None,
    projections: DataLike | None = None,
    types: bool = False,
    by_frequency: bool = False,
    ratings: DataLike | None = None,
    item: str | None = None,
    rating: str | None = None,
    temperature: float | None = None,
    held_out: DataLike | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> EvaluatePhonotacticsResult:
    """Compare a phonotactic grammar with ratings or unseen words, beside simple baselines.

    Args:
        model: A saved name, or one version, as `L@2`.
        data: A word list, in place of `words`.
        words: With spaces between all their segments, or with none.
        ucla_grammar: A grammar file of the UCLA learner, in place of `model`.
        features: Its feature chart.
        projections: Its tiers.
        types: Count each distinct word once, whatever its counts and repeats.
        by_frequency: Take every count and repeat as an observation, even if they look like
            token frequencies.
        ratings: Words and their ratings, higher for better. Those of one word are averaged.
        item: The heading of its words, where that is unclear.
        rating: The heading of its ratings.
        temperature: T in exp(−penalty / T). The default is Hayes and Wilson's.
        held_out: Real words that were not learned from.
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
    return call(_operations.evaluate_phonotactics, **locals())
