# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, Design, FileLike, GrammarLike
from wugd.operations.experiments import wugs as _operations
from wugd.operations.experiments.wugs import WugsResult


def wugs(
    grammar: GrammarLike | None = None,
    design: Design | None = None,
    *,
    lexicon: DataLike | None = None,
    ngrams: DataLike | None = None,
    seed: int | None = None,
    grammar_text: str | None = None,
    batches: int | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> WugsResult:
    """Draw words that resemble a lexicon, are not in it, and fill a design's cells.

    They are made of the grammar's segments. With no grammar, the lexicon is read as IPA.

    Args:
        grammar: The name of a bundled grammar, or of a saved model that has one.
        design: The cells that the words fill.
        lexicon: A word list, which adds to the design's `lexicon`.
        ngrams: Rows of an n-gram and its count, in place of the design's.
        seed: For the random numbers. The same seed gives the same result. By default 0.
        grammar_text: A grammar file's text.
        batches: One for each participant. A word never comes twice in a batch, but may in two.
            By default 1.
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
    return call(_operations.wugs, **locals())
