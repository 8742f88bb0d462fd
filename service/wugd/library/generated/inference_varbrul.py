# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, Texts
from wugd.operations.inference import varbrul as _operations
from wugd.operations.inference.varbrul import VarbrulResult


def varbrul(
    data: DataLike,
    response: str,
    groups: Texts | None = None,
    *,
    application: str | None = None,
    count: str | None = None,
    select: Literal["aic", "aicc", "bic"] | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> VarbrulResult:
    """Give factor weights, as VARBRUL and Goldvarb do, from a table of coded tokens.

    Args:
        data: A table with a header, and a row for each token or for each combination with its
            count.
        response: The heading of the column of variants.
        groups: The headings of the factor groups. By default, every other column of categories.
        application: The variant to explain, against all others. Of two, by default 1, yes or
            else the first.
        count: The heading of a column of counts; by default `count` or `tokens`, if there is
            one.
        select: Keep only the groups that stepwise selection by this criterion keeps.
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
    return call(_operations.varbrul, **locals())
