"""Every method finds the optimum that SciPy finds."""

import json
import pickle
import subprocess
import sys
from math import log

import numpy as np
import pytest
import wugd
from fitting.reference import Case
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from samples import data

METHODS = ["newton", "lbfgs", "cg"]
SEEDS = st.integers(0, 2**32)


def weights_of(fit):
    return np.array(list(fit.weights.values()))


def slope_left(case, fit, sigma):
    """The longest component of the gradient that a bound does not excuse."""
    gradient = case.objective(weights_of(fit), sigma=sigma)[1]
    return np.abs(np.where(weights_of(fit) == 0, np.minimum(gradient, 0), gradient)).max()


@given(
    SEEDS,
    st.tuples(st.integers(1, 12), st.integers(2, 9), st.integers(1, 7)),
    st.sampled_from(["small", "large", "signed"]),
    st.booleans(),
    st.floats(-1, 3),
    st.floats(0.1, 30),
)
def test_the_optimum_is_scipys(seed, shape, marks, allow_negative, mu, sigma):
    case = Case.random(seed, *shape, marks=marks)
    expected = case.minimum(mu, sigma, floor=None if allow_negative else 0)
    for method in METHODS:
        fit = wugd.fit(
            case.for_wugd(), mu=mu, sigma=sigma, allow_negative=allow_negative, method=method
        )
        assert fit.converged
        assert fit.objective <= expected.fun + 1e-9 * (1 + expected.fun)
        assert fit.objective == approx(case.objective(weights_of(fit), mu, sigma)[0], abs=1e-8)
        assert -fit.log_likelihood == approx(case.objective(weights_of(fit))[0], abs=1e-8)
        assert allow_negative or weights_of(fit).min() >= 0


@given(SEEDS, st.sampled_from(METHODS))
def test_hidden_structure_is_summed_over(seed, method):
    case = Case.random(seed, 8, 7, 4, hidden=True)
    fit = wugd.fit(case.for_wugd(), sigma=3, method=method)
    assert fit.objective == approx(case.objective(weights_of(fit), sigma=3)[0], abs=1e-8)
    assert fit.converged and slope_left(case, fit, 3) < 1e-5
    assert wugd.evaluate(case.for_wugd(), fit.weights).log_likelihood == approx(fit.log_likelihood)


@pytest.mark.parametrize(
    ("shape", "density", "marks"),
    [
        ((3000, 3, 5), 0.5, "small"),
        ((1500, 40, 40), 0.1, "small"),
        ((300, 20, 180), 0.03, "signed"),
        ((200, 9, 170), 0.9, "signed"),
        ((12, 3000, 6), 0.5, "small"),
        ((40, 200, 90), 0.02, "small"),
    ],
    ids=["sampled", "sparse", "wide and sparse", "wide and dense", "long", "tall and sparse"],
)
def test_each_layout_reaches_the_optimum(shape, density, marks):
    case = Case.random(1, *shape, density=density, marks=marks)
    fits = [wugd.fit(case.for_wugd(), sigma=2, method=method) for method in METHODS]
    for fit in fits:
        assert fit.converged and slope_left(case, fit, 2) < 1e-2
        assert fit.objective == approx(case.objective(weights_of(fit), sigma=2)[0], rel=1e-9)
        assert weights_of(fit) == approx(weights_of(fits[1]), abs=2e-5)
    assert fits[0].iterations < 20


@pytest.mark.parametrize("marks", ["small", "large"])
def test_long_tableaux_with_hidden_structure_reach_an_optimum(marks):
    case = Case.random(3, 20, 600, 5, marks=marks, hidden=True)
    fit = wugd.fit(case.for_wugd(), sigma=3, restarts=0)
    assert fit.converged and slope_left(case, fit, 3) < 1e-4
    assert fit.objective == approx(case.objective(weights_of(fit), sigma=3)[0], rel=1e-11)


@pytest.mark.parametrize("doubled", [3, 400], ids=["too few to merge", "merged"])
def test_tableaux_that_differ_in_shared_marks_count_together(doubled):
    apart = Case.random(4, 400, 6, 8)
    together = Case(
        [(*rest, f * (1 + 3 * (i < doubled))) for i, (*rest, f) in enumerate(apart.tableaux)]
    )
    apart.tableaux += [(m + n, *rest) for m, *rest in apart.tableaux[:doubled] for n in (0, 2, -5)]
    ours, theirs = (wugd.fit(case.for_wugd(), sigma=2) for case in (apart, together))
    assert ours.objective == approx(apart.objective(weights_of(ours), sigma=2)[0], rel=1e-11)
    assert ours.weights == approx(theirs.weights, abs=1e-7)


def test_threads_change_nothing_and_instruction_sets_only_rounding(tmp_path, monkeypatch):
    path = tmp_path / "tableaux.pickle"
    path.write_bytes(pickle.dumps(Case.random(2, 1500, 40, 30, density=0.15).for_wugd()))
    program = "import pickle, sys, wugd; tableaux = pickle.load(open(sys.argv[1], 'rb'))"
    program += "; print(list(wugd.fit(tableaux).weights.values()))"

    def weights(variable, value):
        with monkeypatch.context() as patch:
            patch.setenv(variable, value)
            return json.loads(subprocess.check_output([sys.executable, "-c", program, path]))

    alone = weights("RAYON_NUM_THREADS", "1")
    assert weights("RAYON_NUM_THREADS", "5") == alone
    assert weights("WUGD_SIMD", "avx2") == approx(alone, abs=1e-9)
    assert weights("WUGD_SIMD", "portable") == approx(alone, abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("common", "rare", "marks"),
    [
        (1e15, 1, 1),
        (1e150, 3e149, 1),
        (1e100, 1, 1),
        (9e-200, 1e-200, 1),
        (9, 1, 1e12),
        (9, 1, 1e-9),
        (9, 1, 1000),
    ],
)
def test_extreme_counts_and_marks(method, common, rare, marks):
    fit = wugd.fit(data({"x": [("a", common, 0), ("b", rare, marks)]}), method=method)
    assert (fit.weights["C1"] * marks, fit.converged) == (approx(log(common / rare)), True)
    expected = -common * np.log1p(rare / common) - rare * np.log1p(common / rare)
    assert fit.log_likelihood == approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", [40, 1e4, 1e9])
def test_a_distant_start(method, start):
    fit = wugd.fit(data({"x": [("a", 9, 0), ("b", 1, 1)]}), start=start, method=method)
    assert (fit.weights["C1"], fit.converged) == (approx(log(9)), True)


def test_no_weight_overflows():
    tableau = data({"x": [("a", 1, 7, 0), ("b", 0, 8, 0), ("c", 1, 7, 1)]})
    result = wugd.evaluate(tableau, [1.7e308, log(3)])
    assert result.predictions[0].probabilities == approx({"a": 0.75, "b": 0, "c": 0.25})


def test_a_callback_hears_of_progress_and_can_stop_the_work():
    class Enough(Exception):
        pass

    def interrupt(stage, done, total):
        raise Enough(stage, total)

    with pytest.raises(Enough, match=r"'generating', 1000000"):
        wugd.tableau("hungarian", ["hádél" * 10] * 10**6, control=wugd.Control(progress=interrupt))
