"""A fit says which of its weights the data do not settle."""

from pathlib import Path

import numpy as np
import pytest
import wugd
from fitting.reference import Case
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from samples import data

METHODS = ["newton", "lbfgs", "cg"]


def test_idle_constraints_are_named_and_stay_at_their_prior_mean():
    tableaux = {
        "x": [("a", 3, 0, 0, 2), ("b", 1, 1, 0, 2)],
        "wug": [("a", 0, 0, 1, 0), ("b", 0, 0, 0, 1)],
    }
    fit = wugd.fit(
        data(tableaux, ["Used", "Unseen", "Shared"]), mu={"Unseen": 4}, sigma={"Unseen": 1}
    )
    never, alike = fit.warnings
    assert never.startswith("Never violated") and never.endswith(": Unseen.")
    assert alike.startswith("Shared cannot be fitted: in each tableau")
    assert (fit.weights["Unseen"], fit.weights["Shared"], fit.converged) == (4, 0, True)


@pytest.mark.parametrize("method", METHODS)
def test_only_the_separating_constraint_is_named(method):
    tableaux = data(
        {"x": [("a", 3, 0, 0), ("b", 1, 1, 0), ("c", 0, 0, 1)]}, ["Variable", "Undominated"]
    )
    fit = wugd.fit(tableaux, method=method)
    [warning] = fit.warnings
    assert "without bound for Undominated." in warning
    assert (fit.converged, fit.stopped, fit.weights["Variable"]) == (
        False,
        "unbounded",
        approx(1.098612),
    )
    assert wugd.fit(tableaux, sigma=100, method=method).converged


@pytest.mark.parametrize("method", METHODS)
def test_separation_that_needs_a_gang(method):
    # Each constraint favours a loser somewhere, but equal weights get every input right.
    tableaux = data({"x": [("a", 1, 1, 0), ("b", 0, 0, 2)], "y": [("a", 1, 0, 1), ("b", 0, 2, 0)]})
    [warning] = wugd.fit(tableaux, method=method).warnings
    assert "without bound for C1 and C2." in warning


def ring(size, rivals, losses=0):
    """Each constraint favours a loser, which so many of the next constraints disfavour."""
    marks = np.zeros((size, 2, size), np.int8)
    for k in range(size):
        marks[k, 0, k] = 1
        marks[k, 1, (k + 1 + np.arange(rivals)) % size] = 1
    counts = np.tile([10, 0], (size, 1))
    counts[:losses, 1] = 1
    return wugd.tableaux_from_arrays(marks, counts)


@pytest.mark.parametrize("size", [121, 400, 2100])
@pytest.mark.parametrize("losses", [0, 5])
def test_separation_by_a_gang_of_any_size(size, losses):
    fit = wugd.fit(ring(size, 3, losses))
    assert fit.stopped == "unbounded" and "C100, C101" in fit.warnings[0]


@pytest.mark.parametrize("size", [121, 2100])
def test_a_large_ring_that_no_gang_can_win_is_not_separable(size):
    assert wugd.fit(ring(size, 1)).converged


def test_weights_that_must_keep_up_with_a_growing_one_are_named_too():
    [warning] = wugd.fit(Path(__file__).parents[1] / "faults/numbers/diverging.csv").warnings
    assert "without bound for L-Anchor, *Complex-S and Dep-S." in warning


def test_weights_that_trade_off_are_named():
    tableaux = {
        "x": [("a", 9, 0, 0, 0, 0), ("b", 1, 1, 0, 1, 0)],
        "y": [("a", 4, 0, 0, 0, 0), ("b", 1, 0, 1, 1, 0), ("c", 2, 0, 0, 0, 1)],
    }
    [warning] = wugd.fit(data(tableaux)).warnings
    assert "C1, C2 and C3 can trade off" in warning


def test_the_iteration_limit_is_not_convergence():
    fit = wugd.fit(Case.random(1, 20, 5, 6).for_wugd(), sigma=5, max_iterations=1)
    assert (fit.converged, fit.stopped, fit.iterations) == (False, "iteration_limit", 1)
    assert "limit of 1 iterations" in fit.warnings[0]


@settings(max_examples=200)
@given(st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 6), st.booleans())
def test_separable_data_are_those_that_a_linear_program_finds(
    seed, inputs, constraints, allow_negative
):
    case = Case.random(seed, inputs, 4, constraints)
    expected = "unbounded" if case.is_separable(None if allow_negative else 0) else "converged"
    fits = [wugd.fit(case.for_wugd(), allow_negative=allow_negative, method=m) for m in METHODS]
    assert [fit.stopped for fit in fits] == [expected] * 3
    assert [fit.objective for fit in fits] == approx([fits[0].objective] * 3, abs=1e-4)
