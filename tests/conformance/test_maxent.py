"""Fitting, evaluating, generating and predicting give the same answers through every door."""

from math import exp, log

import pytest
from doors import OPERATIONS, Refused
from pytest import approx
from samples import PLURALS, data, probabilities

NINE_TO_ONE = data({"x": [("a", 9, 0), ("b", 1, 1)]})


def logistic(x):
    return 1 / (1 + exp(-x))


def test_every_operation_has_a_command():
    assert [name for name, it in OPERATIONS.items() if not it.command] == ["submit_job"]


def test_large_weights_keep_their_probabilities(door):
    near = door.call("evaluate", data=data({"x": [("a", 1, 0), ("b", 1, 1)]}), weights=[37])
    assert probabilities(near)["b"] == approx(8.533e-17, rel=1e-4, abs=0)
    assert near["log_likelihood"] == approx(-37)
    far = door.call("evaluate", data=data({"x": [("a", 1, 0), ("b", 1, 1)]}), weights=[800])
    assert (far["log_likelihood"], probabilities(far)) == (-800, {"a": 1, "b": 0})
    shared = door.call("evaluate", data=data({"x": [("a", 1, 2), ("b", 1, 3)]}), weights=[400])
    assert shared["log_likelihood"] == -400


def test_likelihood_is_reported_apart_from_the_objective(door):
    fit = door.call("fit", data=NINE_TO_ONE, sigma=1)
    figures = [
        fit["weights"]["C1"],
        *(fit[key] for key in ("log_likelihood", "objective", "aic", "bic")),
    ]
    assert figures == approx([1.24159, -3.77967, 4.55044, 9.55934, 9.86192], abs=1e-5)
    assert (fit["converged"], fit["warnings"]) == (True, [])


def test_duplicate_constraints_are_named(door):
    twins = data({"x": [("a", 9, 0, 0), ("b", 1, 1, 1)]}, ["Gradient", "Categorical"])
    free = door.call("fit", data=twins)
    assert sum(free["weights"].values()) == approx(log(9))
    [warning] = free["warnings"]
    assert "Gradient and Categorical duplicate" in warning
    shrunk = door.call("fit", data=twins, sigma=1)
    assert list(shrunk["weights"].values()) == approx([0.76881] * 2, abs=1e-5)
    assert shrunk["warnings"] == [warning]


def test_a_list_of_weights_is_used_or_refused(door):
    opposed = data({"x": [("a", 1, 0, 1), ("b", 0, 1, 0)]})
    assert probabilities(door.call("evaluate", data=opposed, weights=[2, 0.5]))["a"] == approx(
        0.81757, abs=1e-5
    )
    unmoved = door.call("fit", data=opposed, start=[2, 0.5], max_iterations=0, predictions=True)
    assert probabilities(unmoved)["a"] == approx(0.81757, abs=1e-5)
    assert not unmoved["converged"]
    for weights in ([2], [2, 0.5, 1]):
        with pytest.raises(Refused, match=f"{len(weights)} given, but there are 2 constraints"):
            door.call("evaluate", data=opposed, weights=weights)
    with pytest.raises(Refused, match=r"weights.*(finite|not a number)"):
        door.call("evaluate", data=opposed, weights=[2, "NaN"])


def test_tokens_or_inputs_are_counted_as_asked(door):
    lopsided = data({"x": [("nak", 100, 0), ("nek", 0, 1)], "y": [("nak", 0, 0), ("nek", 2, 1)]})
    by_token = door.call("fit", data=lopsided, predictions=True)
    assert (by_token["weights"]["C1"], probabilities(by_token)["nak"]) == approx(
        (log(50), 100 / 102)
    )
    by_input = door.call("fit", data=lopsided, per_input=True, predictions=True)
    assert (by_input["weights"]["C1"], probabilities(by_input)["nak"]) == (0, 0.5)


def test_settings_go_by_name(door):
    two = data(
        {"x": [("a", 1, 0, 0), ("b", 4, 1, 0)], "y": [("c", 9, 0, 0), ("d", 1, 0, 1)]}, ["A,1", "B"]
    )
    fit = door.call(
        "fit", data=two, fixed={"B": 0.25}, allow_negative=True, temperature=2, method="cg"
    )
    assert fit["weights"] == approx({"A,1": -2 * log(4), "B": 0.25})
    pinned = door.call("fit", data=two, sigma={"A,1": 1e-6}, mu={"A,1": 3})
    assert pinned["weights"] == approx({"A,1": 3, "B": log(9)})


