"""Extreme and degenerate input gets a sound result or a refusal, and never a crash."""

from contextlib import suppress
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


def check(result):
    for prediction in result.predictions or []:
        assert sum(c.probability for c in prediction.candidates) == approx(1)


@pytest.mark.parametrize("seed", range(7))
def test_every_operation(seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    for _ in range(40):
        tableaux, framework = odd_tableaux(rng), pick(get_args(FrameworkName))
        values = rng.choice(VALUES, len(tableaux.constraints)).tolist() or 0
        noise = {"noise": pick([None, None, *SIZES, 1e100]), "samples": 20}
        noise |= {"temperature": pick([1, 1e-320, 1e300])} if "maxent" in framework else {}
        online = {"plasticity": pick(SIZES), "initial": values, "allow_negative": True, **noise}
        with suppress(wugd.InvalidInput):
            check(wugd.evaluate(tableaux, values, framework=framework, **noise))
        with suppress(wugd.InvalidInput):
            wugd.acceptability(tableaux, values, framework=framework, **noise)
        with suppress(wugd.InvalidInput):
            check(
                wugd.learn(
                    tableaux, framework, pick(get_args(Rule)), trials=pick([0, 3, 99]), **online
                )
            )
        with suppress(wugd.InvalidInput):
            check(wugd.rank(tableaux, pick(get_args(Algorithm)), predictions=True))
        with suppress(wugd.InvalidInput):
            assert len(wugd.typology(tableaux, pick(["ot", "hg"])).languages) >= 1
        with suppress(wugd.InvalidInput):
            wugd.bounding(tableaux)
