"""The bootstrap and the Monte Carlo test."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import wugd
from doors import Refused
from fitting.reference import Case
from pytest import approx
from samples import PLURALS, data
from scipy import stats
from small_tableaux import make
from statsmodels.stats.multitest import multipletests
from wugd.operations.inference import replicates

LEXICON = [5.39, 1.69, 1.46, 3.00, 4.04, 2.45, 1.08, 0.91, 1.73, 2.42]
# Each participant always gives one answer, so the trials are far from independent.
TRIALS = "participant,input,choice\n" + "".join(
    f"p{n},dog,{'s' if n % 3 == 0 else 'z'}\n" * 9 for n in range(30)
)


def one_choice(first, second):
    return make([[[0], [1]]], [[first, second]])


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ({"candidates": 4}, {}),
        ({"candidates": 4, "marks": "signed"}, {"allow_negative": True}),
        ({"candidates": 600}, {"sigma": 2}),
        ({"candidates": 6, "hidden": True}, {"sigma": 2, "fixed": {"C1": 0.5}}),
    ],
)
def test_each_replicate_is_the_fit_to_some_draw_of_the_inputs(shape, settings):
    case = Case.random(2, 3, constraints=2, density=0.9, **shape)
    case = Case([(*rest, 3 * seen + 1) for *rest, seen in case.tableaux])
    found = wugd.bootstrap(case.for_wugd(), unit="input", replicates=40, keep=True, **settings)
    draws = [(a, b, c) for a in range(3) for b in range(a, 3) for c in range(b, 3)]
    fits = [wugd.fit(Case([case.tableaux[i] for i in d]).for_wugd(), **settings) for d in draws]
    possible = np.array([fit.weights["C0"] for fit in fits])
    values = found.constraints[0].values
    assert len(set(np.round(values, 4))) > 3
    assert all(np.abs(possible - value).min() < 1e-5 for value in values)


def test_token_bootstrap_follows_the_binomial_distribution():
    [found] = wugd.bootstrap(one_choice(70, 30), replicates=4000, keep=True).constraints
    firsts = np.round(100 / (1 + np.exp(-np.array(found.values))))
    shares = [(firsts <= count).mean() for count in range(55, 85)]
    assert shares == approx(stats.binom.cdf(range(55, 85), 100, 0.7), abs=0.025)
    assert [found.low, found.high] == approx(np.quantile(found.values, [0.025, 0.975]))


def test_bootstrap_errors_are_near_the_sandwich_estimate(binary):
    tableaux, regression = binary(1, inputs=300)
    by_token = wugd.bootstrap(tableaux, replicates=1500)
    assert (by_token.unit, by_token.units) == ("token", 6000)
    assert [it.standard_error for it in by_token.constraints] == approx(
        regression.fit().bse, rel=0.1
    )
    by_input = wugd.bootstrap(tableaux, unit="input", replicates=1500)
    robust = regression.fit(cov_type="HC0").bse
    assert [it.standard_error for it in by_input.constraints] == approx(robust, rel=0.1)


def test_participants_are_drawn_whole(door):
    request = {"data": {"text": TRIALS}, "grammar_text": PLURALS, "unit": "participant"}
    result = door.call("bootstrap", **request, allow_negative=True, fixed={"AgreeVoiceless": 0})
    [found] = result["constraints"]
    assert (result["unit"], result["units"]) == ("participant", 30)
    assert found["weight"] == approx(math.log(2))
    # That of 30 observations, which is three times that of 270.
    assert found["standard_error"] == approx(math.sqrt(1 / 10 + 1 / 20), rel=0.15)


def test_choices_may_come_beside_tableaux(door):
    tableaux = data({"dog": [("dogz", 0, 0), ("dogs", 0, 1)]})
    choices = {"text": TRIALS.replace("participant", "Subject")}
    request = {"data": tableaux, "unit": "participant", "participant": "subject", "replicates": 9}
    result = door.call("bootstrap", choices=choices, **request)
    assert result["constraints"][0]["weight"] == approx(math.log(2))
    with pytest.raises(Refused, match="line 2: 'dog': the choice 'x' does not pick out one of"):
        door.call("bootstrap", choices={"text": "subject,input,choice\np,dog,x\n"}, **request)


def test_a_row_of_choices_may_have_a_count():
    tableaux = data({"dog": [("dogz", 0, 0), ("dogs", 0, 1)]})
    choices = wugd.Source("speaker,input,choice,count\np,dog,dogz,30\nq,dog,dogs,10\n")
    for unit, units in {"token": 40, "participant": 2}.items():
        result = wugd.bootstrap(tableaux, choices=choices, replicates=9, unit=unit)
        assert (result.units, result.constraints[0].weight) == (units, approx(math.log(3)))
    halves = wugd.Source("speaker,input,choice,count\np,dog,dogz,0.5\nq,dog,dogs,10\n")
    with pytest.raises(wugd.InvalidInput, match="a row for each trial"):
        wugd.bootstrap(tableaux, choices=halves)


def test_participants_are_the_unit_where_there_are_any(door):
    folder = Path(__file__).parents[1] / "faults/numbers"
    request = {
        "data": {"text": (folder / "se-null.csv").read_text()},
        "grammar_text": (folder / "se.toml").read_text(),
        "allow_negative": True,
    }
    drawn = door.call("bootstrap", **request, replicates=200)
    assert drawn["unit"] == door.call("cross_validate", **request)["unit"] == "participant"
    assert drawn["constraints"][0]["low"] < 0 < drawn["constraints"][0]["high"]


@pytest.mark.parametrize(
    ("text", "settings", "units"),
    [
        (TRIALS.replace("participant", "Subject ID"), {}, ("participant", "participant")),
        (TRIALS.replace("choice", "output"), {}, ("participant", "participant")),
        (TRIALS.replace("participant", "x"), {"participant": "x"}, ("participant", "participant")),
        (TRIALS + "0,god,godz\n", {"per_input": True}, ("input", "input")),
        ("participant,input,choice\np,dog,dogz\np,god,godz\n", {}, ("token", "input")),
        ("input,choice\ndog,dogz\ngod,godz\n", {}, ("token", "input")),
    ],
)
def test_the_default_unit(text, settings, units):
    given = wugd.Source(text), wugd.Grammar(PLURALS)
    drawn = wugd.bootstrap(*given, replicates=2, sigma=1, **settings)
    assert (drawn.unit, wugd.cross_validate(*given, sigma=1, **settings).unit) == units


def test_unbounded_and_undetermined_replicates_are_counted_and_not_averaged():
    tableaux = make([[[0, 0], [1, 0]], [[0, 0], [0, 1]]], [[900, 100], [1, 1]])
    result = wugd.bootstrap(tableaux, replicates=3000, allow_negative=True)
    common, rare = result.constraints
    assert (common.unbounded, common.undetermined) == (0, 0)
    missed = math.exp(-1)
    assert rare.undetermined / 3000 == approx(missed**2, abs=0.025)
    assert rare.unbounded / 3000 == approx(2 * missed * (1 - missed), abs=0.03)
    assert (rare.low, rare.high, rare.standard_error) == (None, None, None)
    assert rare.median == approx(0, abs=1e-6)
    assert ["without bound for C1" in it for it in result.warnings] == [True, False]


def test_duplicates_get_no_interval_from_the_replicates_that_put_both_at_0():
    result = wugd.bootstrap(make([[[0, 0], [1, 1]]], [[12, 7]]), replicates=200)
    assert [(it.high, it.undetermined) for it in result.constraints] == [(None, 200)] * 2


@pytest.mark.parametrize(
    ("tableaux", "settings", "message"),
    [
        (one_choice(0.5, 2), {}, "whole numbers of tokens, but 'i0' has a frequency of 0.5"),
        (one_choice(0, 0), {}, "no observations"),
        (one_choice(1e13, 1), {}, "at most 1e12 tokens"),
        (one_choice(3, 1), {"unit": "input"}, "only one input"),
        (one_choice(3, 1), {"unit": "token", "per_input": True}, "per_input counts inputs"),
        (one_choice(3, 1), {"unit": "participant"}, "a row for each trial"),
        (make([[[0] * 3, [1] * 3]], [[3, 1]]), {"replicates": 10**7}, "20,000,000 weights"),
    ],
)
def test_what_cannot_be_resampled_is_refused(tableaux, settings, message):
    with pytest.raises(wugd.WugdError, match=message):
        wugd.bootstrap(tableaux, **settings)


def test_the_answer_depends_on_the_seed_but_not_on_chunks_or_threads(monkeypatch):
    path = Path(wugd.__file__).parent / "examples/cases/turkish.txt"
    settings = {"replicates": 40, "sigma": 10, "keep": True, "unit": "input"}
    whole = wugd.bootstrap(path, **settings)
    assert wugd.bootstrap(path, seed=1, **settings).constraints != whole.constraints
    monkeypatch.setattr(replicates, "_WORK_PER_CHUNK", 1)
    assert wugd.bootstrap(path, **settings) == whole
    options = ["--replicates=40", "--sigma=10", "--keep", "--unit=input", "--json"]
    command = [sys.executable, "-m", "wugd", "bootstrap", path, *options]
    alone = subprocess.check_output(command, env=os.environ | {"RAYON_NUM_THREADS": "1"})
    assert alone.strip() == whole.to_json()


def test_monte_carlo_p_values_are_those_of_the_exact_binomial_test(door):
    tableaux = {
        "x": [("a", 30, 0, 0, 0, 0), ("b", 20, 1, 0, 0, 0)],
        "y": [("a", 48, 0, 0, 0, 0), ("b", 2, 0, 1, 0, 0)],
        "z": [("a", 37, 0, 0, 0, 0), ("b", 13, 0, 0, 1, 0)],
    }
    request = {"weights": [4, 2, 2, 1], "temperature": 2, "replicates": 3000}
    *tested, idle = door.call("monte_carlo", data=data(tableaux), **request)["constraints"]
    assert [it["verdict"] for it in tested] == ["under-learned", "over-learned", "as expected"]
    assert (idle["verdict"], idle["undetermined"], "p" in idle) == ("undetermined", 3000, False)
    for found, count in zip(tested, (30, 48, 37), strict=True):
        binomial = stats.binom(50, 1 / (1 + math.exp(-found["expected"])))
        assert found["p_under"] == approx(binomial.cdf(count), abs=0.03)
        assert found["p_over"] == approx(binomial.sf(count - 1), abs=0.03)
    adjusted = multipletests([it["p"] for it in tested], method="holm")[1]
    assert [it["adjusted_p"] for it in tested] == approx(adjusted)


def test_monte_carlo_keeps_its_level(binary):
    truth = (1.0, 0.5, 0.8)
    runs = [wugd.monte_carlo(binary(s, 10)[0], truth, replicates=39, seed=s) for s in range(120)]
    rejected = np.mean([it.p_under <= 0.1 for run in runs for it in run.constraints])
    assert rejected == approx(0.1, abs=0.05)


def test_monte_carlo_takes_a_grammars_weights_and_ranks_an_unbounded_one_highest(tmp_path):
    (tmp_path / "plurals.toml").write_text(PLURALS)
    words = [{"input": "kat", "output": "kats", "frequency": 60}]
    result = wugd.monte_carlo({"words": words}, grammar=tmp_path / "plurals.toml")
    found = result.constraints[1]
    assert (found.expected, found.weight, found.verdict) == (1, None, "over-learned")
    assert wugd.to_frame(result)["constraint"].tolist() == ["AgreeVoiced", "AgreeVoiceless"]


def test_monte_carlo_agrees_with_the_recorded_simulations(public_data):
    folder = public_data / "hungarian"
    recorded = np.loadtxt(folder / "connormayer__hu_500simuls_wts.txt", skiprows=1)
    wugs = folder / "connormayer__sample_hu_wug.txt"
    result = wugd.monte_carlo(wugs, LEXICON, temperature=1.5, replicates=5000, keep=True)
    for ours, theirs in zip(result.constraints, recorded.T, strict=True):
        error_of_median = 1.2533 * theirs.std() * math.sqrt(1 / 500 + 1 / 5000)
        assert ours.median == approx(np.median(theirs), abs=3 * error_of_median)
        assert stats.ks_2samp(ours.values, theirs).pvalue > 0.001