def test_tableau(door):
    result = door.call("tableau", grammar_text=PLURALS, inputs=["dog", "kat"])
    assert result["constraints"] == ["AgreeVoiced", "AgreeVoiceless"]
    rows = [
        (t["input"], c["output"], c["violations"])
        for t in result["tableaux"]
        for c in t["candidates"]
    ]
    assert rows == [
        ("dog", "dogs", [1, 0]),
        ("dog", "dogz", [0, 0]),
        ("kat", "kats", [0, 0]),
        ("kat", "katz", [0, 1]),
    ]


def test_keyboard_and_ipa_g_are_one_segment(door):
    chart = 'wugd = 1\nchart = """\n syl\nɡ -\na +\n"""\n[constraints]\nOnset = "*[-syl]"'
    result = door.call("tableau", grammar_text=chart, inputs=["g a"])
    assert result["tableaux"][0]["candidates"][0]["violations"] == [1]
    with pytest.raises(Refused, match=r"line 3, 'q a'.*'q' \(U\+0071\)"):
        door.call("fit", grammar_text=chart, data={"text": "input\toutput\ng a\tg a\nq a\tq a\n"})


@pytest.mark.parametrize(
    "words",
    [
        "input,output,frequency\ndog,dogz,8\nkat,kats,3\ndog,dogs,1\nkat,katz,1\ndog,dogz,1\n",
        "stem\tgloss\ts\tz\ndog\tcanine\t1\t9\nkat\tfeline\t3\t1\n",
    ],
    ids=["long", "wide"],
)
def test_word_lists(door, words):
    fit = door.call("fit", grammar_text=PLURALS, data={"text": words})
    assert fit["weights"] == approx({"AgreeVoiced": log(9), "AgreeVoiceless": log(3)})


def test_the_bundled_model(door):
    result = door.call("predict", model="hungarian", inputs=["hádél", "Híd"])
    assert probabilities(result) == approx(
        {"hádélnak": 0.7595, "hádélnek": 0.2405, "Hídnak": 0.6748, "Hídnek": 0.3252}, abs=5e-5
    )
    warmer = door.call("predict", model="hungarian", inputs=["hádél"], temperature=2)
    assert probabilities(warmer)["hádélnak"] == approx(logistic((5.35 - 1.48 - 1.64 - 1.08) / 2))


def test_a_word_typed_with_its_frame_does_not_get_it_twice(door):
    framed = PLURALS.replace('"_+PL"', '"PL+_+PL"')
    typed = ["o", "o+PL", "PL+o", "PL+o+PL"]
    for tableau in door.call("tableau", grammar_text=framed, inputs=typed)["tableaux"]:
        assert [c["output"] for c in tableau["candidates"]] == ["sos", "soz", "zos", "zoz"]


def test_an_input_brings_its_own_candidates(door):
    own = [{"input": "hádél", "candidates": ["hádélnok", "hádélnök"]}]
    result = door.call("predict", model="hungarian", tableaux=own)
    assert probabilities(result)["hádélnok"] == approx(0.7595, abs=5e-5)


@pytest.mark.parametrize(
    ("operation", "request_", "message"),
    [
        (
            "predict",
            {"model": "hungarian", "inputs": ["bab", "taxi"]},
            r"input 2, 'taxi'.*'x' \(U\+0078\)",
        ),
        ("predict", {"model": "hungarian", "inputs": ["a" * 3000]}, "a word has at most"),
        (
            "predict",
            {"model": "hungarian", "inputs": ["bab"], "temperature": 0},
            "temperature.*greater than 0",
        ),
        ("predict", {"model": "nonesuch", "inputs": ["bab"]}, "is named 'nonesuch'"),
        ("fit", {"data": data({"x": [("a", -1, 0), ("b", 1, 1)]})}, "line 3.*negative"),
        ("fit", {"data": data({"x": [("a", 1, 0), ("b", 1, "many")]})}, "line 4.*'many'"),
        ("fit", {"data": data({"x": [("a", 0, 0), ("b", 0, 1)]})}, "no observations"),
        ("fit", {"data": NINE_TO_ONE, "sigma": {"C2": 1}}, "sigma: no constraint is named 'C2'"),
        ("fit", {"data": NINE_TO_ONE, "sigma": 0}, "sigma of 'C1' must be"),
        ("fit", {"data": NINE_TO_ONE, "mu": 1}, "needs a sigma"),
        (
            "fit",
            {"data": {"text": "input\toutput\nbab\tbabnok\n"}, "grammar": "hungarian"},
            "line 2.*'babnok' is not among",
        ),
        (
            "tableau",
            {"grammar_text": PLURALS.replace("Voiced +", "Voicd +"), "inputs": ["a"]},
            "line 10, column 30.*did you mean 'Voiced'",
        ),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(door, operation, request_, message):
    with pytest.raises(Refused, match=message):
        door.call(operation, **request_)
