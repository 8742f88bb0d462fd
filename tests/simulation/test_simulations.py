"""Simulations against exact expectations, single learners and SciPy."""

import csv
import math
from collections import defaultdict

import numpy as np
import pytest
import wugd
from pytest import approx
from running import command_in_process
from samples import data, otsoft
from scipy import stats
from wugd.operations.typology import simulation

VARIABLE = {
    "x": [("a", 6, 1, 0, 0), ("b", 3, 0, 1, 0), ("c", 0, 0, 0, 2)],
    "y": [("d", 1, 0, 1, 1), ("e", 2, 1, 0, 0)],
    "wug": [("f", 0, 1, 0, 0), ("g", 0, 0, 1, 0)],
}
SHARES = np.array([2 / 3, 1 / 3, 0, 1 / 3, 2 / 3])
HIDDEN = {
    "constraints": ["A", "B"],
    "tableaux": [
        {
            "input": "x",
            "candidates": [
                {"output": "a", "parse": "1", "violations": [1, 0], "frequency": 1},
                {"output": "a", "parse": "2", "violations": [0, 1], "frequency": 1},
                {"output": "b", "violations": [0, 0]},
            ],
        }
    ],
}


def duel(a, b):
    return data({"x": [("a", a, 0), ("b", b, 1)]})


def single_learners(runs, first_run=0, **settings):
    """Each run's scores, from `learn` and `evaluate`."""
    settings |= {"runs": runs, "first_run": first_run, "predictions": False}
    scores = defaultdict(list)
    for run in wugd.learn(data(VARIABLE), "maxent", **settings).runs:
        predictions = wugd.evaluate(data(VARIABLE), run.weights).predictions[:2]
        rates = np.array([c.probability for p in predictions for c in p.candidates])
        scores["sse"].append(((rates - SHARES) ** 2).sum())
        scores["kl"].append(
            stats.entropy(SHARES[:3], rates[:3]) + stats.entropy(SHARES[3:], rates[3:])
        )
        scores["retention"].append(np.minimum(rates, SHARES).sum() / 2)
        scores["success"].append(rates[0] > rates[1:3].max() + 1e-9 and rates[4] > rates[3] + 1e-9)
    return scores


def interval(estimate):
    return estimate.low, estimate.high


def test_scores_and_intervals_are_those_of_single_learners():
    settings = {"trials": 300, "plasticity": [0.5, 0.1], "seed": 2, "allow_negative": True}
    result = wugd.learnability({"p": data(VARIABLE), "q": data(VARIABLE)}, runs=30, **settings)
    ours, theirs = single_learners(30, **settings), single_learners(30, 10**9, **settings)
    for key in "sse", "kl", "retention":
        found = getattr(result.languages[0], key)
        assert found.mean == approx(np.mean(ours[key]))
        assert found.standard_deviation == approx(np.std(ours[key], ddof=1))
        assert interval(found) == approx(
            tuple(stats.ttest_1samp(ours[key], 0).confidence_interval())
        )
        welch = stats.ttest_ind(ours[key], theirs[key], equal_var=False).confidence_interval()
        assert interval(getattr(result.differences[0], key)) == approx(tuple(welch))
    successes = stats.binomtest(int(sum(ours["success"])), 30)
    assert 0 < result.languages[0].success.mean == approx(successes.statistic)
    wilson = successes.proportion_ci(method="wilson")
    assert interval(result.languages[0].success) == approx(tuple(wilson))


def test_the_interval_of_a_difference_in_success_is_newcombes():
    """His (1998) example (a), by method 10."""
    from wugd.statistics.estimates import Sample, difference_of_proportions

    samples = Sample(count=70, mean=56 / 70, squares=0), Sample(count=80, mean=48 / 80, squares=0)
    assert interval(difference_of_proportions(*samples)) == approx((0.0524, 0.3339), abs=1e-4)


def exact_chain(share, trials, generations):
    """Mean P(b) by generation, from the exact distribution of one weight that moves by ±1."""
    weights = np.arange(-trials, trials + 1)
    rates = 1 / (1 + np.exp(weights))

    def learned(heard):
        chances = (weights == 0) * 1.0
        for _ in range(trials):
            up, down = chances * rates * (1 - heard), chances * (1 - rates) * heard
            chances = chances - up - down + np.roll(up, 1) + np.roll(down, -1)
        return chances

    chances, step = learned(share), np.array([learned(rate) for rate in rates])
    for _ in range(generations):
        yield chances, rates
        chances = chances @ step


def test_chains_follow_the_exact_markov_chain():
    settings = {"trials": 8, "plasticity": 1, "allow_negative": True, "runs": 20_000}
    result = wugd.iterate({"a": duel(1, 0), "b": duel(0, 1)}, generations=4, **settings)
    found = result.languages[0]
    for generation, (chances, rates) in zip(found.generations, exact_chain(0, 8, 4), strict=True):
        assert generation.retention.mean == approx(chances @ (1 - rates), abs=0.007)
        assert generation.sse.mean == approx(chances @ (2 * rates**2), abs=0.012)
    expected = {
        ("a", "a"): approx(chances[rates < 0.5].sum(), abs=0.015),
        ("a ~ b", None): approx(chances[rates == 0.5].sum(), abs=0.015),
        ("b", "b"): approx(chances[rates > 0.5].sum(), abs=0.015),
    }
    assert {(it.outputs[0], it.language): it.share for it in found.endings} == expected
    assert found.success.mean == found.endings[0].share


