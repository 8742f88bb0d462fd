"""Intervals and tests from the profile likelihood, against SciPy's."""

import math
from pathlib import Path

import numpy as np
import pytest
import wugd
from fitting.reference import Case
from pytest import approx
from scipy import optimize, stats
from small_tableaux import make

OPPOSED = Path(__file__).parents[1] / "faults/numbers/opposed.csv"
CRITICAL = stats.chi2.ppf(0.95, 1)


def profile(objective, weights, k, floor):
    """χ² as a function of weight k."""

    def least(bounds):
        options = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 2000}
        found = optimize.minimize(
            objective, weights, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
        return found.fun

    free = [(floor, None)] * len(weights)
    best = least(free)
    return lambda value: 2 * (least([*free[:k], (value, value), *free[k + 1 :]]) - best)


def check(fit, objective, floor):
    """An end is where χ² is critical: exactly after refits, and otherwise nearly."""
    weights = np.array(list(fit.weights.values()))
    assert fit.p_values
    for name, span in (fit.intervals | fit.limits).items():
        chi_squared = profile(objective, weights, list(fit.weights).index(name), floor)
        test = fit.chi_squared.get(name)
        for end, far in [(span.low, -60), (span.high, 60)]:
            if end is None or end == floor:
                assert chi_squared(far if end is None else end) < CRITICAL
            else:
                assert chi_squared(end) == approx(CRITICAL, rel=0.14 if test is None else 2e-3)
        if test is not None:
            assert test == approx(chi_squared(0), rel=1e-5, abs=1e-4)


def pairs(differences, counts):
    """Two-candidate tableaux, whose second candidate has so many more marks than the first."""
    differences, counts = np.array(differences, float), np.array(counts, float)
    marks = np.stack([np.maximum(-differences, 0), np.maximum(differences, 0)], axis=1)
    return Case([(it, np.arange(2), np.ones(2), n) for it, n in zip(marks, counts, strict=True)])


def test_a_decisive_constraint_with_an_opposed_one_is_significant(door):
    fit = door.call("fit", data={"text": OPPOSED.read_text()}, sigma=10)
    assert fit["intervals"]["NoCoda"] == approx({"low": 1.9959, "high": 15.0014}, abs=1e-3)
    assert fit["chi_squared"]["NoCoda"] == approx(736.08, abs=0.01)
    assert fit["p_values"]["NoCoda"] < 1e-100 and fit["p_values"]["Max"] == 1
    assert fit["wald"]["NoCoda"]["boundary_p"] == approx(0.38, abs=0.005)


def test_without_a_prior_a_weight_on_a_ridge_has_only_a_lower_end(door):
    fit = door.call("fit", data={"text": OPPOSED.read_text()})
    assert fit["limits"]["NoCoda"] == approx({"low": 1.9961}, abs=1e-3)
    assert fit["p_values"]["NoCoda"] < 1e-100


@pytest.mark.parametrize("tokens", [1, 100, 1e6])
@pytest.mark.parametrize("sigma", [None, 3, 100])
def test_opposed_constraints_among_others(tokens, sigma):
    counts = tokens * np.array([[9, 1], [6, 3], [4, 4]])
    case = pairs([[1, -1, 0], [1, -1, -1], [0, 0, 1]], counts)
    fit = wugd.fit(case.for_wugd(), sigma=sigma)
    assert fit.p_values.keys() == fit.weights.keys()
    if tokens < 1e6:
        check(fit, lambda w: case.objective(w, sigma=sigma or np.inf), 0)
    assert 0 < (fit.intervals | fit.limits)["C0"].low < fit.weights["C0"] - fit.weights["C1"]


@pytest.mark.parametrize("seed", range(12))
def test_random_tableaux(seed):
    case = Case.random(seed, (3, 8, 25)[seed % 3], 4, 3)
    sigma, floor = (None, 5)[seed % 2], (0, 0, None, None)[seed % 4]
    fit = wugd.fit(case.for_wugd(), sigma=sigma, allow_negative=floor is None)
    check(fit, lambda w: case.objective(w, sigma=sigma or np.inf), floor)


def test_with_many_tokens_a_bound_narrows_the_intervals_of_correlated_weights():
    case = pairs([[1, 1], [1, 0]], [[75_000, 25_000], [3100, 900]])
    fit = wugd.fit(case.for_wugd())
    assert fit.weights["C1"] == 0 and not fit.chi_squared
    check(fit, case.objective, 0)
    assert fit.intervals["C0"].high - fit.weights["C0"] < fit.standard_errors["C0"] / 2


def test_an_unbounded_weight_has_the_lower_end_of_a_binomial_with_no_failures():
    fit = wugd.fit(make([[[0], [1]]], [[30, 0]]))
    share = math.exp(-CRITICAL / 2 / 30)
    assert vars(fit.limits["C0"]) == {"low": approx(math.log(share / (1 - share))), "high": None}
    assert fit.chi_squared["C0"] == approx(60 * math.log(2))


def test_intervals_scale_with_the_temperature():
    tableaux = make([[[0], [1]]], [[9, 1]])
    plain, hot = (wugd.fit(tableaux, temperature=t) for t in (1, 3))
    assert vars(hot.intervals["C0"]) == approx({k: 3 * v for k, v in plain.intervals["C0"]})
    assert hot.p_values == approx(plain.p_values)
