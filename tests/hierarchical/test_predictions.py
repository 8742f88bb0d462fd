"""What a hierarchical model predicts, for the levels that it knows and for new ones."""

import json

import numpy as np
import pytest
import wugd
from scipy.integrate import quad
from scipy.special import expit, softmax
from scipy.stats import norm
from wugd import InvalidInput, Model
from wugd.formats import WordList
from wugd.grammar import Corpus
from wugd.models.hierarchy import Hierarchy

from benchmarks.hierarchical_cases import simulated


def average(function, mean, sd):
    return quad(lambda z: function(mean + sd * z) * norm.pdf(z), -9, 9)[0]


def test_known_levels_are_used_and_new_ones_averaged(trials, grammar):
    fit = wugd.fit(trials, grammar, covariate="NoE=age")
    model = Model.parse(fit.model.export(), "copy")

    def na(word, **asked):
        return wugd.predict(model, word, **asked).predictions[0].candidates[0].probability

    lead, own = fit.weights["NoE"] - fit.weights["AfterI"], fit.deviations["participant"]["p3"]
    own_lead, word = (
        own.weights["NoE"] - own.weights["AfterI"],
        fit.deviations["item"]["bip"].intercept,
    )
    people, items = (
        np.hypot(*fit.variation["participant"].sd.values()),
        fit.variation["item"].intercept_sd,
    )
    older = fit.effects[0].change * (60 - trials.age.mean())
    assert na("bip", participant="P3", given={"age": 60}) == pytest.approx(
        expit(own_lead + word + older)
    )
    assert na("pip", participant="p3") == pytest.approx(average(expit, own_lead, items))
    assert na("bip", participant="stranger") == pytest.approx(average(expit, lead + word, people))
    assert na("pip") == pytest.approx(average(expit, lead, np.hypot(people, items)))
    with pytest.raises(
        InvalidInput, match="no column 'height'; it knows participant, item and age"
    ):
        na("bip", given={"height": 2})


def test_a_word_list_gets_the_predictions_of_its_words(trials, grammar):
    """Also where the grammar has edits, and so might need lattices."""
    grammar = wugd.Grammar(grammar.text.replace("[gen]", '[gen]\ndelete = "k"'))
    model = wugd.fit(trials, grammar, sigma=10).model
    words = Corpus(grammar, WordList("words", [2], ["bip"], ["bipna"], [1.0]))
    expected = [it.probability for it in wugd.predict(model, "bip").predictions[0].candidates]
    assert model.hierarchy
    assert model.predict_corpus(words, None).probabilities == pytest.approx(expected)


def test_a_covariate_of_words_is_remembered(trials, grammar):
    trials["length"] = trials.input.map(lambda word: "bdkn".index(word[0]))
    model = wugd.fit(trials, grammar, covariate="NoE=length").model
    asked = ({}, {"length": 3}, {"length": 0})
    own, same, other = (wugd.predict(model, "nap", given=it).predictions for it in asked)
    assert own == same != other


@pytest.mark.parametrize(("size", "tolerance"), [(3, 2e-3), (6, 3e-3)])
def test_averages_over_many_candidates_are_those_of_sampling(size, tolerance):
    random = np.random.default_rng(size)
    marks = random.integers(3, size=(size, 2))
    rows = "".join(f"x,o{k},1,{a},{b}\n" for k, (a, b) in enumerate(marks))
    tableaux = wugd.read_tableaux(wugd.Source("input,output,frequency,A,B\n" + rows))
    pair = {"first": "A", "second": "B", "value": -0.6}
    people = {"levels": 9, "sd": {"A": 2, "B": 1}, "correlations": [pair]}
    items = {"levels": 9, "intercept_sd": 1.5, "kind_rule": "output"}
    hierarchy = Hierarchy.checked({"variation": {"participant": people, "item": items}})
    (found,) = wugd.predict(Model(tableaux, {"A": 1, "B": 2}, hierarchy=hierarchy), "x").predictions
    weights = random.multivariate_normal([1, 2], [[4, -1.2], [-1.2, 1]], 500_000)
    harmonies = -weights @ marks.T + random.normal(0, 1.5 / 2**0.5, (len(weights), size))
    expected = softmax(harmonies, axis=1).mean(axis=0)
    assert [it.probability for it in found.candidates] == pytest.approx(expected, abs=tolerance)


def test_a_model_of_ratings_predicts_a_persons_rating(trials, grammar):
    fit = wugd.fit(trials.drop(columns="choice").assign(output="na"), grammar, rating="score")
    own = fit.deviations["participant"]["p1"]

    def mean_rating(harmony):
        return 1 + expit(harmony - np.array(fit.thresholds)).sum()

    expected = average(
        mean_rating, own.intercept - own.weights["AfterI"], fit.variation["item"].intercept_sd
    )
    rated = wugd.predict(fit.model, "pip", participant="p1").ratings[0]
    assert (rated.output, rated.predicted) == ("pipna", pytest.approx(expected, abs=1e-6))


def test_a_file_has_the_lowest_version_that_can_hold_it(trials, grammar):
    files = (wugd.fit(trials, grammar, independent=it).model.export() for it in (True, False))
    assert [json.loads(text)["format_version"] for text in files] == [1, 2]


def test_power_is_that_of_simulated_hierarchical_tests():
    pool = [f"t{k}" for k in range(40)]
    rows = (f"t{k},a,1,1,0,0\nt{k},b,1,0,{k % 2},{k // 2 % 2}\n" for k in range(40))
    tableaux = wugd.read_tableaux(
        wugd.Source("input,output,frequency,Faith,Real,Null\n" + "".join(rows))
    )
    people = {"levels": 40, "sd": {"Faith": 1, "Null": 0.5}}
    truth = Hierarchy.checked({"variation": {"participant": people}, "participant": "participant"})
    model = Model(tableaux, {"Faith": 0.5, "Real": 1, "Null": 0.01}, hierarchy=truth)
    (found,) = wugd.power(model, "Faith", items=pool, item_sd=0.5, power=0.6).constraints
    (naive,) = wugd.power(model, "Faith", items=pool, independent=True, power=0.6).constraints
    runs = (simulated(seed, found.participants) for seed in range(150))
    tests = (wugd.drop_one(it.tableaux, choices=it.trials).tests[0] for it in runs)
    # Three standard errors of 150 runs.
    assert np.mean([it.boundary_p < 0.05 for it in tests]) == pytest.approx(0.6, abs=0.12)
    assert found.participants > 4 * naive.participants
