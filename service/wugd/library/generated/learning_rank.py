# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import Classes, DataLike, FileLike, GrammarLike, Rankings
from wugd.operations.learning import rank as _operations
from wugd.operations.learning.rank import RankResult


def rank(
    data: DataLike,
    algorithm: Literal["rcd", "bcd", "lfcd", "edcd", "hg", "bayesian", "strata"] | None = None,
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    save: str | None = None,
    public: bool | None = None,
    classes: Classes | None = None,
    a_priori: Rankings | None = None,
    specificity: Rankings | None = None,
    most_frequent: bool = False,
    error_rate: float | None = None,
    seed: int | None = None,
    diagram: bool = False,
    predictions: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> RankResult:
    """Find a ranking, or HG weights, that gives the observed winners, or show why none does.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        algorithm: How to search. By default rcd.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        classes: By name. Others are faithfulness if named like Ident, Id-, Faith, Max, Dep,
            *Map or F:.
        a_priori: Rankings that must hold, whatever the data.
        specificity: For LFCD: specific (higher) and general (lower) constraints. By default,
            from their marks.
        most_frequent: Take only each input's most frequent output as a winner, as OTSoft does.
        error_rate: For `bayesian`: the probability that a token is not the grammar's output. By
            default 0.05.
        seed: For `strata`, where there are too many to try them all. By default 0.
        diagram: Also draw the ranking arguments as a Hasse diagram.
        predictions: Also give the probabilities of the data under the grammar.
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
    return call(_operations.rank, **locals())
