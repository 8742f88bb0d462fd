import os
import subprocess
import sys

import numpy as np
import pytest
import wugd
from pytest import approx
from small_tableaux import make, probabilities, random_marks, with_columns
from wugd.studies import case, table

from benchmarks import praat
from benchmarks.learning import metrical_language

STOCHASTIC = ["stochastic-ot", "noisy-hg", "maxent"]


def hidden(rows, parses_per_output, frequencies):
    outputs = list("xyz"[: len(frequencies)])
    shape = {"outputs_per_input": [len(outputs)], "parses_per_output": parses_per_output}
    return with_columns(make([rows]), outputs=outputs, frequencies=frequencies, **shape)


def test_the_update_moves_weights_towards_the_data():
    settings = {"trials": 1, "plasticity": 0.1, "initial": 1}
    results = (
        wugd.learn(make([[(0, 1), (1, 0)]]), "maxent", seed=s, **settings) for s in range(20)
    )
    erred = next(result for result in results if result.runs[0].errors)
    assert list(erred.weights.values()) == approx([1.1, 0.9])
    assert probabilities(erred)[0] == approx(0.54983, abs=1e-5)


@pytest.mark.parametrize(
    ("framework", "rule"),
    [
        *((framework, None) for framework in [*STOCHASTIC, "linear-ot", "positive-hg"]),
        ("exponential-hg", None),
        ("exponential-maxent", None),
        ("maxent", "gradient"),
    ],
)
def test_stochastic_grammars_match_frequencies_and_settle(framework, rule):
    result = wugd.learn(case("sashi-variable"), framework, rule, trials=200_000)
    assert table(result.predictions)["sha", "sa"] == approx(0.8, abs=0.025)
    assert result.converged and not result.warnings


def test_a_lasting_bias_lowers_faithfulness_without_errors_and_stops_at_zero():
    data = wugd.Source("input,output,frequency,*Coda,Max,Dep\npa,pa,1,0,0,0\n,pat,0,1,0,1")

    def values(bias):
        found = wugd.learn(data, "ot", initial=10, plasticity=0.1, trials=6401, bias=bias)
        return list(found.weights.values())

    assert values(0.01) == approx([10, 10 - 6.4, 10 - 6.4])
    assert values({"*Coda": 0.005, "Max": 1}) == approx([10 - 3.2, 0, 10])


@pytest.mark.parametrize("framework", ["ot", "hg"])
def test_categorical_grammars_settle_only_on_consistent_data(framework):
    result = wugd.learn(case("pater2008"), framework, trials=2000)
    assert result.converged and probabilities(result) == [1, 0] * 4
    result = wugd.learn(case("sashi-variable"), framework, trials=2000)
    assert not result.converged and "of trials were errors" in result.warnings[0]


def test_a_decimal_comma_is_not_taken_for_two_plasticities():
    with pytest.raises(wugd.InvalidInput, match=r"write 0\.1, not 0,1"):
        wugd.learn(case("sashi"), plasticity=[0, 1])


@pytest.mark.parametrize("settings", [{}, {"plasticity": 0.1, "trials": 100_000}])
def test_divergence_is_reported(settings):
    gla, magri = (
        wugd.learn(case("pater2008"), rule=r, runs=5, **settings) for r in ("gla", "magri")
    )
    assert gla.warnings[0].startswith("5 of 5 runs diverged")
    assert magri.converged


def test_a_learner_stopped_early_says_that_it_had_not_settled():
    [run] = wugd.learn(case("sashi"), plasticity=0.001, trials=4000).runs
    assert run.status == "unsettled"


def test_the_gradient_rule_reaches_the_batch_optimum():
    counts = np.random.default_rng(0).integers(1, 20, (6, 11))
    tableaux = make(random_marks(0, 6, 11, 4, (0, 0, 1, 2, -1, 0.3)), counts)
    settings = {"plasticity": [0.1, 0.01, 0.001, 0.0001], "trials": 400_000, "allow_negative": True}
    online = wugd.learn(tableaux, "maxent", "gradient", **settings)
    assert online.weights == approx(wugd.fit(tableaux, allow_negative=True).weights, abs=0.02)


def test_the_gradient_with_hidden_structure_is_the_likelihoods():
    tableaux = hidden([(0, 1, 2), (1, 0, 2), (2, 0.5, 3), (0, 0, 4)], [2, 2], [1, 0])
    tableaux, start = with_columns(tableaux, multiplicities=[1, 3, 2, 1]), np.array([1, 0.5, 0.7])
    moved = wugd.learn(tableaux, "maxent", "gradient", trials=1, plasticity=0.1, initial=start)
    for step, weight, before in zip(np.eye(3) * 1e-6, moved.weights.values(), start, strict=True):
        high, low = (
            wugd.evaluate(tableaux, start + sign * step).log_likelihood for sign in (1, -1)
        )
        assert weight - before == approx(0.1 * (high - low) / 2e-6, abs=1e-7)


