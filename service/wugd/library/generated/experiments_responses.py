# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import (
    DataLike,
    FileLike,
    GrammarLike,
    PathOrName,
    SeveralData,
    Texts,
    Values,
)
from wugd.operations.experiments import responses as _operations
from wugd.operations.experiments.responses import ImportResponsesResult
from wugd.operations.learning.fit import FitResult


def export_experiment(
    experiment: str,
    *,
    table: Literal["responses", "ratings", "participants"] | None = None,
    output: PathOrName | None = None,
    control: Control | None = None,
) -> str:
    """Give an experiment's responses as tidy CSV.

    Args:
        experiment: An experiment's name.
        table: What each row is. Those who were screened out are only among the participants. By
            default responses.
        output: A file to write it to.
        control: Follows the progress, limits the work, or cancels it.
    """
    return call(_operations.export_experiment, **locals()).text


def import_responses(
    files: SeveralData | None = None,
    *,
    options: Texts | None = None,
    keys: Texts | None = None,
    where: Mapping[str, str] | None = None,
    question: str | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    output: PathOrName | None = None,
    control: Control | None = None,
) -> ImportResponsesResult:
    """Turn other programs' results into tidy CSV and counts. Nothing is stored.

    Args:
        files: Results from jsPsych, PsychoPy, PCIbex, Gorilla or Qualtrics, or other tables of
            trials.
        options: The order shown, if it never changed and the files do not have it.
        keys: For answers by keyboard, the key that chose each position, such as f and j.
        where: Read only the rows that have these cells, by heading.
        question: The name of the question to read, where one response of jsPsych's answers
            several.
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
    return call(_operations.import_responses, **locals())


def fit_responses(
    experiment: str | None = None,
    *,
    files: SeveralData | None = None,
    options: Texts | None = None,
    keys: Texts | None = None,
    where: Mapping[str, str] | None = None,
    question: str | None = None,
    grammar: GrammarLike | None = None,
    grammar_text: str | None = None,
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
    slope: Texts | None = None,
    intercept: Texts | None = None,
    correlated: Texts | None = None,
    covariate: Texts | None = None,
    reference: Texts | None = None,
    rating: str | None = None,
    sd_sigma: float | None = None,
    independent: bool = False,
    bayes: bool = False,
    chains: int | None = None,
    draws: int | None = None,
    warmup: int | None = None,
    keep: bool = False,
    finished_only: bool = False,
    keep_failed: bool = False,
    predictions: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> FitResult:
    """Fit MaxEnt weights to an experiment's responses, or to other programs' results.

    Args:
        experiment: A saved experiment, in place of `files`. It needs no grammar.
        files: Results from jsPsych, PsychoPy, PCIbex, Gorilla or Qualtrics, or other tables of
            trials.
        options: The order shown, if it never changed and the files do not have it.
        keys: For answers by keyboard, the key that chose each position, such as f and j.
        where: Read only the rows that have these cells, by heading.
        question: The name of the question to read, where one response of jsPsych's answers
            several.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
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
        bayes: Sample the posterior by NUTS. `sigma` is then 5 by default.
        chains: With `bayes`: independent runs of the sampler. By default 4.
        draws: With `bayes`: the draws that each chain keeps. By default 1,000.
        warmup: With `bayes`: the draws with which each chain first tunes itself. By default
            300.
        keep: With `bayes`: also give every draw.
        finished_only: Leave out participants who have not finished.
        keep_failed: Keep those who failed the attention checks.
        predictions: Also give the fitted probabilities, beside the counts.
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
    return call(_operations.fit_responses, **locals())
