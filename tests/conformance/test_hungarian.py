"""Hayes, Zuraw, Siptár & Londe's lexicon and wug test."""

import numpy as np
import pytest
import wugd
from pytest import approx
from samples import probabilities

# The wug file's columns, in its order.
TESTED = ["Back", "FrontLocal", "NonhighLocal", "LowLocal", "DoubleFront"]
TESTED += ["Bilabial", "CoronalSonorant", "Sibilant", "Cluster", "LongI"]
GRAMMAR_W = [3.5805, 2.2228, 0.9498, 1.0525, 1.9393, 1.0370, 0.4330, 0.3680, 0.6881, 0.8041]
GRAMMAR_L = [
    4.026,
    5.301,
    2.979,
    1.481,
    1.608,
    4.048,
    2.447,
    4.227,
    2.432,
    1.074,
    0.890,
    1.745,
    2.334,
]


@pytest.fixture
def wugs(public_data):
    return public_data / "hungarian/connormayer__sample_hu_wug.txt"


def test_all_violations_follow_from_spelling(wugs):
    recorded = wugd.read_tableaux(wugs)
    generated = wugd.tableau("hungarian", recorded.inputs)
    assert (len(generated), generated.outputs) == (1703, recorded.outputs)
    columns = [generated.constraints.index(name) for name in TESTED]
    assert np.array_equal(generated.violations[:, columns], recorded.violations)


@pytest.mark.parametrize("method", ["lbfgs", "cg", "newton"])
def test_grammar_w(wugs, method):
    fit = wugd.fit(wugs, method=method)
    assert list(fit.weights.values()) == approx(GRAMMAR_W, abs=1e-4)
    assert (fit.log_likelihood, fit.converged, fit.warnings) == (
        approx(-695.7296, abs=1e-4),
        True,
        [],
    )


def test_the_wug_stems_leave_three_weights_open(wugs):
    fit = wugd.fit(wugs, "hungarian")
    assert [fit.weights[name] for name in TESTED] == approx(GRAMMAR_W, abs=1e-4)
    [warning] = fit.warnings
    assert warning.startswith("Never violated") and "BackLocal, Rounded and RoundedLocal" in warning


def test_grammar_l_from_the_lexicon_to_every_door(public_data, doors):
    lexicon = {"content": (public_data / "hungarian/kuzum99__Hungarian.txt").read_bytes()}
    fit = doors["command"].call("fit", data=lexicon, grammar="hungarian", per_input=True, save="L")
    assert list(fit["weights"].values()) == approx(GRAMMAR_L, abs=0.002)
    assert (fit["log_likelihood"], fit["converged"]) == (approx(-186.918, abs=0.001), True)
    assert (
        doors["rest"].call("fit", data=lexicon, grammar="hungarian", per_input=True)["weights"]
        == fit["weights"]
    )
    answers = [
        door.call("predict", model="L", inputs=["hádél", "fánedeg"]) for door in doors.values()
    ]
    assert all(answer == answers[0] for answer in answers)
    assert probabilities(answers[0])["hádélnak"] == approx(
        1 / (1 + np.exp(1.481 + 1.608 + 1.074 - 5.301)), abs=0.001
    )
