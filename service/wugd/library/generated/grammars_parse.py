# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import FileLike, Inputs, ModelLike
from wugd.operations.grammars import parse as _operations
from wugd.operations.grammars.parse import ParseResult, SampleResult


def parse(
    model: ModelLike,
    input: str,
    output: str | None = None,
    *,
    temperature: float | None = None,
    top: int | None = None,
    control: Control | None = None,
) -> ParseResult:
    """Give the posterior over an output's parses or, without an output, the best candidates.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        input: The underlying form.
        output: What was heard. Without it, all the input's candidates compete.
        temperature: In place of the model's.
        top: How many parses to list. By default 10.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.parse, **locals())


def sample(
    model: ModelLike,
    inputs: Inputs | None = None,
    count: int | None = None,
    *,
    temperature: float | None = None,
    seed: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> SampleResult:
    """Draw outputs for each input, with the model's probabilities.

    Args:
        model: A bundled or saved name, or one version, as `L@2`.
        inputs: By default, those of the grammar file. A phonotactic grammar needs none.
        count: Outputs for each input. By default 1.
        temperature: In place of the model's.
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
    return call(_operations.sample, **locals())
