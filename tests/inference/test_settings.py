"""Every operation that fits takes the same settings."""

import math

import pytest
import wugd
from fitting.reference import Case
from pytest import approx
from samples import data

TABLEAUX = {"dog": [("dogz", 0, 0), ("dogs", 0, 1)], "bug": [("bugz", 0, 0), ("bugs", 0, 1)]}
CHOICES = {"text": "input,choice,count\ndog,dogz,15\ndog,dogs,5\nbug,bugz,15\nbug,bugs,5\n"}
ANALYSES = {
    "fit": ({}, lambda it: it["weights"]["C1"]),
    "drop_one": ({}, lambda it: it["weights"]["C1"]),
    "stepwise": ({}, lambda it: it["weights"]["C1"]),
    "compare": (
        {"models": ["maxent", "maxent without C1"]},
        lambda it: it["models"][0]["weights"]["C1"],
    ),
    "cross_validate": ({}, lambda it: it["weights"]["C1"]),
    "bootstrap": ({"replicates": 2}, lambda it: it["constraints"][0]["weight"]),
    "monte_carlo": ({"replicates": 2, "weights": [1]}, lambda it: it["constraints"][0]["weight"]),
}


@pytest.mark.parametrize("name", ANALYSES)
def test_choices_and_a_bias_reach_the_fit(door, name):
    own, weight_in = ANALYSES[name]
    request = {"data": data(TABLEAUX), "choices": CHOICES, "method": "lbfgs", "restarts": 1, **own}
    assert weight_in(door.call(name, **request)) == approx(math.log(3))
    # A bias of 2 is as two more violations observed.
    assert weight_in(door.call(name, **request, bias={"C1": 2})) == approx(math.log(28 / 12))


def test_the_iteration_limit_and_restarts_reach_the_refits():
    tableaux = Case.random(3, 30, 6, 3, hidden=True).for_wugd()
    assert "stopped short" in wugd.drop_one(tableaux, max_iterations=0, restarts=0).warnings[-1]
    found = wugd.drop_one(tableaux, max_iterations=0, restarts=0, start=[1, 2, 3])
    assert list(found.weights.values()) == [1, 2, 3]


def test_other_learners_refuse_a_fits_settings():
    with pytest.raises(wugd.InvalidInput, match="restarts: this is for batch MaxEnt"):
        wugd.cross_validate(Case.random(1, 9, 3, 2).for_wugd(), algorithm="rcd", restarts=0)
