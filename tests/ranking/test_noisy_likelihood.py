"""Rare outputs and maximum likelihood in the noisy frameworks, against SciPy and brute force."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import wugd
from pytest import approx
from scipy import integrate, optimize, special, stats
from small_tableaux import make, random_marks
from wugd.frameworks import KINDS

NUMBERS = Path(__file__).parents[1] / "faults/numbers"
NOISY = ["stochastic-ot", "noisy-hg", "linear-ot", "positive-hg", "exponential-hg"]


def by_rankings(marks, values):
    """Stochastic OT's probabilities, as a sum over every ranking."""
    grid = np.arange(min(values) - 20, max(values) + 20, 0.02)
    densities, found = stats.norm.pdf(grid, np.c_[values], 2), np.zeros(np.shape(marks)[:2])
    for order in permutations(range(len(values))):
        below = 1
        for k in reversed(order):
            below = integrate.cumulative_trapezoid(below * densities[k], grid, initial=0)
        for tableau, rows in enumerate(marks):
            keys = [[row[k] for k in order] for row in rows]
            winners = np.array([key == min(keys) for key in keys])
            found[tableau] += below[-1] * winners / winners.sum()
    return found


def by_simulation(marks, values, framework, samples=400_000):
    if framework == "stochastic-ot":
        return by_rankings(marks, values)
    weights = values + np.random.default_rng(0).normal(size=(samples, len(values)))
    floor = {"linear-ot": 0, "positive-hg": 1}.get(framework, -np.inf)
    weights = np.exp(weights) if framework == "exponential-hg" else np.maximum(weights, floor)
    found = []
    for rows in np.asarray(marks, float):
        penalties = rows @ weights.T
        excess = penalties - penalties.min(0)
        wins = np.exp(-excess) if framework == "maxent" else excess < 1e-9
        found.append((wins / wins.sum(0)).mean(1))
    return np.array(found)


def evaluated(marks, frequencies, values, framework, **settings):
    tableaux = make(marks, frequencies)
    result = wugd.evaluate(tableaux, list(values), framework=framework, **settings)
    outcomes = [it for tableau in result.predictions for it in tableau.candidates]
    pairs = np.array([(it.probability, it.standard_error or 0) for it in outcomes])
    return pairs.T.reshape(2, *np.shape(marks)[:2])


def test_a_rare_output_has_its_probability_whatever_else_is_in_the_file(door):
    text = (NUMBERS / "sot0.csv").read_text()
    others = "".join(f"\ny{n},a,1,0,0,1\n,b,0,1,0,0\n,c,0,0,1,0" for n in range(3000))
    expected = by_rankings([[[0, 0, 1], [1, 0, 0], [0, 1, 0]]], [110, 112, 100])[0, 1]
    # It needs C above A, and then B is almost surely above A too.
    assert expected == approx(stats.norm.sf(10 / 8**0.5), rel=0.01)
    for more, samples in ("", 100_000), (others, 1000):
        settings = {"framework": "stochastic-ot", "weights": [110, 112, 100], "samples": samples}
        result = door.call("evaluate", data={"text": text + more}, **settings)
        assert result["predictions"][0]["candidates"][1]["probability"] == approx(expected, 1e-3)
        assert np.isfinite(result["log_likelihood"])


@pytest.mark.parametrize("seed", range(4))
def test_stochastic_ot_is_a_sum_over_rankings_far_into_the_tails(seed):
    marks, values = random_marks(seed, 4, 5, 4), np.random.default_rng(seed).uniform(0, 25, 4)
    found, _ = evaluated(marks, np.ones((4, 5)), values, "stochastic-ot", samples=1000)
    expected = by_rankings(marks, values)
    is_rare = expected < 0.02
    assert found[is_rare] == approx(expected[is_rare], rel=1e-3, abs=0)


@pytest.mark.parametrize("gap", [40, 80])
def test_two_candidates_far_apart(gap):
    found, _ = evaluated([[[1, 0], [0, 1]]], [[1, 1]], [100 + gap, 100], "stochastic-ot")
    assert found[0, 0] == approx(stats.norm.sf(gap / 8**0.5), rel=1e-6, abs=0)


