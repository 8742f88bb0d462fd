import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from wugd.statistics.correlation import correlations, line


def test_against_scipy_and_statsmodels():
    x, noise = np.random.default_rng(1).normal(size=(2, 30))
    y = np.round(x + noise)
    found, r = correlations(x, y), stats.pearsonr(x, y)
    assert (found.pearson.low, found.pearson.high) == approx(tuple(r.confidence_interval()))
    assert found.spearman.value == approx(np.corrcoef(stats.rankdata([x, y], axis=1))[0, 1])
    dx, dy = np.sign(x[:, None] - x), np.sign(y[:, None] - y)
    assert found.kendall.value == approx((dx * dy).sum() / np.sqrt((dx**2).sum() * (dy**2).sum()))
    ours, theirs = line(x, y), sm.OLS(y, sm.add_constant(x)).fit()
    assert [ours.intercept, ours.slope.value] == approx(theirs.params)
    assert [ours.slope.low, ours.slope.high] == approx(theirs.conf_int()[1])


@pytest.mark.parametrize("size", [3, 4, 9, 33, 34, 700])
@pytest.mark.parametrize("digits", [(9, 9), (0, 9), (1, 0)])
def test_values_and_tests_are_scipys_with_and_without_ties(size, digits):
    x, noise = np.random.default_rng(size).normal(size=(2, size))
    x, y = np.round(2 * x, digits[0]), np.round(x / 2 + 2 * noise, digits[1])
    found = correlations(x, y)
    for name, test in ("pearson", "pearsonr"), ("spearman", "spearmanr"), ("kendall", "kendalltau"):
        ours = getattr(found, name)
        assert (ours.value, ours.p) == approx(tuple(getattr(stats, test)(x, y)), abs=1e-7)
    assert line(x, y).slope.p == approx(stats.linregress(x, y).pvalue)


def test_rounding_breaks_no_tie():
    rounded, exact = (correlations([it, 0.3, 0.5, 0.6], [1, 2, 4, 3]) for it in (0.1 + 0.2, 0.3))
    assert (rounded.spearman, rounded.kendall) == (exact.spearman, exact.kendall)


def test_intervals_cover_the_truth():
    r, random = 0.6, np.random.default_rng(2)
    truth = {
        "pearson": r,
        "spearman": 6 / np.pi * np.arcsin(r / 2),
        "kendall": 2 / np.pi * np.arcsin(r),
    }
    samples = random.multivariate_normal([0, 0], [[1, r], [r, 1]], (300, 40))
    found = [correlations(*sample.T) for sample in samples]
    for name, value in truth.items():
        covered = np.mean([getattr(it, name).low < value < getattr(it, name).high for it in found])
        assert covered == approx(0.95, abs=0.038)  # Three standard errors.


@pytest.mark.parametrize("x", [[], [1, 2], [3, 3, 3], [0.3, 0.1 + 0.2, 0.3]])
def test_nothing_to_correlate(x):
    assert correlations(x, range(len(x))).model_dump(exclude_none=True) == {"count": len(x)}
    assert line(x, range(len(x))) is None


def test_perfect_and_tiny():
    found = correlations(np.arange(6) * 1e-200, -np.arange(6))
    assert (found.kendall.low, found.pearson.high) == approx((-1, -1))
    assert correlations([1, 2, 3], [1, 3, 2]).pearson.low is None
