"""Resampling on lattices, against the same with every candidate listed."""

import pytest
import wugd
from hidden.test_fitting import CASES, as_data, enumerated
from pytest import approx


def by_label(result):
    return {fold.held_out: fold.log_likelihood for fold in result.folds}


@pytest.mark.parametrize("settings", [{"unit": "token"}, {"per_input": True, "temperature": 2}])
def test_held_out_scores_are_those_on_the_tableaux(settings):
    grammar, rows = CASES["edits"]
    settings = settings | {"leave_one_out": True, "sigma": 3}
    ours = wugd.cross_validate(as_data(rows), grammar, **settings)
    listed = wugd.cross_validate(enumerated(grammar, rows), **settings)
    assert by_label(ours) == approx(by_label(listed), abs=1e-3)
    assert ours.training.log_likelihood == approx(listed.training.log_likelihood, abs=1e-3)


def test_nested_models_are_compared_as_on_the_tableaux():
    (grammar, rows), models = CASES["edits"], ["maxent", "maxent without Max, Dep"]
    ours = wugd.compare(as_data(rows), models, grammar=grammar)
    listed = wugd.compare(enumerated(grammar, rows), models)
    assert [it.aic for it in ours.models] == approx([it.aic for it in listed.models])
    assert ours.tests[0].boundary_p == approx(listed.tests[0].boundary_p, rel=1e-3)
    assert ours.models[0].squared_error is None


LONG = "badtap" * 8
TRIALS = [
    ("ann", LONG + "bad", LONG + "bat"),
    ("ann", "bad", "bad"),
    ("bob", LONG + "bad", LONG + "bad"),
    ("bob", "tab", "tap"),
    ("bob", "tab", "tap"),
]


def test_participants_are_drawn_where_candidates_cannot_be_listed(door):
    grammar = CASES["edits"][0]
    text = "\n".join(map(",".join, [("participant", "input", "choice"), *TRIALS, ("bob", "a", "")]))
    request = {"data": {"text": text}, "grammar_text": grammar.text, "sigma": 3}
    found = door.call("bootstrap", **request, unit="participant", replicates=12, keep=True)
    draws = [TRIALS[:2] * 2, TRIALS, TRIALS[2:] * 2]
    fits = [wugd.fit(as_data([(*it[1:], 1) for it in draw]), grammar, sigma=3) for draw in draws]
    seen = sorted({round(it, 3) for it in found["constraints"][0]["values"]})
    assert seen == approx(sorted(fit.weights["FinalVoice"] for fit in fits), abs=1e-3)
    assert found["notes"] == ["Left out 1 row with no choice."]


def test_errors_and_intervals_are_those_on_the_tableaux():
    grammar, rows = CASES["edits"]
    ours = wugd.fit(as_data(rows), grammar, sigma=3)
    listed = wugd.fit(enumerated(grammar, rows), sigma=3)
    assert ours.standard_errors == approx(listed.standard_errors, rel=1e-4)
    assert ours.p_values == approx(listed.p_values, rel=1e-3)


def test_lattices_too_large_for_newtons_method_have_errors():
    # With the padding, arcs × constraints² is beyond what every step could afford.
    grammar, rows = CASES["edits"]
    padding = "".join(f'\nIdle{k} = "*d d d d d d d d"' for k in range(290))
    long = [(LONG * 4 + "bad", LONG * 4 + end, 5) for end in ("bat", "bad")]
    fixed = {f"Idle{k}": 0 for k in range(290)}
    wide = wugd.fit(
        as_data(rows + long), wugd.Grammar(grammar.text + padding), sigma=3, fixed=fixed
    )
    narrow = wugd.fit(as_data(rows + long), grammar, sigma=3)
    assert (wide.method, narrow.method) == ("lbfgs", "newton")
    assert wide.standard_errors == approx(narrow.standard_errors, rel=1e-3)
