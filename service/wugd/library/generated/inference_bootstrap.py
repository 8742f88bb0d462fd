# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Values
from wugd.operations.inference import bootstrap as _operations
from wugd.operations.inference.bootstrap import BootstrapResult


def bootstrap(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    choices: DataLike | None = None,
    prior: DataLike | None = None,
    prior_spread: Literal["sigma", "variance", "maxent-grammar-tool"] | None = None,
    sigma: Values | None = None,
    mu: Values | None = None,
    fixed: Values | None = None,
    allow_negative: bool = False,
    seed: int | None = None,
    start: Values | None = None,
    temperature: float | None = None,
    method: Literal["lbfgs", "cg", "newton"] | None = None,
    max_iterations: int | None = None,
    restarts: int | None = None,
    bias: Values | None = None,
    replicates: int | None = None,
    level: float | None = None,
    keep: bool = False,
    unit: Literal["token", "input", "participant"] | None = None,
    per_input: bool = False,
    participant: str | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> BootstrapResult:
    """Refit MaxEnt weights to data drawn with replacement, and give percentile intervals.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        choices: A row for each trial, with its input and choice, in place of the data's
            frequencies. With a grammar, the data may be this table.
        prior: Rows of a constraint's name, its μ and its spread. `mu` and `sigma` fill in the
            rest.
        prior_spread: What the prior's third column holds, unless its heading says.
        sigma: The Gaussian prior's standard deviation (not its variance). By default there is
            no prior.
        mu: The prior's mean; 0 by default.
        fixed: Weights that are not fitted.
        allow_negative: Let weights be negative.
        seed: 0 by default.
        start: Weights to start from.
        temperature: Divides every harmony. By default 1.
        method: By default, the one that suits the problem.
        max_iterations: The optimiser's limit. By default 10,000.
        restarts: With hidden structure, further fits from random weights: by default 10, or 2
            on lattices.
        bias: A cost for each unit of weight. One number applies to the faithfulness
            constraints.
        replicates: How many times to draw data and refit. By default 1,000.
        level: The share of the replicates that lies from `low` to `high`. By default 0.95.
        keep: Also give every replicate's weights.
        unit: By default the participant, if there are several. Otherwise the token or, with
            `per_input`, the input.
        per_input: Scale each tableau's frequencies to sum to 1. The unit is then the input.
        participant: In a table of trials, the heading of the participants' column, unless it is
            a usual one. By default participant.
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
    return call(_operations.bootstrap, **locals())
