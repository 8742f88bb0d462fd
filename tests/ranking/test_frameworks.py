from itertools import product
from math import erf, exp, sqrt

import numpy as np
import pytest
import wugd
from pytest import approx
from small_tableaux import (
    lightest_total,
    make,
    margins_of,
    optimal,
    probabilities,
    random_marks,
    rankings,
    with_columns,
)
from wugd.studies import case

SIGNED = (0, 0, 0, 1, 2, -1, 0.5, 0.1)


def evaluate(tableaux, weights, framework, **settings):
    return probabilities(wugd.evaluate(tableaux, weights, framework=framework, **settings))


def shares(marks, orders):
    wins = np.zeros(np.shape(marks)[:2])
    for order, (i, rows) in product(orders, enumerate(marks)):
        winners = optimal(rows, order)
        wins[i, winners] += 1 / len(winners)
    return list(wins.ravel() / len(orders))


@pytest.mark.parametrize("candidates", [2, 5, 64, 65, 150])
def test_ot_and_hg_pick_the_plainly_best_candidates(candidates):
    for seed in range(10):
        marks = random_marks(seed, 3, candidates, 9, SIGNED)
        values = np.random.default_rng(seed).permutation(9) * 100.0
        expected = shares(marks, [np.argsort(-values)])
        assert evaluate(make(marks), values, "ot") == approx(expected)
        sampled = evaluate(make(marks), values, "stochastic-ot", samples=200)
        assert np.greater(sampled, 1e-9).tolist() == np.greater(expected, 0).tolist()
        penalties = np.round(np.array(marks) @ values, 6)[..., None].tolist()
        assert evaluate(make(marks), values, "hg") == approx(shares(penalties, [[0]]))


def test_ot_pools_the_marks_of_constraints_with_equal_values():
    tableaux = make([[(2, 0, 0), (0, 1, 5), (0.1, 0.9, 6)]])
    assert evaluate(tableaux, [5, 5, 1], "ot") == [0, 1, 0]


def test_a_tiny_noise_orders_equal_values_fairly():
    found = evaluate(make([np.eye(3)]), 100, "stochastic-ot", noise=1e-9)
    assert found == approx([1 / 3] * 3, abs=0.005)


def test_hg_ties_despite_rounding_and_sees_light_marks_behind_heavy_ones():
    assert evaluate(make([[(1, 1, 0), (0, 0, 1)]]), [0.1, 0.2, 0.3], "hg") == [0.5, 0.5]
    assert evaluate(make([[(1, 1), (1, 0), (2, 0)]]), [1e30, 1e-3], "hg") == [0, 1, 0]


@pytest.mark.parametrize("seed", range(40))
def test_strata_and_partial_orders_are_counted_exactly(seed):
    rng = np.random.default_rng(seed)
    marks, values = random_marks(seed, 3, 5, 6), rng.choice([1, 2, 2, 2], 6)
    order = rng.permutation(6)
    pairs = [order[np.sort(rng.choice(6, 2, replace=False))] for _ in range(seed % 5)]
    pairs = [(high, low) for high, low in pairs if values[high] >= values[low]]
    strata = [(a, b) for a in range(6) for b in range(6) if values[a] > values[b]]
    a_priori = [f"C{high} >> C{low}" for high, low in pairs]
    found = evaluate(make(marks), values, "strata", a_priori=a_priori)
    assert found == approx(shares(marks, rankings(6, strata + pairs)), abs=1e-12)


def test_rates_under_a_partial_ranking():
    tableaux = make([[(1, 0, 0), (0, 1, 1)]])
    assert evaluate(tableaux, 0, "strata")[0] == approx(4 / 6)
    assert evaluate(tableaux, 0, "strata", a_priori="C0 >> C1")[0] == approx(1 / 3)


def test_a_large_stratum_is_counted_without_listing_its_orders():
    tableaux = make([[[1] * 30 + [0] * 70, [0] * 30 + [1] * 70]])
    assert evaluate(tableaux, 0, "strata") == approx([0.7, 0.3])


@pytest.mark.parametrize("framework", ["stochastic-ot", "noisy-hg"])
def test_two_candidates_are_exact_and_agree_with_sampling(framework):
    pair, values = [(1, 0, 2, 0), (0, 1, 0, 0.5)], [10, 11, 9.5, 12]
    exact = wugd.evaluate(make([pair]), values, framework=framework)
    sampled = wugd.evaluate(make([[*pair, (9, 9, 9, 9)]]), values, framework=framework)
    first = sampled.predictions[0].candidates[0]
    assert exact.samples is None and sampled.samples == 100_000
    assert probabilities(exact)[0] == approx(first.probability, abs=4 * first.standard_error + 1e-4)


def test_one_constraint_against_another_follows_the_normal_curve():
    expected = (1 + erf(3 / (2 * sqrt(2)) / sqrt(2))) / 2
    found = evaluate(make([[(0, 1), (1, 0)]]), [103, 100], "stochastic-ot")
    assert found[0] == approx(expected, abs=1e-9)