@pytest.mark.parametrize("framework", STOCHASTIC)
def test_robust_parsing_takes_the_best_parse_and_expected_parsing_a_likely_one(framework):
    # The heard form's parses differ on C0 and C1, and its rival always has fewer marks than one.
    tableaux = hidden([(1, 0, 0), (0, 1, 0), (0, 0, 1)], [2, 1], [1, 0])
    settings = {"trials": 1, "plasticity": 1, "initial": [21, 20, 19], "runs": 6000}

    def blamed_first(parsing):
        runs = wugd.learn(tableaux, framework, parsing=parsing, **settings).runs
        return np.mean([run.weights["C0"] < 21 for run in runs if run.errors])

    rates = probabilities(wugd.evaluate(make([np.eye(3)]), [21, 20, 19], framework=framework))
    assert blamed_first("expected") == approx(rates[0] / (rates[0] + rates[1]), abs=0.025)
    rng = np.random.default_rng(0)
    noise = {"stochastic-ot": 2, "noisy-hg": 1, "maxent": 0}[framework]
    points = rng.normal([21, 20, 19], noise, (100_000, 3))
    erring = points[points.argmin(axis=1) == 2]
    assert blamed_first("robust") == approx(np.mean(erring[:, 0] < erring[:, 1]), abs=0.025)


@pytest.fixture(scope="module")
def metrical_stress():
    return praat.for_wugd(metrical_language())


@pytest.mark.parametrize("framework", STOCHASTIC)
def test_feet_are_learned_from_stress_alone(metrical_stress, framework):
    result = wugd.learn(metrical_stress, framework, samples=1000)
    heard = np.array(probabilities(result))[metrical_stress.frequencies > 0]
    assert len(heard) == 62 and heard.min() > 0.9


def test_runs_repeat_from_their_seed_and_number_however_they_are_split():
    def learn(**settings):
        return wugd.learn(case("sashi-variable"), trials=1001, **settings).runs

    whole = learn(seed=3, runs=4)
    assert learn(seed=3, runs=2, first_run=2) == whole[2:]
    assert learn(seed=3, checkpoints=7)[0].weights == whole[0].weights != whole[1].weights
    assert learn(seed=4)[0].weights != whole[0].weights


def test_threads_do_not_change_the_answer():
    script = (
        "import wugd, wugd.studies as s;"
        "print(wugd.learn(s.case('azba'), trials=999, runs=5), wugd.typology(s.case('azba')))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"RAYON_NUM_THREADS": n}
        )
        for n in "13"
    }
    assert len(outputs) == 1


def test_every_trial_runs_and_the_curve_records_them():
    # The heard form always loses, so that each trial takes one step.
    settings = {"trials": 10, "plasticity": [1, 0.1, 0.01], "checkpoints": 2, "noise": 0}
    [run] = wugd.learn(make([[(1,), (0,)]]), rule="gla", **settings).runs
    assert [(point.trial, point.errors) for point in run.curve] == [(5, 5), (10, 5)]
    assert [point.weights["C0"] for point in run.curve] == approx([96.8, 96.66])


def test_initial_values_go_by_name_then_class_then_default():
    initial = {"default": 7, "by_name": {"Id-stop": 3}}
    result = wugd.learn(case("azba"), trials=0, initial=initial, initial_faithfulness=0)
    assert list(result.weights.values()) == [7, 7, 7, 3, 0, 0, 0]


def test_floors_rates_and_fixed_rankings_hold():
    tableaux = make([[(0, 1, 1), (1, 0, 0)]])
    assert wugd.learn(tableaux, "maxent").weights["C1"] == 0
    assert wugd.learn(tableaux, "maxent", allow_negative=True).weights["C1"] < 0
    assert wugd.learn(tableaux, rates={"C0": 0}).weights["C0"] == 100
    for framework, gap in ("stochastic-ot", 20), ("maxent", 1):
        [run] = wugd.learn(tableaux, framework, a_priori="C1 >> C2 >> C0", checkpoints=50).runs
        for weights in (point.weights for point in run.curve):
            assert min(weights["C1"] - weights["C2"], weights["C2"] - weights["C0"]) > gap - 1e-9


def test_data_in_file_order_with_ties_as_errors():
    tableaux = make([[(0, 1, 0), (1, 0, 0)], [(0, 0, 1), (0, 1, 0)]])
    [run] = wugd.learn(tableaux, "hg", order="file", trials=8, checkpoints=4).runs
    assert [point.errors for point in run.curve] == [2, 2, 0, 0]
    assert list(run.weights.values()) == [2, 1, 0]


def test_a_long_run_reports_progress_and_can_be_cancelled():
    control = wugd.Control(progress=lambda *_: control.cancel())
    with pytest.raises(wugd.WugdError, match="cancelled"):
        wugd.learn(case("sashi"), trials=10**11, runs=3, control=control)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"initial": [1, 2]}, "initial: 2 given, but there are 4 constraints"),
        ({"framework": "strata"}, "not learned online"),
        ({"rule": "gradient"}, "only MaxEnt gives"),
        ({"framework": "maxent", "ties_are_errors": True}, "no ties"),
        ({"framework": "maxent", "initial": -1}, "below the floor"),
        ({"plasticity": [1, -1]}, "a plasticity must be"),
        ({"runs": 10**6, "checkpoints": 10**6}, "MB of memory"),
        ({"seed": -1}, "seed: should be"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        wugd.learn(case("sashi"), **settings)
