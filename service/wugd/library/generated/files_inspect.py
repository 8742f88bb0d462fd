# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike
from wugd.operations.files import inspect as _operations
from wugd.operations.files.inspect import InspectResult


def inspect(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    kind: Literal[
        "tableaux", "words", "chart", "prior", "weights", "classes", "rankings", "grammar"
    ]
    | None = None,
    prior_spread: Literal["sigma", "variance", "maxent-grammar-tool"] | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> InspectResult:
    """Say what a file holds and how it was read.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        kind: What the file is, where its content does not show it.
        prior_spread: What a prior's third column holds, unless its heading says.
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
    return call(_operations.inspect, **locals())
