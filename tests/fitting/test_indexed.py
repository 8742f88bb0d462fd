"""Constraints that are indexed to words, and other rare ones, against dense linear algebra."""

import numpy as np
import pytest
import wugd
from fitting.reference import Case
from inference.test_intervals import CRITICAL, profile
from pytest import approx
from scipy import optimize, sparse, special


def lexicon(seed, words, *, candidates=2, forms=1, indexed=1, hidden=False, fractional=False):
    """Four general constraints, and some for each word, which has `forms` tableaux."""
    rng = np.random.default_rng(seed)
    weights = np.r_[rng.gamma(2, 0.3, 4), rng.normal(0, 1, words * indexed)]
    tableaux = []
    for word in np.repeat(range(words), forms):
        size = 300 if candidates > 2 and word == 3 else rng.integers(2, candidates + 1)
        marks = np.zeros((size, len(weights)))
        marks[:, :4] = rng.integers(0, 3, (size, 4))
        own = marks[:, 4 + word * indexed :][:, :indexed]
        own[:5] = rng.integers(0, 2, own[:5].shape) if indexed > 1 else 0
        own[:2, 0] = 0, 1
        marks *= rng.uniform(0.5, 1.5, marks.shape) if fractional else 1
        outputs = (np.arange(size) + 1) // 2 if hidden else np.arange(size)
        shares = np.bincount(outputs, special.softmax(-marks @ weights))
        counts = rng.multinomial(rng.integers(1, 40), shares / shares.sum())
        tableaux.append((marks, outputs, np.ones(size), counts))
    return Case(tableaux)


def hessian(case, weights, sigma):
    def covariance(marks):
        shares = special.softmax(-marks @ weights)
        centred = marks - shares @ marks
        return centred.T * shares @ centred

    total = np.eye(case.width) / sigma**2
    for marks, outputs, _, counts in case.tableaux:
        total += counts.sum() * covariance(marks)
        for output in np.flatnonzero(counts):
            total -= counts[output] * covariance(marks[outputs == output])
    return total


SHAPES = {
    "one a word": (120, {}),
    "paradigms": (110, {"forms": 2, "candidates": 4}),
    "three a word": (50, {"indexed": 3, "candidates": 5, "fractional": True}),
    "hidden structure": (110, {"candidates": 5, "hidden": True}),
}


@pytest.mark.parametrize("floor", [0, None])
@pytest.mark.parametrize("shape", SHAPES)
def test_weights_and_covariances(shape, floor):
    words, settings = SHAPES[shape]
    case = lexicon(1, words, **settings)
    fit = wugd.fit(case.for_wugd(), sigma=2, allow_negative=floor is None, restarts=0)
    weights = np.array(list(fit.weights.values()))
    value, slopes = case.objective(weights, sigma=2)
    assert (fit.method, fit.converged, fit.objective) == ("newton", True, approx(value, rel=1e-10))
    assert np.where(weights == floor, np.minimum(slopes, 0), slopes) == approx(0, abs=1e-5)
    curvature = hessian(case, weights, 2)
    if np.linalg.eigvalsh(curvature)[0] > 0:
        expected = np.linalg.inv(curvature)
        used = np.flatnonzero(np.diag(curvature) > 0.25 + 1e-12)
        errors = [fit.standard_errors[f"C{k}"] for k in used]
        assert errors == approx(np.sqrt(np.diag(expected))[used], rel=1e-6)
        cells = np.ix_(used, used)
        np.testing.assert_allclose(fit.covariance[cells], expected[cells], atol=1e-8)
    else:
        assert settings["hidden"] and floor == 0
    again = wugd.fit(case.for_wugd(), sigma=2, allow_negative=floor is None, method="lbfgs")
    assert again.objective <= fit.objective + 1e-6


def arrays(case):
    marks, _, _, counts = map(np.concatenate, zip(*case.tableaux, strict=True))
    return sparse.csr_array(marks), counts, np.array([len(it[0]) for it in case.tableaux])


