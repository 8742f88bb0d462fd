# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, Texts
from wugd.operations.induction import network as _operations
from wugd.operations.induction.network import TrainNetworkResult


def train_network(
    data: DataLike,
    features: DataLike,
    tests: DataLike | None = None,
    *,
    words: Texts | None = None,
    hidden: int | None = None,
    steps: int | None = None,
    rate: float | None = None,
    spread: float | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> TrainNetworkResult:
    """Train a network on roots of one length, and score others (Alderete, Tupper & Frisch
    2013).

    Args:
        data: A word list, in place of `words`.
        features: The feature chart, whose +, - and 0 are 1, −1 and 0.
        tests: Roots to score; by default those that it learns from.
        words: With spaces between all their segments, or with none.
        hidden: Units. By default 5.
        steps: How many updates training makes. By default 20,000.
        rate: The learning rate. By default 0.02.
        spread: The standard deviation of the first weights. By default 0.5.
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
    return call(_operations.train_network, **locals())
