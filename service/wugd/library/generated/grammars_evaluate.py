# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Rankings, Weights
from wugd.operations.grammars import evaluate as _operations
from wugd.operations.grammars.evaluate import EvaluateResult


def evaluate(
    data: DataLike,
    weights: Weights | None = None,
    *,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    weights_file: DataLike | None = None,
    ranking: str | None = None,
    framework: Literal[
        "maxent",
        "ot",
        "strata",
        "stochastic-ot",
        "hg",
        "noisy-hg",
        "linear-ot",
        "positive-hg",
        "exponential-hg",
        "exponential-maxent",
    ]
    | None = None,
    noise: float | None = None,
    samples: int | None = None,
    seed: int | None = None,
    a_priori: Rankings | None = None,
    temperature: float | None = None,
    per_input: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> EvaluateResult:
    """Give each candidate's probability, and the data's log likelihood, without learning.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        weights: By default, those in the grammar file, or of the saved model that `grammar`
            names.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        weights_file: Names and weights, in place of `weights`.
        ranking: All the constraints, highest first. Those between commas come in either order.
        framework: What turns violations into probabilities. By default maxent.
        noise: The standard deviation added to each value: by default 2 in Stochastic OT, 1 in
            Noisy HG.
        samples: Evaluations per input, where probabilities must be sampled. By default, up to
            100,000.
        seed: 0 by default.
        a_priori: Fixed rankings. With `strata`, a partial order within them.
        temperature: Divides every harmony. By default 1, or the saved model's.
        per_input: Scale each tableau's frequencies to sum to 1.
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
    return call(_operations.evaluate, **locals())