def objective(marks, counts, sizes, sigma):
    starts = np.cumsum(sizes) - sizes
    tokens = np.repeat(np.add.reduceat(counts, starts), sizes)

    def at(weights):
        harmonies = -(marks @ weights)
        logs = harmonies - np.repeat(np.logaddexp.reduceat(harmonies, starts), sizes)
        slopes = marks.T @ (counts - tokens * np.exp(logs)) + weights / sigma**2
        return weights @ weights / sigma**2 / 2 - counts @ logs, slopes

    return at


@pytest.mark.parametrize(("indexed", "floor"), [(1, None), (1, 0), (2, 0)])
def test_intervals_of_a_large_lexicon_are_those_of_the_profile(indexed, floor):
    marks, counts, sizes = arrays(lexicon(2, 900, indexed=indexed))
    tableaux = wugd.tableaux_from_arrays(marks, counts, sizes=sizes)
    fit = wugd.fit(tableaux, sigma=3, allow_negative=floor is None)
    assert not fit.approximate
    weights, names = np.array(list(fit.weights.values())), list(fit.weights)
    for k in [k for k in (0, *range(4, 12)) if names[k] in fit.intervals]:
        chi_squared = profile(objective(marks, counts, sizes, 3), weights, k, floor)
        for end in vars(fit.intervals[names[k]]).values():
            if end == floor:
                assert chi_squared(end) < CRITICAL
            else:
                assert chi_squared(end) == approx(CRITICAL, rel=0.05)


def test_without_a_prior_indexed_weights_are_unbounded_or_trade_off():
    case = lexicon(3, 150)
    fit = wugd.fit(case.for_wugd(), allow_negative=True)
    # Only a word that no general constraint bears on, and that varies, determines its own weight.
    determined = {
        f"C{4 + word}": np.sqrt((1 / counts).sum())
        for word, (marks, _, _, counts) in enumerate(case.tableaux)
        if counts.all() and (marks[0, :4] == marks[1, :4]).all()
    }
    assert (fit.stopped, fit.standard_errors) == ("unbounded", approx(determined))


def test_duplicates_and_idle_constraints_are_found_among_indexed_ones():
    marks, counts, sizes = arrays(lexicon(4, 150))
    shared = np.zeros((marks.shape[0], 1))
    shared[:2] = 1
    marks = sparse.hstack([marks, marks[:, [9]], shared])
    fit = wugd.fit(wugd.tableaux_from_arrays(marks, counts, sizes=sizes), sigma=3)
    alike, duplicates = fit.warnings
    assert alike.startswith("C156 ") and duplicates.startswith("C10 and C155 ")


def test_an_indexed_lexicon_is_resampled_as_its_tableaux_would_be_refitted():
    tableaux = lexicon(5, 120).for_wugd()
    drawn = wugd.bootstrap(tableaux, sigma=2, replicates=2)
    fit = wugd.fit(tableaux, sigma=2)
    assert [it.weight for it in drawn.constraints] == approx(list(fit.weights.values()), abs=1e-6)


@pytest.mark.parametrize("floor", [0, None])
def test_many_rare_constraints_that_share_tableaux(floor):
    rng, width, sizes = np.random.default_rng(6), 6000, np.full(1200, 5)
    shares = 1 / np.arange(1, width + 1) ** 0.7
    violated = rng.choice(width, 6 * sizes.sum(), p=shares / shares.sum())
    marks = sparse.csr_array((np.ones(len(violated)), (np.arange(len(violated)) // 6, violated)))
    counts = rng.poisson(1, sizes.sum())
    tableaux = wugd.tableaux_from_arrays(marks, counts, sizes=sizes)
    fit = wugd.fit(tableaux, sigma=1, allow_negative=floor is None)
    expected = optimize.minimize(
        objective(marks, counts, sizes, 1),
        np.zeros(marks.shape[1]),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(-np.inf if floor is None else 0),
        options={"ftol": 1e-15, "gtol": 1e-7},
    )
    assert fit.converged and fit.objective == approx(expected.fun, rel=1e-10)
    assert list(fit.weights.values()) == approx(expected.x, abs=1e-4)
    assert not fit.standard_errors and "no standard errors, because over 2000" in fit.notes[0]
