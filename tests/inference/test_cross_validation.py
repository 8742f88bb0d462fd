"""Cross-validation, against plain refits."""

import math
from collections import Counter

import numpy as np
import pytest
import wugd
from fitting.reference import Case
from pytest import approx
from samples import PLURALS, data
from scipy import stats
from small_tableaux import make, with_columns
from wugd.operations.inference import replicates
from wugd.studies import case

THREE = {
    "x": [("a", 8, 0), ("b", 2, 1)],
    "y": [("a", 6, 0), ("b", 4, 1)],
    "z": [("a", 1, 0), ("b", 0, 1)],
}


def test_leaving_out_inputs_says_so(door):
    result = door.call("cross_validate", data=data(THREE), leave_one_out=True)
    assert (result["unit"], result["units"]) == ("input", 3)
    folds = result["folds"]
    assert [fold["held_out"] for fold in folds] == ["x", "y", "z"]
    assert [fold["weights"]["C1"] for fold in folds] == approx(
        [0.55962, 1.50408, 0.84730], abs=1e-5
    )
    likelihoods = [fold["log_likelihood"] for fold in folds]
    assert likelihoods == approx([-5.63908, -8.02302, -0.35667], abs=1e-5)
    assert result["log_likelihood"] == approx(-14.01877, abs=1e-5)


def test_leaving_out_tokens_may_empty_a_tableau(door):
    result = door.call("cross_validate", data=data(THREE), unit="token", leave_one_out=True)
    assert (result["unit"], result["units"]) == ("token", 21)
    assert result["log_likelihood"] == approx(15 * math.log(14 / 20) + 6 * math.log(5 / 20))
    assert [(fold["held_out"], fold["copies"]) for fold in result["folds"]][-1] == ("z → a", 1)


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ({}, {}),
        ({}, {"per_input": True, "sigma": 3, "temperature": 2}),
        ({"marks": "signed"}, {"allow_negative": True, "fixed": {"C0": 1}}),
        ({"density": 0.1}, {}),
        ({"hidden": True}, {"sigma": 2}),
    ],
)
def test_each_fold_is_a_plain_fit_to_the_other_inputs(shape, settings):
    distinct = Case.random(5, 9, 4, 4, **shape).tableaux
    tableaux = [*distinct, *distinct[:2], *[(*rest, seen + 1) for *rest, seen in distinct[2:4]]]
    result = wugd.cross_validate(Case(tableaux).for_wugd(), leave_one_out=True, **settings)
    shared = {key: settings[key] for key in settings.keys() & {"per_input", "temperature"}}
    for i, fold in enumerate(result.folds):
        fit = wugd.fit(Case(tableaux[:i] + tableaux[i + 1 :]).for_wugd(), **settings)
        held = wugd.evaluate(Case([tableaux[i]]).for_wugd(), fit.weights, **shared)
        assert fold.log_likelihood == approx(held.log_likelihood, rel=1e-4, abs=1e-6)


def test_a_warm_start_does_not_leak_what_only_the_fold_teaches():
    tableaux = make([[[0, 0], [1, 0]], [[0, 0], [0, 1]]], [[9, 1], [99, 1]])
    result = wugd.cross_validate(tableaux, predictions=True)
    assert result.folds[1].weights == approx({"C0": math.log(9), "C1": 0})
    assert result.predictions[1].probabilities == approx({"a": 0.5, "b": 0.5})


def test_an_input_with_a_tableau_for_each_trial_is_held_out_whole():
    trials = make([[[0], [1]]] * 4, [[1, 0], [0, 1], [1, 0], [0, 1]])
    result = wugd.cross_validate(with_columns(trials, inputs=list("xxyy")))
    assert [(fold.held_out, fold.tokens) for fold in result.folds] == [("x", 2), ("y", 2)]


def test_token_folds_are_even_and_drawn_without_replacement():
    tableaux, firsts = make([[[0], [1]]], [[14, 9]]), Counter()
    for seed in range(300):
        result = wugd.cross_validate(
            tableaux, unit="token", folds=3, seed=seed, allow_negative=True
        )
        assert [fold.tokens for fold in result.folds] == [8, 8, 7]
        left = [(23 - it.tokens) / (1 + math.exp(-it.weights["C0"])) for it in result.folds]
        assert sum(left) == approx(2 * 14)
        firsts[14 - round(left[1])] += 1
    shares = np.cumsum([firsts[count] / 300 for count in range(9)])
    assert shares == approx(stats.hypergeom.cdf(range(9), 23, 14, 8), abs=0.08)