def test_later_generations_hear_inputs_as_often_as_the_first():
    tableaux = {"x": [("a", 999, 0, 0), ("b", 0, 1, 0)], "y": [("c", 1, 0, 0), ("d", 0, 0, 1)]}

    def kept(word, **more):
        settings = {"trials": 200, "plasticity": 0.5, "generations": 2, "scored": [word]}
        return wugd.iterate({"l": data(tableaux)}, **settings, **more).languages[0].retention.mean

    assert kept("x") > 0.95 > 0.55 > kept("y")
    assert kept("y", per_input=True) > 0.9


@pytest.mark.parametrize("framework", ["maxent", "stochastic-ot"])
def test_chunks_and_checkpoints_do_not_change_the_result(framework, monkeypatch):
    languages = {"p": data(VARIABLE), "q": duel(3, 1)}
    settings = {"framework": framework, "trials": 100, "runs": 7, "samples": 50}

    def numbers(language):
        return language.sse.mean, language.sse.low, language.success.mean

    whole = wugd.iterate(languages, generations=2, **settings).languages
    curves = wugd.learnability(languages, checkpoints=7, **settings).languages
    monkeypatch.setattr(simulation, "_POINTS_PER_CHUNK", 6)
    pieces = wugd.iterate(languages, generations=2, **settings).languages
    for one, cut, curve in zip(whole, pieces, curves, strict=True):
        assert numbers(cut) == approx(numbers(one), rel=1e-12)
        assert cut.endings == one.endings
        assert numbers(curve) == approx(numbers(one.generations[0]), rel=1e-12)


@pytest.mark.parametrize("framework", ["ot", "hg", "stochastic-ot", "noisy-hg", "maxent"])
def test_every_framework_learns_a_consistent_language(framework):
    language = data({"x": [("a", 1, 0, 1, 0), ("b", 0, 1, 0, 0), ("c", 0, 0, 0, 1)]})
    found = wugd.learnability({"l": language}, framework=framework, trials=4000, runs=5).languages[
        0
    ]
    assert (found.success.mean, found.retention.mean) == (1, approx(1, abs=0.01))


def test_an_outputs_parses_are_summed():
    found = wugd.learnability({"l": HIDDEN}, trials=0, runs=1).languages[0]
    assert (found.retention.mean, found.kl.mean) == approx((2 / 3, math.log(1.5)))
    assert found.sse.low is None


def test_an_infinite_kl_is_left_out_with_a_warning():
    result = wugd.learnability(
        {"p": duel(1, 1), "q": duel(1, 0)}, framework="ot", trials=10, runs=3
    )
    assert [it.kl and it.kl.mean for it in result.languages] == [None, 0]
    assert (result.differences[0].kl, result.differences[0].sse.mean) == (None, 0.5)
    assert "KL is infinite, and left out, for p:" in result.warnings[0]


def test_one_file_of_languages_is_the_same_as_a_file_each(tmp_path):
    files = {
        "left.txt": "input\toutput\tfrequency\n00\t10\t3\n000\t102\t1\n",
        "right.txt": "input\toutput\tfrequency\n00\t01\t3\n000\t201\t1\n",
        "both.csv": "\ufeffLanguage;Input;Output;Frequency\r\nleft;00;10;3\r\nright;00;01;3\r\n"
        ";000;201;1\r\n\r\nleft;000;102;1\r\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    *each, both = (tmp_path / name for name in files)
    settings = {"grammar": "ngram-stress", "trials": 50, "runs": 3, "allow_negative": True}
    assert wugd.learnability(both, **settings) == wugd.learnability(each, **settings)


@pytest.mark.parametrize(
    ("command", "column", "shown"),
    [("learnability", "trial", "p − q"), ("iterate", "generation", "Ended as")],
)
def test_commands_print_tables_and_write_curves(command, column, shown, tmp_path):
    files = [tmp_path / "p.txt", tmp_path / "q.txt"]
    for file in files:
        file.write_text(otsoft(VARIABLE))
    done = command_in_process(command, *files, "--trials=100", "--runs=3", "-o", tmp_path / "o.csv")
    assert shown in done.stdout
    rows = list(csv.DictReader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), list(rows[0])[:4]) == (20, ["language", column, "sse", "sse_low"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"languages": []}, "languages: .*at least 1"),
        ({"languages": [duel(1, 0), duel(0, 1)]}, "two languages are named"),
        ({"languages": {"none": duel(0, 0)}}, "language 'none': .*nothing to learn"),
        ({"scored": ["wug"]}, "scored: no output was observed for 'wug'"),
        ({"compare": [{"first": "p", "second": "z"}]}, "no language is named 'z'"),
        ({"compare": [{"first": "p", "second": "p"}]}, "with itself"),
        ({"framework": "strata"}, "not learned online"),
        ({"runs": 10**9, "trials": 10**9}, "the limit is 1,000,000"),
        ({"checkpoints": 10**5, "languages": dict.fromkeys("abc", duel(1, 0))}, "points in all"),
    ],
)
def test_bad_requests_are_refused(settings, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        wugd.learnability(**{"languages": {"p": data(VARIABLE)}} | settings)


def test_a_long_simulation_can_be_cancelled():
    control = wugd.Control(progress=lambda *_: control.cancel())
    with pytest.raises(wugd.WugdError, match="cancelled"):
        wugd.iterate({"p": data(VARIABLE)}, trials=10**11, runs=1, control=control)
