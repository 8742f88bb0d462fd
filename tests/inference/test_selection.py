"""Drop-one tests, stepwise selection and the comparison of models."""

import math

import numpy as np
import pytest
import wugd
from doors import Refused
from pytest import approx
from samples import PLURALS, data
from scipy import special, stats
from small_tableaux import make
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.tools.eval_measures import aicc
from wugd.statistics.likelihood_ratio import boundary_mixture, likelihood_ratio
from wugd.studies import case

TWO = {"x": [("a", 80, 0, 0), ("b", 20, 1, 0)], "y": [("a", 82, 0, 0), ("b", 18, 1, 1)]}


@pytest.mark.parametrize("freedom", [1, 2, 3, 8, 31, 999])
def test_the_tail_of_chi_squared_is_scipys(freedom):
    statistics = [0, 1e-6, 0.5, freedom, 3 * freedom, 1300]
    ours = [likelihood_ratio(it / 2, 0, freedom, None).p for it in statistics]
    assert ours == approx(stats.chi2.sf(statistics, freedom), rel=1e-9, abs=0)


def likelihood(regression, columns):
    fit = GLM(regression.data.endog, regression.exog[:, columns], regression.family).fit()
    counts = regression.data.endog
    return counts[:, 0] @ np.log(fit.mu) + counts[:, 1] @ np.log1p(-fit.mu)


def test_dropping_each_constraint_shows_which_are_needed(door):
    result = door.call("drop_one", data=data(TWO))
    assert (result["log_likelihood"], result["aic"]) == approx((-97.17959, 198.35918), abs=1e-4)
    first, second = result["tests"]
    assert first["log_likelihood"] == approx(-116.45407, abs=1e-5)
    expected = {"log_likelihood": -97.24459, "aic": 196.48918, "chi_squared": 0.13}
    expected |= {"degrees_of_freedom": 1, "p": 0.7184, "boundary_p": 0.3592}
    assert {key: second[key] for key in expected} == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "direction"),
    [("library", "both"), ("command", "forward"), ("rest", "backward"), ("grpc", "forward")],
)
def test_stepwise_selection_finds_the_best_subset(doors, name, direction):
    result = doors[name].call("stepwise", data=data(TWO), direction=direction)
    assert (list(result["weights"]), result["dropped"]) == (["C1"], ["C2"])
    assert result["aic"] == approx(196.489, abs=1e-3)
    step = ("add", "C1") if direction == "forward" else ("drop", "C2")
    assert [(it["action"], it["constraint"]) for it in result["steps"]] == [step]


@pytest.mark.parametrize("seed", range(3))
def test_tests_and_criteria_are_those_of_logistic_regression(binary, seed):
    tableaux, regression = binary(seed, weights=(1, -0.2, 0.1, 0))
    result, whole = wugd.drop_one(tableaux, allow_negative=True), likelihood(regression, range(4))
    assert result.aicc == approx(aicc(whole, 800, 4))
    for k, test in enumerate(result.tests):
        statistic = 2 * (whole - likelihood(regression, [j for j in range(4) if j != k]))
        assert (test.chi_squared, test.p) == approx(
            (statistic, stats.chi2.sf(statistic, 1)), abs=1e-6
        )
        assert test.boundary_p is None
    [test] = wugd.compare(tableaux, ["maxent with C0", "maxent"], allow_negative=True).tests
    assert test.p == approx(stats.chi2.sf(2 * (whole - likelihood(regression, [0])), 3))


def test_stepwise_selection_recovers_the_true_constraints_and_keeps_those_it_is_told_to(binary):
    tableaux = binary(0, 100, (1, 0, 0.5, 0, 0))[0]
    assert wugd.stepwise(tableaux, criterion="bic").dropped == ["C1", "C3", "C4"]
    kept = wugd.stepwise(tableaux, criterion="bic", always=["C1"], fixed={"C4": 0.1})
    assert (kept.dropped, kept.weights["C4"], kept.parameters) == (["C3"], 0.1, 3)


def test_the_test_of_two_weights_at_the_boundary_keeps_its_level():
    # Correlated constraints, for which the mixture is far from the binomial one.
    marks = np.array([[1, 0, 0], [1, 1, 1], [1, 1, 1], [1, 1, 0], [1, 0, 1], [1, 2, 2]])
    rng, models, tests = np.random.default_rng(0), ["maxent with C0", "maxent"], []
    for firsts in rng.binomial(200, 0.7, (500, 6)):
        tableaux = make(
            [[[0, 0, 0], row] for row in marks], np.column_stack([firsts, 200 - firsts])
        )
        tests += wugd.compare(tableaux, models).tests
    assert np.mean([it.boundary_p < 0.2 for it in tests]) == approx(0.2, abs=0.05)
    assert np.mean([it.p < 0.2 for it in tests]) < 0.1


