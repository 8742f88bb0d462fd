from itertools import product

import numpy as np
import pytest
import wugd
from parselmouth import PraatError
from parselmouth.praat import call, run
from pytest import approx
from small_tableaux import messages, probabilities, random_marks

from benchmarks import praat

RULES = {
    "gla": "Symmetric all",
    "symmetric-skippable": "Symmetric all (skippable)",
    "weighted-uncancelled": "Weighted uncancelled",
    "weighted-all": "Weighted all",
    "demotion-only": "Demotion only",
    "edcd": "EDCD",
    "edcd-vacation": "EDCD with vacation",
    "highest-down": "Weighted all up, highest down",
    "highest-down-2012": "Weighted all up, highest down (2012)",
    "high-down": "Weighted all up, high down",
    "magri": "Weighted all up, high down (2012)",
}


@pytest.fixture(autouse=True)
def _seeded():
    run("random_initializeWithSeedUnsafelyButPredictably(7)")


def mistakes(framework):
    """Pairs and values under which the learner all but certainly picks the second candidate."""
    for seed in range(40):
        tableaux = messages(random_marks(seed, 1, 2, 6))
        # Praat loses a small exponential beside a vast one, so those values stay close.
        gap = 3 if framework.startswith("exponential") else 30
        values = ((np.random.default_rng(seed).permutation(6) + 1) * gap).tolist()
        result = wugd.evaluate(praat.for_wugd(tableaux), values, framework=framework, noise=0)
        if probabilities(result)[0] < 1e-9:
            yield tableaux, values


def one_update(tableaux, values, framework, rule, **more):
    settings = {"noise": 0, "trials": 1, "plasticity": 0.5, "initial": values, "predictions": False}
    return wugd.learn(praat.for_wugd(tableaux), framework, rule, **settings, **more)


@pytest.mark.filterwarnings("ignore::parselmouth.PraatWarning")
@pytest.mark.parametrize(("framework", "rule"), list(product(praat.STRATEGIES, RULES)))
def test_single_updates(framework, rule):
    compared = 0
    for tableaux, values in mistakes(framework):
        grammar = praat.grammar(tableaux, values, framework)
        try:
            call(grammar, "Learn one", "i0", "a", 0.0, RULES[rule], 0.5, 0.0, False)
        except PraatError as error:
            # With weights the heard form can lose though the highest constraint prefers it.
            assert "Adult form wins" in str(error)
            continue
        theirs = np.subtract(praat.values(grammar), values)
        heard, produced = (np.array(candidate.violations) for candidate in tableaux[0].candidates)
        if rule.startswith("highest-down") and framework != "stochastic-ot":
            # Praat raises the offender here, against the rule's name.
            theirs[heard > produced] *= -1
        if rule == "weighted-all" and framework != "stochastic-ot" and produced.any():
            # Where both forms have marks, Praat multiplies the rise by the heard form's too.
            theirs -= 0.5 * produced * np.maximum(heard - 1, 0) / np.count_nonzero(produced)
        ours = one_update(tableaux, values, framework, rule).weights.values()
        assert np.subtract(list(ours), values) == approx(theirs)
        compared += 1
    assert compared >= 10


@pytest.mark.parametrize("framework", praat.STRATEGIES)
def test_symmetric_one_makes_the_same_set_of_updates(framework):
    tableaux, values = next(mistakes(framework))
    theirs = set()
    for _ in range(60):
        grammar = praat.grammar(tableaux, values, framework)
        call(grammar, "Learn one", "i0", "a", 0.0, "Symmetric one", 0.5, 0.0, False)
        theirs.add(tuple(praat.values(grammar)))
    runs = one_update(tableaux, values, framework, "symmetric-one", runs=60).runs
    assert {tuple(run.weights.values()) for run in runs} == theirs


@pytest.mark.parametrize("framework", praat.STRATEGIES)
@pytest.mark.parametrize("noise", [0.0, 2.0])
def test_output_distributions(framework, noise):
    tableaux, values = messages(random_marks(5, 4, 5, 5)), [1.5, 0.25, -0.5, 1.5, 0.75]
    theirs = praat.rates(praat.grammar(tableaux, values, framework), 40_000, noise)
    ours = wugd.evaluate(praat.for_wugd(tableaux), values, framework=framework, noise=noise)
    assert probabilities(ours) == approx(theirs, abs=0.012)


@pytest.mark.parametrize("framework", ["stochastic-ot", "noisy-hg"])
def test_robust_parsing_on_the_metrics_grammar(framework):
    tableau = praat.tableaux(praat.metrics())[40]
    outputs = sorted({candidate.output for candidate in tableau.candidates})
    for seed in range(8):
        rng = np.random.default_rng(seed)
        values, heard = rng.uniform(20, 100, 12).tolist(), outputs[rng.integers(len(outputs))]
        for candidate in tableau.candidates:
            candidate.frequency = float(candidate.output == heard)
        grammar = praat.grammar([tableau], values, framework)
        call(
            grammar,
            "Learn one from partial output",
            heard,
            0.0,
            "Symmetric all",
            0.5,
            0.0,
            False,
            1,
        )
        # Some parses tie, and each program picks among them at random.
        runs = one_update(
            [tableau], values, framework, "gla", parsing="robust", runs=20, ties_are_errors=False
        ).runs
        assert any(list(run.weights.values()) == approx(praat.values(grammar)) for run in runs)