@pytest.mark.parametrize("gap", [4, 10, 25])
def test_noisy_hg_far_into_the_tails(gap):
    values = [gap, 1, 2]

    def lowest(x):
        return stats.norm.pdf(x, gap) * stats.norm.sf(x, 1) * stats.norm.sf(x, 2)

    expected, _ = integrate.quad(lowest, -10, gap + 10, epsabs=0, points=[gap / 3 + 1])
    found, errors = evaluated([np.eye(3).tolist()], [[1, 1, 1]], values, "noisy-hg", samples=1000)
    assert abs(found[0, 0] - expected) < 4 * errors[0, 0]
    assert 0 < errors[0, 0] < 0.05 * expected and found.sum() == approx(1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("framework", [*NOISY[1:], "maxent"])
def test_rare_outputs_agree_with_long_simulations(framework, seed):
    marks, values = random_marks(seed, 6, 5, 5), np.random.default_rng(seed).uniform(0, 4, 5)
    found, errors = evaluated(marks, np.ones((6, 5)), values, framework, samples=2000, noise=1)
    expected = by_simulation(marks, values, framework)
    is_rare, spread = expected < 0.02, np.sqrt(found / 400_000 + errors**2)
    assert (abs(found - expected) <= 5 * spread + 1e-9)[is_rare].all()
    assert (errors <= 0.15 * found)[is_rare & (expected > 1e-4)].all()
    assert found.sum(1) == approx(1)


def test_a_ranking_too_tangled_to_integrate_is_sampled():
    # One of 14 like candidates wins if its constraint is the lowest.
    values = [112, *[100] * 13]

    def lowest(x):
        return stats.norm.pdf(x, 112, 2) * stats.norm.sf(x, 100, 2) ** 13

    expected, _ = integrate.quad(lowest, 80, 120, epsabs=0)
    found, errors = evaluated([np.eye(14).tolist()], [[1] * 14], values, "stochastic-ot")
    assert 0 < errors[0, 0] < 0.2 * expected
    assert abs(found[0, 0] - expected) < 4 * errors[0, 0]


def test_the_best_fits_are_scipy_s_with_any_seed(doors):
    text, models = (NUMBERS / "variable.csv").read_text(), ["maxent", *NOISY[:3]]
    first, second = (
        doors[door].call("compare", data={"text": text}, models=models, seed=seed)
        for door, seed in [("rest", 1), ("grpc", 2)]
    )
    assert [it["aic"] for it in first["models"]] == [it["aic"] for it in second["models"]]
    table = np.array([line.split(",")[2:] for line in text.split()[1:]], float)
    counts, marks = table[:, 0].reshape(8, 2), table[:, 1:].reshape(8, 2, 6)
    margins = marks[:, 1] - marks[:, 0]

    def probit(values):
        leads = margins @ values / np.linalg.norm(margins, axis=1)
        return -(counts * stats.norm.logcdf(np.c_[leads, -leads])).sum()

    def ranked(values, grid=np.arange(-30, 30, 0.25)):  # noqa: B008
        z = grid - values[:, None] / 2
        below = stats.norm.logcdf(z)
        rates = np.exp(stats.norm.logpdf(z) - below)
        highest = np.exp((margins != 0) @ below)
        chances = [((side @ rates) * highest).sum(1) / 4 for side in (margins > 0, margins < 0)]
        return -(counts * np.log(np.transpose(chances))).sum()

    _, stochastic, noisy, linear = first["models"]
    best = optimize.minimize(probit, np.ones(6), bounds=[(0, None)] * 6)
    assert noisy["log_likelihood"] == approx(-best.fun, abs=1e-3)
    starts = np.random.default_rng(0).normal(0, 2, (3, 6))
    best = min(optimize.minimize(ranked, it, bounds=[(-15, 15)] * 6).fun for it in starts)
    assert stochastic["log_likelihood"] == approx(-best, abs=0.01)
    values = [linear["weights"][name] for name in text.split()[0].split(",")[3:]]
    chances = by_simulation(marks, values, "linear-ot")
    assert linear["log_likelihood"] == approx((counts * np.log(chances)).sum(), abs=0.2)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("framework", NOISY)
def test_a_fit_finds_the_grammar_that_made_the_data(framework, seed):
    marks = random_marks(seed, 8, 4, 4)
    values = np.random.default_rng(seed).uniform(1, 3.5, 4) * KINDS[framework].noise
    # With frequencies in just these proportions, no other grammar can do better.
    shares = by_simulation(marks, values, framework)
    best = 100 * (shares * np.log(shares, where=shares > 0, out=np.zeros_like(shares))).sum()
    result = wugd.compare(make(marks, 100 * shares), [framework, "maxent"])
    assert result.models[0].log_likelihood == approx(best, abs=0.1)
    assert not [it for it in result.warnings if it.startswith(framework)]


def test_an_output_that_cannot_win_leaves_no_likelihood():
    tableaux = make([[[0, 1], [1, 0], [1, 1]]], [[5, 3, 1]])
    ranked, weighted, exponential, maxent = wugd.compare(
        tableaux, ["stochastic-ot", "noisy-hg", "exponential-maxent", "maxent"]
    ).models
    assert (ranked.log_likelihood, weighted.log_likelihood < 0) == (None, True)
    assert exponential.log_likelihood == approx(maxent.log_likelihood)


@pytest.mark.parametrize("framework", NOISY)
def test_odd_little_data_get_a_likelihood_that_is_possible(framework):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        marks = rng.choice([0, 0, 0, 1, 1, 2, -1, 0.5, 1000], rng.integers(1, 4, 3))
        counts = rng.choice([0, 1, 3, 100], marks.shape[:2])
        counts[0, 0] += 1
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        found = wugd.compare(make(marks, counts), [framework, "maxent"]).models[0].log_likelihood
        assert found is None or found <= special.xlogy(counts, shares).sum() + 0.01


@pytest.mark.parametrize("framework", NOISY[:3])
def test_the_parses_of_an_output_add_up(framework):
    parses = [("a", "a1", 7), ("a", "a2", None), ("b", "b", 3)]
    candidates = [
        {"output": output, "parse": parse, "frequency": frequency, "violations": marks}
        for (output, parse, frequency), marks in zip(parses, np.eye(3).tolist(), strict=True)
    ]
    data = {"constraints": ["A", "B", "C"], "tableaux": [{"input": "x", "candidates": candidates}]}
    found = wugd.compare(data, [framework, "maxent"]).models[0]
    assert found.log_likelihood == approx(7 * np.log(0.7) + 3 * np.log(0.3), abs=0.01)
    chances = by_simulation([np.eye(3).tolist()], list(found.weights.values()), framework)
    assert chances[0, 2] == approx(0.3, abs=0.01)