def test_the_boundary_mixture_is_the_known_one():
    assert boundary_mixture(np.diag([1.0, 4, 9])) == approx(np.array([1, 3, 3, 1]) / 8, abs=0.01)
    assert boundary_mixture([[1, 0.5], [0.5, 1]]) == approx([1 / 6, 1 / 2, 1 / 3])
    # All three of these are positive a quarter of the time.
    assert boundary_mixture(0.5 + np.eye(3) / 2)[3] == approx(1 / 4, abs=0.01)


def test_a_duplicate_adds_no_degree_of_freedom():
    tableaux = make([[[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [0, 1, 1]]], [[9, 1], [8, 2]])
    [test] = wugd.compare(tableaux, ["maxent with C0", "maxent"]).tests
    assert (test.degrees_of_freedom, test.boundary_p) == (1, None)


def test_frameworks_are_compared_on_the_same_data(door):
    tableaux = data({"x": [("a", 80, 0, 1), ("b", 20, 1, 0)]}, ["Agree(a,b)", "*C/_#"])
    models = [
        "maxent",
        "maxent with Agree(a,b)",
        "MaxEnt without Agree(a,b), *C/_#",
        "stochastic-ot",
        "ot",
    ]
    result = door.call("compare", data=tableaux, models=models)
    whole, one, none, stochastic, categorical = result["models"]
    best = 80 * math.log(0.8) + 20 * math.log(0.2)
    assert (whole["log_likelihood"], one["aic"]) == approx((best, 2 - 2 * best))
    assert none["log_likelihood"] == approx(100 * math.log(0.5))
    assert stochastic["log_likelihood"] == approx(best, abs=0.2)
    assert [it["parameters"] for it in result["models"]] == [2, 1, 0, 1, 1]
    assert ("aic" in categorical, categorical["akaike_weight"]) == (False, 0)
    assert whole["akaike_weight"] / one["akaike_weight"] == approx(math.exp(-1))
    assert result["best"] == models[1]
    pairs = [(it["simpler"], it["fuller"]) for it in result["tests"]]
    assert pairs == [(models[1], models[0]), (models[2], models[1])]
    with pytest.raises(Refused, match="no constraint is named 'Agre"):
        door.call("compare", data=tableaux, models=["maxent", "maxent with Agre(a,b)"])
    with pytest.raises(Refused, match="the frameworks are maxent, ot"):
        door.call("compare", data=tableaux, models=["maxent", "maxnet"])


def test_a_ready_model_is_scored_as_it_is(tmp_path):
    learned = wugd.learn(case("sashi-variable"), save="compared")
    result = wugd.compare(case("sashi-variable"), ["compared", "strata"])
    assert (result.models[0].name, result.models[0].weights) == ("compared@1", learned.weights)
    assert result.models[0].log_likelihood == approx(learned.log_likelihood, rel=0.01)

    (path := tmp_path / "plurals.toml").write_text(PLURALS)
    words = {"words": [{"input": "dog", "output": "dogz"}, {"input": "dog", "output": "dogs"}]}
    own, fitted = wugd.compare(words, [path, "maxent"], grammar=path).models
    assert own.log_likelihood == approx(wugd.evaluate(words, grammar=path).log_likelihood)
    assert fitted.log_likelihood == approx(2 * math.log(0.5))


def exhaustive(tableaux, direction, settings):
    """Stepwise selection by AIC, with a whole fit for every neighbour."""
    names = tableaux.constraints

    def aic(kept):
        fixed = {name: 0 for name in names if name not in kept}
        return round(wugd.fit(tableaux, fixed=fixed, **settings).aic, 6)

    kept, steps = frozenset([] if direction == "forward" else names), []
    while moves := [it for it in names if direction != "forward" or it not in kept]:
        name = min(moves, key=lambda it: (aic(kept ^ {it}), len(kept ^ {it})))
        if aic(kept ^ {name}) >= aic(kept):
            break
        kept ^= {name}
        steps.append((name, approx(aic(kept), abs=1e-5)))
    return steps


@pytest.mark.parametrize("seed", range(16))
def test_stepwise_selection_takes_the_steps_of_an_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    marks = rng.integers(1, 3, (60, 3, 10)) * (rng.random((60, 3, 10)) < rng.uniform(0.03, 0.5, 10))
    marks[..., 9] = marks[..., 8] * (rng.random((60, 3)) < 0.8)
    weights = rng.gamma(1, 0.6, 10) * (rng.random(10) < 0.6)
    counts = rng.multinomial((1, 30)[seed % 2], special.softmax(-marks @ weights, axis=1))
    settings = {"sigma": (None, None, 0.7, 5)[seed // 2 % 4], "allow_negative": seed % 3 == 0}
    tableaux, direction = make(marks, counts), ("both", "forward")[seed % 5 == 0]
    found = wugd.stepwise(tableaux, direction=direction, **settings)
    assert [(it.constraint, it.aic) for it in found.steps] == exhaustive(
        tableaux, direction, settings
    )
    for test in wugd.drop_one(tableaux, **settings).tests:
        expected = wugd.fit(tableaux, fixed={test.constraint: 0}, **settings).log_likelihood
        assert test.log_likelihood == approx(expected, abs=1e-5)
