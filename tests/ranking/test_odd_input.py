"""Extreme and degenerate input gets a sound result or a refusal, and never a crash."""

from collections import Counter
from typing import get_args

import numpy as np
import pytest
import wugd
from pytest import approx
from small_tableaux import make, with_columns
from wugd._core import nested_tableaux
from wugd.frameworks import FrameworkName
from wugd.operations.learning.learn import Rule
from wugd.operations.learning.rank import Algorithm

MARKS = [0, 0, 0, 1, 1, -1, 1e30, -1e30, 1e-300, 1e-30, 0.1, 2**24 + 1]
VALUES = [0, 1, 1, -1, 100, 1e100, -1e100, 1e-300, 1e17]
SIZES = [0, 1e-320, 1e-9, 1, 1e9]


def odd_tableaux(rng):
    inputs, candidates, constraints = (
        rng.choice([0, 1, 3, 3]),
        rng.choice([1, 2, 4]),
        rng.integers(5),
    )
    if not inputs:
        return nested_tableaux([f"C{k}" for k in range(constraints)], [])
    marks = rng.choice(MARKS, (inputs, candidates, constraints))
    tableaux = make(marks, rng.choice([0, 1, 1, 1e200, 1e-320], (inputs, candidates)))
    return with_columns(
        tableaux, multiplicities=rng.choice([1, 1, 1e200], inputs * candidates).tolist()
    )


def check_predictions(result, tableaux):
    if result.predictions is not None:
        totals = [sum(c.probability for c in it.candidates) for it in result.predictions]
        assert totals == approx([1] * len(tableaux))


def check_acceptability(result, _):
    assert all(0 <= candidate.acceptability <= 1 + 1e-9 for candidate in result)


def check_typology(result, _):
    assert len(result.languages) >= 1


def check_bounding(result, tableaux):
    assert len({it.input for it in result if it.bounded == "no"}) == len(tableaux)


CHECKS = {
    wugd.evaluate: check_predictions,
    wugd.acceptability: check_acceptability,
    wugd.learn: check_predictions,
    wugd.rank: check_predictions,
    wugd.typology: check_typology,
    wugd.bounding: check_bounding,
}


@pytest.mark.parametrize("seed", range(7))
def test_every_operation(seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    def attempt(operation, *arguments, **options):
        try:
            result = operation(*arguments, **options)
        except wugd.InvalidInput:
            return
        CHECKS[operation](result, arguments[0])
        answered[operation.__name__] += 1

    answered = Counter()
    for _ in range(40):
        tableaux, framework = odd_tableaux(rng), pick(get_args(FrameworkName))
        values = rng.choice(VALUES, len(tableaux.constraints)).tolist() or 0
        noise = {"noise": pick([None, None, *SIZES, 1e100]), "samples": 20}
        noise |= {"temperature": pick([1, 1e-320, 1e300])} if "maxent" in framework else {}
        online = {"plasticity": pick(SIZES), "initial": values, "allow_negative": True, **noise}
        attempt(wugd.evaluate, tableaux, values, framework=framework, **noise)
        attempt(wugd.acceptability, tableaux, values, framework=framework, **noise)
        rule, trials = pick(get_args(Rule)), pick([0, 3, 99])
        attempt(wugd.learn, tableaux, framework, rule, trials=trials, **online)
        attempt(wugd.rank, tableaux, pick(get_args(Algorithm)), predictions=True)
        attempt(wugd.typology, tableaux, pick(["ot", "hg"]))
        attempt(wugd.bounding, tableaux)
    # Most of these requests are sound, however odd, and must be answered.
    assert [it.__name__ for it in CHECKS if answered[it.__name__] < 20] == []
