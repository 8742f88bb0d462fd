# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Iterable, Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import (
    DataLike,
    Design,
    FileLike,
    Items,
    ModelLike,
    Texts,
    Values,
)
from wugd.operations.experiments import adaptive as _operations
from wugd.operations.experiments.adaptive import NextItemsResult, RehearseResult


def next_items(
    model: ModelLike,
    items: Items,
    data: DataLike | None = None,
    *,
    rivals: ModelLike | Iterable[ModelLike] | None = None,
    sigma: float | None = None,
    seen: Texts | None = None,
    count: int | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> NextItemsResult:
    """Choose the items whose answers will say most about the weights, or tell models apart.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        items: The inputs to choose from.
        data: Everyone's answers so far, to any inputs, as for `fit`.
        rivals: Models to tell it from. Without any, the aim is its own weights.
        sigma: How far the speakers' weights may be from the model's, as a standard deviation.
            By default 2.
        seen: The items that this participant has had.
        count: How many items to choose. By default 1.
        seed: Picks among items that are equally informative. By default 0.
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
    return call(_operations.next_items, **locals())


def rehearse(
    model: ModelLike,
    *,
    design: Design | None = None,
    lexicon: DataLike | None = None,
    ngrams: DataLike | None = None,
    seed: int | None = None,
    items: Items | None = None,
    trials_each: int | None = None,
    rivals: ModelLike | Iterable[ModelLike] | None = None,
    sigma: float | None = None,
    truth: Values | None = None,
    trials: int | None = None,
    runs: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> RehearseResult:
    """Simulate an experiment with adaptive and with random items, and compare their errors.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        design: The cells that the words fill.
        lexicon: A word list, which adds to the design's `lexicon`.
        ngrams: Rows of an n-gram and its count, in place of the design's.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        items: The inputs that may be asked, in place of a design.
        trials_each: Of one participant. By default, a batch of the design, or all the items.
        rivals: Models to tell it from. Without any, the aim is its own weights.
        sigma: How far the speakers' weights may be from the model's, as a standard deviation.
            By default 2.
        truth: The speakers' weights, where they differ from the model's. By default each run
            draws them from the prior.
        trials: Of all the participants together. By default 1,000.
        runs: How many experiments to simulate. By default 100.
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
    return call(_operations.rehearse, **locals())
