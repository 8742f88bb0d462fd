# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, ModelLike, PathOrName, Texts
from wugd.operations.induction.phonotactics import export as _operations
from wugd.operations.induction.phonotactics.export import ExportPhonotacticsResult


def export_phonotactics(
    model: ModelLike | None = None,
    to: Literal["grammar", "projections", "features", "classes", "scores", "wugd"] | None = None,
    data: DataLike | None = None,
    *,
    words: Texts | None = None,
    ucla_grammar: DataLike | None = None,
    features: DataLike | None = None,
    projections: DataLike | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    output: PathOrName | None = None,
    control: Control | None = None,
) -> ExportPhonotacticsResult:
    """Write a phonotactic grammar in the UCLA learner's files, or such a grammar in wugd's.

    Args:
        model: A saved name, or one version, as `L@2`.
        to: One of the UCLA learner's files, or a wugd grammar file. Only `scores` takes words.
            By default grammar.
        data: A word list, in place of `words`.
        words: With spaces between all their segments, or with none.
        ucla_grammar: A grammar file of the UCLA learner, in place of `model`.
        features: Its feature chart.
        projections: Its tiers.
        sheet: A workbook's sheet, if several hold tables.
        range: The cells to read, header included, such as B4:I48.
        columns: Which column has a role, by its heading or its number. Roles include input,
            output, frequency, choice, participant and rating. An empty heading means no column.
        encoding: The file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.
        decimal: What stands before decimals, where no number shows whether 1,234 is above a
            thousand.
        distribution: A file of frequencies, such as Praat's PairDistribution.
        output: A file to write it to.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.export_phonotactics, **locals())
