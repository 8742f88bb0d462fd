# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import DataLike, FileLike, GrammarLike, Texts, Values
from wugd.operations.learning import fit as _operations
from wugd.operations.learning.fit import FitResult


def fit(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    choices: DataLike | None = None,
    slope: Texts | None = None,
    intercept: Texts | None = None,
    correlated: Texts | None = None,
    covariate: Texts | None = None,
    reference: Texts | None = None,
    rating: str | None = None,
    sd_sigma: float | None = None,
    independent: bool = False,
    prior: DataLike | None = None,
    prior_spread: Literal["sigma", "variance", "maxent-grammar-tool"] | None = None,
    save: str | None = None,
    public: bool | None = None,
    per_input: bool = False,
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
    listed: Literal["one-stage", "two-stage"] | None = None,
    bayes: bool = False,
    chains: int | None = None,
    draws: int | None = None,
    warmup: int | None = None,
    keep: bool = False,
    predictions: bool = False,
    underlying_forms: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> FitResult:
    """Fit MaxEnt weights to tableaux, or to a word list with its grammar.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        choices: A row for each trial, with its input and choice, in place of the data's
            frequencies. With a grammar, the data may be this table.
        slope: Random slopes: all weights, or those named with commas, differ among this
            column's levels.
        intercept: A random intercept: each level of this column favours some candidates,
            whatever their marks. `item` is the input, unless a column has that heading.
        correlated: Fit the correlations among this column's slopes and intercept.
        covariate: All weights, or those named with commas, change with this column's numbers or
            categories.
        reference: Where the plain weights hold. By default, at a covariate's mean or its first
            category.
        rating: Fit the ordered ratings in this column, in place of choices.
        sd_sigma: Adds SD² / 2X² to the objective for each standard deviation. It is 2 in the
            default model and with `bayes`, and otherwise "none", which is the same as 1e9.
        independent: Treat all responses as independent, even if the table has participants.
        prior: Rows of a constraint's name, its μ and its spread. `mu` and `sigma` fill in the
            rest.
        prior_spread: What the prior's third column holds, unless its heading says.
        save: Save the model under this name, as its next version.
        public: Let anyone ask it for predictions, without a key. By default, as its last
            version did.
        per_input: Scale each tableau's frequencies to sum to 1.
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
        listed: Store each input's most frequent output, and fit UseListed with the rest or
            after them.
        bayes: Sample the posterior by NUTS. `sigma` is then 5 by default.
        chains: With `bayes`: independent runs of the sampler. By default 4.
        draws: With `bayes`: the draws that each chain keeps. By default 1,000.
        warmup: With `bayes`: the draws with which each chain first tunes itself. By default
            300.
        keep: With `bayes`: also give every draw.
        predictions: Also give the fitted probabilities of the data.
        underlying_forms: Take the inputs as names of morphemes, propose forms for them from the
            outputs, and learn which to use. `sigma` is then 10 by default.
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
    return call(_operations.fit, **locals())
