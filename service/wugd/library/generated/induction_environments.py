# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Texts
from wugd.operations.induction import environments as _operations
from wugd.operations.induction.environments import EnvironmentsResult


def environments(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    features: DataLike | None = None,
    frames: Texts | None = None,
    tier: str | None = None,
    max_features: int | None = None,
    permutations: int | None = None,
    seed: int | None = None,
    top: int | None = None,
    steps: int | None = None,
    alpha: float | None = None,
    sigma: float | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> EnvironmentsResult:
    """Rank new contexts by their gain in likelihood, with a permutation test for trying so
    many.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        features: A feature chart, beside the grammar's own chart and classes. For a grammar in
            IPA with no features, the built-in ones by default.
        frames: Rules with one or two holes, written {}. By default, some that suit the grammar.
        tier: The segments that the frames see.
        max_features: The most feature values and named classes that define one class. By
            default 3.
        permutations: How many shuffles the permutation test makes. By default 999.
        seed: 0 by default.
        top: How many contexts to list. By default 10.
        steps: The most contexts to add in turn, searching again after each. By default 5.
        alpha: The greatest p at which a context is added. By default 0.05.
        sigma: A prior's standard deviation, for every weight. By default there is none.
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
    return call(_operations.environments, **locals())
