"""Standard errors, intervals and Wald tests in a fit's result."""

import copy
import json
import math
import pickle

import numpy as np
import pytest
import wugd
from fitting.reference import Case
from pytest import approx
from samples import data
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import binom, chi2
from small_tableaux import make
from statsmodels.discrete.conditional_models import ConditionalLogit

NINE_TO_ONE = math.sqrt(1 / 9 + 1 / 1)


@pytest.mark.parametrize("seed", range(5))
def test_errors_intervals_and_tests_are_those_of_logistic_regression(binary, seed):
    tableaux, regression = binary(seed, weights=(1, -0.5, 0.1, 0))
    ours, theirs = wugd.fit(tableaux, allow_negative=True), regression.fit(tol=1e-12)
    assert list(ours.standard_errors.values()) == approx(theirs.bse, rel=1e-6)
    assert [test.p for test in ours.wald.values()] == approx(theirs.pvalues, rel=1e-4)
    assert np.array([[i.low, i.high] for i in ours.intervals.values()]) == approx(
        theirs.conf_int(), abs=1e-6
    )
    assert {test.boundary_p for test in ours.wald.values()} == {None}


def test_errors_with_many_candidates_are_those_of_a_conditional_logit():
    rng = np.random.default_rng(1)
    marks = rng.integers(0, 3, (60, 4, 3))
    chosen = np.eye(4)[np.argmax(rng.gumbel(size=(60, 4)) - marks @ [1, 0.5, 0.7], axis=1)]
    groups = np.repeat(range(60), 4)
    theirs = ConditionalLogit(chosen.ravel(), -marks.reshape(-1, 3), groups=groups)
    ours = wugd.fit(make(marks, chosen))
    expected = theirs.fit(method="newton", disp=False).bse
    assert list(ours.standard_errors.values()) == approx(expected, rel=1e-4)


def test_errors_with_hidden_structure_a_prior_and_a_temperature_match_finite_differences():
    case = Case.random(3, 30, 6, 3, hidden=True)
    fit = wugd.fit(case.for_wugd(), sigma=3, temperature=2, allow_negative=True)
    at = np.array(list(fit.weights.values()))
    hessian = approx_fprime(at, lambda w: case.objective(w / 2, sigma=1.5)[1] / 2, 1e-6)
    expected = np.sqrt(np.diag(np.linalg.inv(hessian)))
    assert list(fit.standard_errors.values()) == approx(expected, rel=1e-4)


def test_intervals_cover_and_the_boundary_test_keeps_its_level(binary):
    truth, runs = {"C0": 1.0, "C1": 0.4, "C2": 0.0}, 600
    fits = [wugd.fit(binary(seed, 12, list(truth.values()), 40)[0]) for seed in range(runs)]
    for name, level in {"C0": 0.95, "C1": 0.95, "C2": 0.975}.items():
        covered = [f.intervals[name].low <= truth[name] <= f.intervals[name].high for f in fits]
        assert np.mean(covered) == approx(level, abs=3 * math.sqrt(level * (1 - level) / runs))
    rejected = np.mean([fit.wald["C2"].boundary_p < 0.1 for fit in fits])
    assert rejected == approx(0.1, abs=3 * math.sqrt(0.09 / runs))
    assert {fit.wald["C2"].boundary_p for fit in fits if fit.weights["C2"] == 0} == {1}


@pytest.mark.parametrize(
    ("others", "counts", "settings"),
    [
        ([[0, 0, 0], [0, 0, 0]], [3, 1], {}),
        ([[0, 0, 0], [0, 0, 0]], [3, 1], {"sigma": {"C1": 1}}),
        ([[0, 0, 0], [0, 1, 1]], [3, 1], {}),
        ([[0, 1, 0], [0, 0, 1]], [3, 1], {}),
        ([[0, 0, 0], [1, 1, 0]], [3, 0], {}),
        ([[0, 0, 0], [0, 1, 0]], [3, 1], {"fixed": {"C1": 2}}),
    ],
    ids=["idle", "idle with a prior", "duplicates", "opposed", "unbounded", "fixed"],
)
def test_only_a_determined_weight_has_an_error(others, counts, settings):
    fit = wugd.fit(make([[[0, 0, 0], [1, 0, 0]], others], [[9, 1], counts]), **settings)
    assert fit.standard_errors == approx({"C0": NINE_TO_ONE}, rel=1e-5)
    assert list(fit.intervals) == list(fit.wald) == ["C0"]


def test_a_weight_that_the_bounds_determine_has_an_error():
    # The third constraint is the sum of the others, and like the second would rather be negative.
    tableaux = make([[[0, 0, 0], [1, 0, 1]], [[0, 0, 0], [0, 1, 1]]], [[90, 10], [10, 90]])
    assert wugd.fit(tableaux).standard_errors == approx({"C0": NINE_TO_ONE / math.sqrt(10)})
    resampled = wugd.bootstrap(tableaux, replicates=20).constraints
    assert [it.median for it in resampled] == approx([math.log(9), 0, 0], abs=0.3)


def test_a_fit_that_stopped_short_has_no_errors(binary):
    assert wugd.fit(binary(0)[0], max_iterations=1).standard_errors == {}


@pytest.mark.parametrize(
    "read",
    [
        lambda fit: json.loads(fit.to_json())["standard_errors"],
        lambda fit: fit.model_dump()["standard_errors"],
        lambda fit: dict(fit)["standard_errors"],
        lambda fit: copy.deepcopy(fit).standard_errors,
        lambda fit: pickle.loads(pickle.dumps(fit)).standard_errors,
    ],
)
def test_errors_that_were_put_off_are_there_however_the_result_is_read(read):
    tableaux = make([[[0], [1]]], [[9, 1]])
    assert read(wugd.fit(tableaux)) == approx({"C0": NINE_TO_ONE})
    assert wugd.fit(tableaux) == wugd.fit(tableaux)


def test_every_door_gives_the_errors(door):
    fit = door.call("fit", data=data({"x": [("a", 9, 0), ("b", 1, 1)]}))
    assert fit["standard_errors"] == approx({"C1": NINE_TO_ONE})
    rises = [
        binom.logpmf(9, 10, 0.9) - binom.logpmf(9, 10, expit(end))
        for end in fit["intervals"]["C1"].values()
    ]
    assert rises == approx([chi2.ppf(0.95, 1) / 2] * 2, abs=1e-4)
    assert fit["wald"]["C1"] == approx(
        {"z": 2.08447, "p": 0.03712, "boundary_p": 0.01856}, abs=1e-5
    )
    assert fit["aicc"] == approx(fit["aic"] + 4 / 8)


def test_the_hungarian_wug_test_has_the_reference_errors(public_data):
    fit = wugd.fit(public_data / "hungarian/connormayer__sample_hu_wug.txt")
    errors = [0.3339, 0.3499, 0.1701, 0.1689, 0.2233, 0.1930, 0.1786, 0.1830, 0.1465, 0.6313]
    assert list(fit.standard_errors.values()) == approx(errors, abs=1e-4)
    p_values = [test.p for test in fit.wald.values()]
    assert p_values[5:] == approx([0, 0.015, 0.044, 0, 0.203], abs=1e-3)
