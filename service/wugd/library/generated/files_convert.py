# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, PathOrName, Weights
from wugd.operations.files import convert as _operations
from wugd.operations.files.convert import ConvertResult


def convert(
    data: DataLike,
    output: PathOrName | None = None,
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    weights: Weights | None = None,
    weights_file: DataLike | None = None,
    ranking: str | None = None,
    to: Literal[
        "otsoft",
        "csv",
        "tsv",
        "praat",
        "praat-distribution",
        "xlsx",
        "json",
        "latex",
        "html",
        "markdown",
        "grammar",
    ]
    | None = None,
    framework: Literal["maxent", "hg", "ot"] | None = None,
    temperature: float | None = None,
    digits: int | None = None,
    comparative: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> ConvertResult:
    """Write tableaux in another format, or a feature chart as the start of a grammar file.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        output: A file to write it to.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        weights: By default, those in the grammar file, or of the saved model that `grammar`
            names.
        weights_file: Names and weights, in place of `weights`.
        ranking: All the constraints, highest first. Those between commas come in either order.
        to: With `grammar` the data are a feature chart, and otherwise tableaux.
        framework: What picks the winners. By default the file's; else MaxEnt with weights, and
            OT without.
        temperature: Divides every harmony. By default 1, or the saved model's.
        digits: Decimals in LaTeX, HTML and Markdown. By default, nothing is rounded.
        comparative: In LaTeX, HTML and Markdown: a row for each winner and loser, with W and L
            for the marks.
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
    return call(_operations.convert, **locals())
