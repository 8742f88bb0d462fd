# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, Design, FileLike, Items, ModelLike, Texts
from wugd.operations.experiments import power as _operations
from wugd.operations.experiments.power import PowerResult


def power(
    model: ModelLike,
    constraints: Texts | None = None,
    *,
    design: Design | None = None,
    lexicon: DataLike | None = None,
    ngrams: DataLike | None = None,
    seed: int | None = None,
    items: Items | None = None,
    trials_each: int | None = None,
    power: float | None = None,
    alpha: float | None = None,
    runs: int | None = None,
    participant_sd: float | None = None,
    item_sd: float | None = None,
    independent: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> PowerResult:
    """Simulate participants from a model, and find how many it takes to detect each constraint.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        constraints: Those to detect, each by itself. By default, all.
        design: The cells that the words fill.
        lexicon: A word list, which adds to the design's `lexicon`.
        ngrams: Rows of an n-gram and its count, in place of the design's.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        items: The inputs that may be asked, in place of a design.
        trials_each: Of one participant. By default, a batch of the design, or all the items.
        power: The share of experiments that should detect one. By default 0.8.
        alpha: The level of the likelihood-ratio test. By default 0.05.
        runs: Simulated experiments of each size. By default 1,000.
        participant_sd: How much each weight varies among participants. By default as the model
            has it, or 0.5.
        item_sd: How much items differ, as the SD of an intercept. By default as the model has
            it, or 0.5.
        independent: Assume that participants and items do not differ at all.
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
    return call(_operations.power, **locals())