def test_samples_repeat_from_a_seed_whatever_else_is_asked_and_carry_their_error():
    marks = random_marks(1, 2)
    runs = [evaluate(make(marks), 1, "noisy-hg", seed=seed, samples=400) for seed in range(200)]
    assert evaluate(make(marks[1:]), 1, "noisy-hg", seed=0, samples=400) == runs[0][4:]
    result = wugd.evaluate(make(marks), 1, framework="noisy-hg", samples=400)
    likeliest = max(result.predictions[0].candidates, key=lambda c: c.probability)
    spread = np.std(runs, axis=0)[np.argmax(runs[0][:4])]
    assert spread == approx(likeliest.standard_error, rel=0.25)


@pytest.mark.parametrize("framework", ["ot", "strata", "stochastic-ot", "hg", "noisy-hg"])
def test_parses_add_up_and_ties_go_by_multiplicity(framework):
    tableaux = with_columns(
        make([[(1, 0), (1, 0), (1, 0), (1, 1)]]),
        outputs_per_input=[2],
        outputs=["x", "y"],
        frequencies=[1, 0],
        parses_per_output=[2, 2],
        multiplicities=[1, 2, 1, 50],
    )
    assert evaluate(tableaux, 20, framework) == approx([0.75, 0.25], abs=0.005)


def test_noisy_maxent_samples_with_temperature_and_multiplicity():
    counts = [1.0 + j % 3 for j in range(20)]
    tableaux = with_columns(make([[(j / 4,) for j in range(20)]]), multiplicities=counts)
    odds = np.array([count * exp(-j / 4 * 3 / 2) for j, count in enumerate(counts)])
    found = evaluate(tableaux, 3, "maxent", noise=1e-9, temperature=2)
    assert found == approx(odds / odds.sum(), abs=0.005)


def test_an_observed_output_that_cannot_win_has_no_likelihood():
    result = wugd.evaluate(make([[(1,), (0,)]]), 1, framework="ot")
    assert result.log_likelihood is None


@pytest.mark.parametrize("seed", range(15))
def test_bounding_agrees_with_brute_force(seed):
    [rows] = marks = random_marks(seed, 1, 7, 3, (0, 1, 2, 3))
    winners = {j for order in rankings(3) for j in optimal(rows, order)}
    for j, standing in enumerate(wugd.bounding(make(marks))):
        simply = any(row != rows[j] and np.all(np.less_equal(row, rows[j])) for row in rows)
        assert standing.bounded == (
            "no" if j in winners else "simply" if simply else "collectively"
        )
        assert standing.wins_in_hg == (lightest_total(margins_of(marks, [j])) is not None)
        field = [rows[j], *(rows[ord(rival) - ord("a")] for rival in standing.bounded_by)]
        assert j in winners or all(0 not in optimal(field, order) for order in rankings(3))


@pytest.mark.parametrize("framework", ["stochastic-ot", "noisy-hg"])
def test_a_tableau_is_sampled_alike_alone_and_among_many(framework):
    marks = np.random.default_rng(0).poisson(0.7, (20, 5, 4))
    marks[::3, 1] = marks[::3, 0]

    def sampled(some):
        tableaux = wugd.tableaux_from_arrays(some, np.ones(some.shape[:2]))
        found = wugd.evaluate(tableaux, [3, 2, 2, 1], framework=framework, samples=500, seed=1)
        return [prediction.probabilities for prediction in found.predictions]

    assert sampled(marks) == [sampled(one[None])[0] for one in marks]


def test_pairwise_acceptability_is_boersmas():
    scores = wugd.acceptability(case("german"), [105, 98, 98])
    assert [round(100 * score.acceptability) for score in scores] == [100, 66, 34, 0]


@pytest.mark.parametrize("seed", range(10))
def test_strictness_bands_agree_with_trying_points(seed):
    [rows] = marks = random_marks(seed, 1, 5, 3)
    lows = np.random.default_rng(seed).integers(0, 10, 3)
    grades = ["*"] * 5
    for grade, reach in ("??", 2), ("?", 1), ("perfect", 0):
        spans = [
            np.arange(low - reach + 0.1, low + 1 + reach, 0.25) + k / 100
            for k, low in enumerate(lows)
        ]
        for order in {tuple(np.argsort(points)[::-1]) for points in product(*spans)}:
            for j in optimal(rows, order):
                grades[j] = grade
    cores = {f"C{k}": (int(low), int(low) + 1) for k, low in enumerate(lows)}
    assert [judgment.grade for judgment in wugd.bands(make(marks), cores)] == grades


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"framework": "hg", "temperature": 2}, "temperature: MaxEnt has one"),
        ({"framework": "strata", "noise": 1}, "counted exactly"),
        ({"framework": "ot", "a_priori": "C0 >> C1"}, "strata takes a partial order"),
        ({"framework": "strata", "a_priori": "C0 >> C1 >> C0"}, "circle: C. ≫ C. ≫ C."),
        ({"framework": "strata", "a_priori": "C0 >> C1"}, "its value is lower"),
        ({"framework": "strata", "a_priori": [("C0",)]}, "write a ranking as"),
        ({"framework": "strata", "a_priori": "C0 > C1"}, "neither a file nor a ranking"),
        ({"framework": "praat"}, "framework: should be"),
    ],
)
def test_settings_that_do_not_fit_are_refused(settings, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        wugd.evaluate(make([[(1, 0), (0, 1)]]), [1, 2], **settings)
