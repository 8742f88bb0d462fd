# Generated from wugd.operations by `make generate`. Do not edit.

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from wugd._core import Control
from wugd.library.calls import call
from wugd.library.types import (
    Classes,
    FileLike,
    GrammarLike,
    Rankings,
    SeveralData,
    Texts,
    Values,
)
from wugd.operations.typology import learnability as _operations
from wugd.operations.typology.learnability import LearnabilityResult


def learnability(
    languages: SeveralData,
    grammar: GrammarLike | None = None,
    *,
    grammar_text: str | None = None,
    own_candidates: bool = False,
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
    runs: int | None = None,
    scored: Texts | None = None,
    checkpoints: int | None = None,
    compare: Iterable[Any] | None = None,
    sheet: str | None = None,
    range: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distribution: FileLike | None = None,
    control: Control | None = None,
) -> LearnabilityResult:
    """Run many online learners on each language, and compare their errors over time.

    Args:
        languages: Tableaux or a word list for each. A word list with a column `language` holds
            several.
        grammar: The name of a bundled grammar, or of a saved model that has one.
        grammar_text: A grammar file's text.
        own_candidates: Take a word list's outputs as the only candidates, in place of generated
            ones.
        classes: By name. Others are faithfulness if named like Ident, Id-, Faith, Max, Dep,
            *Map or F:.
        framework: What turns violations into probabilities. By default maxent.
        noise: The standard deviation added to each value: by default 2 in Stochastic OT, 1 in
            Noisy HG.
        samples: Evaluations per input and score, where probabilities must be sampled; 1,000 by
            default.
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
        bias: A lasting bias: on each trial a value falls by this share of the plasticity, down
            to 0. One number applies to every faithfulness constraint.
        allow_negative: Let weights fall below 0.
        a_priori_gap: How far apart fixed rankings are kept: by default 20 in Stochastic OT, and
            otherwise 1.
        parsing: How an output that has several parses is interpreted. By default expected.
        ties_are_errors: By default, in OT and HG without noise. Otherwise ties are broken at
            random.
        per_input: Hear every observed input equally often.
        temperature: Divides every harmony. By default 1.
        runs: For each language. Every run has its own random stream. By default 100.
        scored: The inputs that scores are taken on. By default, all that were observed.
        checkpoints: How many evenly spaced points each curve has. By default 10.
        compare: The differences to give. By default, the first language less each of the
            others.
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
    return call(_operations.learnability, **locals())
