# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Iterable, Mapping
from typing import Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import (
    Classes,
    DataLike,
    FileLike,
    GrammarLike,
    Rankings,
    Values,
)
from wugd.operations.inference import cross_validate as _operations
from wugd.operations.inference.cross_validate import CrossValidateResult


def cross_validate(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    classes: Classes | None = None,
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
    rule: Literal[
        "gla",
        "perceptron",
        "gradient",
        "magri",
        "demotion-only",
        "edcd",
        "edcd-vacation",
        "symmetric-one",
        "symmetric-skippable",
        "weighted-uncancelled",
        "weighted-all",
        "highest-down",
        "highest-down-2012",
        "high-down",
    ]
    | None = None,
    trials: int | None = None,
    plasticity: Iterable[float] | None = None,
    plasticity_noise: float | None = None,
    initial: Values | None = None,
    initial_markedness: float | None = None,
    initial_faithfulness: float | None = None,
    rates: Values | None = None,
    bias: Values | None = None,
    allow_negative: bool = False,
    a_priori_gap: float | None = None,
    parsing: Literal["expected", "robust"] | None = None,
    ties_are_errors: bool | None = None,
    per_input: bool = False,
    temperature: float | None = None,
    algorithm: Literal["rcd", "bcd", "lfcd", "edcd", "hg", "bayesian", "strata"] | None = None,
    most_frequent: bool = False,
    grammar_text: str | None = None,
    own_candidates: bool = False,
    choices: DataLike | None = None,
    prior: DataLike | None = None,
    prior_spread: Literal["sigma", "variance", "maxent-grammar-tool"] | None = None,
    sigma: Values | None = None,
    mu: Values | None = None,
    fixed: Values | None = None,
    start: Values | None = None,
    method: Literal["lbfgs", "cg", "newton"] | None = None,
    max_iterations: int | None = None,
    restarts: int | None = None,
    unit: Literal["token", "input", "participant"] | None = None,
    participant: str | None = None,
    folds: int | None = None,
    leave_one_out: bool = False,
    in_order: bool = False,
    sigmas: Iterable[float] | None = None,
    predictions: bool = False,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> CrossValidateResult:
    """Learn without each fold of tokens, inputs or participants, and score it. It can tune σ.

    Args:
        data: Tableaux with their violations or, with a grammar, a word list.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        classes: By name. Others are faithfulness if named like Ident, Id-, Faith, Max, Dep,
            *Map or F:.
        framework: MaxEnt is fitted in batch; other frameworks learn online. By default maxent.
        noise: The standard deviation added to each value: by default 2 in Stochastic OT, 1 in
            Noisy HG.
        samples: Evaluations per input, where probabilities must be sampled. By default, up to
            100,000.
        seed: 0 by default.
        a_priori: Fixed rankings. With `strata`, a partial order within them.
        rule: By default `gla` for Stochastic OT, `edcd` for OT, and `perceptron` for weights.
        trials: In all. The stages share them equally, and all are run. By default 40,000.
        plasticity: One per stage. By default 2, 0.2, 0.02, 0.002 for Stochastic OT.
        plasticity_noise: The standard deviation of each step, as a share of the plasticity. By
            default 0.
        initial: Where values start: by default a Praat grammar's, or 100 for rankings and 0 for
            weights.
        initial_markedness: Where markedness constraints start.
        initial_faithfulness: Where faithfulness constraints start.
        rates: What each constraint's steps are multiplied by. 0 freezes it. By default 1, or
            its plasticity in a Praat grammar.
        bias: A cost for each unit of weight. One number applies to the faithfulness
            constraints.
        allow_negative: Let weights be negative.
        a_priori_gap: How far apart fixed rankings are kept: by default 20 in Stochastic OT, and
            otherwise 1.
        parsing: How an output that has several parses is interpreted. By default expected.
        ties_are_errors: By default, in OT and HG without noise. Otherwise ties are broken at
            random.
        per_input: Scale each tableau's frequencies to sum to 1. The unit is then the input.
        temperature: Divides every harmony. By default 1.
        algorithm: One of `rank`'s.
        most_frequent: For those: take only each input's most frequent output as a winner.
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
        start: Weights to start from.
        method: By default, the one that suits the problem.
        max_iterations: The optimiser's limit. By default 10,000.
        restarts: With hidden structure, further fits from random weights: by default 10, or 2
            on lattices.
        unit: What is held out whole. By default the participant, if there are several, or the
            input.
        participant: In a table of trials, the heading of the participants' column, unless it is
            a usual one. By default participant.
        folds: By default 10, or one for each unit if there are no more.
        leave_one_out: Make a fold of each unit.
        in_order: Deal the units to the folds in turn, and not at random.
        sigmas: Values of σ to try on the same folds. Constraints that `sigma` names keep their
            own.
        predictions: With the unit `input`, also give each one's probabilities when it was held
            out.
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
    return call(_operations.cross_validate, **locals())
