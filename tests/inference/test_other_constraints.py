"""Comparing models that have different constraints."""

import math
from uuid import uuid4

import pytest
import wugd
from doors import Refused
from pytest import approx
from samples import PLURALS, data

ONE = {"x": [("a", 8, 0), ("b", 2, 1)], "y": [("a", 6, 0), ("b", 4, 1)]}
TWO = {"y": [("b", 4, 0, 1), ("a", 6, 0, 0)], "x": [("a", 8, 0, 0), ("b", 2, 1, 0)]}
POOLED = 14 * math.log(0.7) + 6 * math.log(0.3)
APART = sum(count * math.log(count / 10) for count in (8, 2, 6, 4))


def saved(door, **request):
    door.call("fit", **request, save=(name := f"m{uuid4().hex}"))
    return name


def likelihoods(door, **request):
    return [it["log_likelihood"] for it in door.call("compare", **request)["models"]]


@pytest.mark.parametrize("names", [["P", "Q"], ["C", "Q"]])
def test_each_model_keeps_the_tableaux_that_it_was_fitted_to(door, names):
    one, two = data(ONE, ["C"]), data(TWO, names)
    models = [saved(door, data=one), saved(door, data=two)]
    bare = {"text": "input,output,frequency\nx,a,8\nx,b,2\ny,a,6\ny,b,4\n"}
    for observed in one, two, bare:
        assert likelihoods(door, data=observed, models=models) == approx([POOLED, APART])
    assert likelihoods(door, data=one, models=["maxent", models[1]]) == approx([POOLED, APART])


def test_other_observations_go_into_a_model_s_tableaux_if_they_can(door):
    models = ["maxent", saved(door, data=data(TWO, ["P", "Q"]))]
    found = likelihoods(door, data=data({"x": [("a", 1, 0), ("b", 1, 1)]}, ["C"]), models=models)
    assert found == approx([math.log(0.25), math.log(0.16)], abs=1e-4)
    with pytest.raises(Refused, match=r"no violations of P and Q.* no one row for z → a"):
        door.call("compare", data=data({"z": [("a", 1, 0), ("b", 0, 1)]}, ["C"]), models=models)


def test_models_with_different_grammars_each_read_the_word_list(door):
    words = {"text": "input,output,frequency\ndog,dogz,9\ndog,dogs,1\nkat,kats,7\n"}
    other = PLURALS + '\nExtra = "*z #"\n'
    fits = [{"data": words, "grammar_text": it, "sigma": 2} for it in (PLURALS, other)]
    result = door.call("compare", data=words, models=[saved(door, **it) for it in fits])
    for model, request in zip(result["models"], fits, strict=True):
        fit = door.call("fit", **request)
        assert (model["log_likelihood"], model["bic"]) == approx(
            (fit["log_likelihood"], fit["bic"])
        )


def test_saved_models_are_scored_on_lattices():
    word = "badtap" * 8
    words = {"words": [{"input": f"{word}bad", "output": f"{word}bat"}]}
    text = wugd.load_grammar("final-devoicing").text.replace("edits = 2", "edits = 8")
    fits = [wugd.fit(words, wugd.Grammar(text), sigma=it, save=f"long{it}") for it in (1, 3)]
    found = wugd.compare(words, ["long1", "long3"]).models
    assert [it.log_likelihood for it in found] == approx([it.log_likelihood for it in fits])
