# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Inputs, Rankings
from wugd.operations.typology import typology as _operations
from wugd.operations.typology.typology import TypologyResult


def typology(
    data: DataLike | None = None,
    framework: Literal["ot", "hg"] | None = None,
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    inputs: Inputs | None = None,
    a_priori: Rankings | None = None,
    merge_ties: bool = False,
    max_languages: int | None = None,
    languages: bool | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> TypologyResult:
    """Find every language that some ranking, or some positive weights, can give.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list. Locally, a grammar
            may stand in its place.
        framework: Rankings (ot) or weights (hg). By default ot.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        inputs: Words for the grammar, in place of `data`. By default, those of its file.
        a_priori: Rankings that hold in every language.
        merge_ties: Count outputs that have the same marks as one winner, and not as one
            language each.
        max_languages: A larger typology is refused. By default 250,000.
        languages: List the languages, as well as counting them.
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
    return call(_operations.typology, **locals())
