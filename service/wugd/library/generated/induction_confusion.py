# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike
from wugd.operations.induction import confusion as _operations
from wugd.operations.induction.confusion import InduceFromConfusionResult


def induce_from_confusion(
    data: DataLike,
    *,
    tokens: int | None = None,
    noise: float | None = None,
    memory: int | None = None,
    learning_rate: float | None = None,
    threshold: float | None = None,
    alpha: float | None = None,
    runs: int | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> InduceFromConfusionResult:
    """Ban the sounds that a listener cannot hear well in a context (Flack 2007).

    Args:
        data: A row for each sound: segment and prototype, and any context, group, mean, spread
            and frequency.
        tokens: Heard in each context. By default 10,000.
        noise: The standard deviation that perception adds to each cue. By default 0.7.
        memory: The last tokens that a rate is taken over. By default 400.
        learning_rate: The share of the way that a prototype moves towards each token of its
            sound. At 0 the prototypes stay as they are given. By default 0.
        threshold: The rate of hits below which a sound may be banned. By default 0.9.
        alpha: The level of the test of hits. By default 0.01.
        runs: How many listeners to simulate. By default 1.
        seed: For the random numbers. The same seed gives the same result. By default 0.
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
    return call(_operations.induce_from_confusion, **locals())