def test_participants_are_held_out_whole(door):
    trials = (
        "participant,input,choice\na,dog,dogz\na,dog,dogz\nb,dog,dogs\nc,dog,dogz\nd,dog,dogs\n"
    )
    request = {"data": {"text": trials}, "grammar_text": PLURALS, "allow_negative": True}
    result = door.call("cross_validate", unit="participant", **request)
    assert [fold["held_out"] for fold in result["folds"]] == list("abcd")
    assert result["log_likelihood"] == approx(math.log(1 / 3 * 1 / 3 * 1 / 4 * 2 / 4 * 1 / 4))


def test_sigma_is_tuned_on_the_same_folds(binary, monkeypatch):
    tableaux, sigmas = binary(0, 40, [0.3] * 12, tokens=2)[0], [0.01, 0.3, 100]
    apart = [wugd.cross_validate(tableaux, sigma=sigma, folds=20) for sigma in sigmas]
    monkeypatch.setattr(replicates, "_WORK_PER_CHUNK", 1)
    tuned = wugd.cross_validate(tableaux, sigmas=sigmas, folds=20)
    assert [it.log_likelihood for it in tuned.tuning] == [it.log_likelihood for it in apart]
    assert (tuned.sigma, tuned.warnings, tuned.folds) == (0.3, [], apart[1].folds)
    assert tuned.weights == wugd.fit(tableaux, sigma=0.3).weights
    assert "at an end" in wugd.cross_validate(tableaux, sigmas=sigmas[:2]).warnings[0]


@pytest.mark.parametrize(
    ("name", "learner"),
    [
        ("azba-richbase", {"algorithm": "bcd"}),
        ("azba-richbase", {"algorithm": "hg"}),
        ("sashi", {"algorithm": "bayesian", "a_priori": "Ident >> *s"}),
        ("sashi-variable", {"algorithm": "strata"}),
        ("sashi-variable", {"algorithm": "rcd", "most_frequent": True}),
        ("sashi-variable", {"framework": "noisy-hg", "trials": 400, "seed": 3}),
    ],
)
def test_each_fold_of_another_learner_is_its_run_on_the_other_inputs(name, learner):
    tableaux = case(name)
    result = wugd.cross_validate(tableaux, leave_one_out=True, **learner)
    algorithm = learner.get("algorithm")
    framework = learner.get("framework") or ("hg" if algorithm == "hg" else "strata")
    for number, fold in enumerate(result.folds, 1):
        is_held = np.repeat(np.array(tableaux.inputs) == fold.held_out, tableaux.outputs_per_input)
        rest = tableaux.with_frequencies(tableaux.frequencies * ~is_held)
        again = (
            wugd.rank(rest, **learner)
            if algorithm
            else wugd.learn(rest, first_run=number, **learner)
        )
        assert fold.weights == again.weights
        held = wugd.evaluate(
            tableaux.select([fold.held_out], None), again.weights, framework=framework
        )
        assert fold.log_likelihood == approx(held.log_likelihood)


def test_an_online_learner_is_validated_like_any_other(door):
    tableaux = {f"w{n}": [("a", 8, 0, 1), ("b", 2, 1, 0)] for n in range(4)}
    request = {"framework": "stochastic-ot", "folds": 2, "trials": 20_000}
    result = door.call("cross_validate", data=data(tableaux), **request)
    assert result["learner"] == "stochastic-ot, gla"
    assert result["log_likelihood"] == approx(32 * math.log(0.8) + 8 * math.log(0.2), abs=0.3)


def test_arbitrary_and_impossible_scores_are_flagged():
    tableaux = make([[[0, 1], [1, 0]]] * 3, [[1, 0], [1, 0], [0, 1]])
    assert (
        "In 1 of the 3 folds listed the training data are separable"
        in wugd.cross_validate(tableaux).warnings[-1]
    )
    tableaux = make([[[0, 1], [1, 0]]] * 2, [[1, 0], [0, 1]])
    result = wugd.cross_validate(tableaux, framework="ot", trials=100)
    assert (result.log_likelihood, result.mean_probability) == (None, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 4}, "4 folds need as many inputs, and there are 3"),
        ({"folds": 2, "leave_one_out": True}, "not both"),
        ({"sigmas": [1, 2], "sigma": 3}, "beside sigmas"),
        ({"sigma": 1, "framework": "noisy-hg"}, "for batch MaxEnt, not noisy-hg"),
        ({"algorithm": "rcd", "trials": 5}, "trials: the algorithm rcd has no such setting"),
        ({"algorithm": "rcd"}, "no grammar gives all the winners.*most_frequent"),
        ({"unit": "token", "predictions": True}, "more than once"),
    ],
)
def test_settings_that_conflict_are_refused(settings, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        wugd.cross_validate(data(THREE), **settings)
