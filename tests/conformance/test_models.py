"""Models are saved, served, moved and deleted alike through every door."""

import json
from uuid import uuid4

import pytest
import wugd
from doors import Refused
from pytest import approx
from running import command
from samples import PLURALS, data, probabilities


@pytest.fixture
def name():
    return f"m{uuid4().hex}"


def odds(a, b):
    return data({"x": [("a", a, 0), ("b", b, 1)]})


def test_a_name_means_its_newest_version(door, name):
    assert door.call("fit", data=odds(9, 1), save=name)["saved"] == f"{name}@1"
    assert door.call("fit", data=odds(3, 1), save=name)["saved"] == f"{name}@2"
    newest = door.call("predict", model=name, inputs=["x"])
    assert (newest["version"], probabilities(newest)["a"]) == (2, approx(0.75))
    assert probabilities(door.call("predict", model=f"{name}@1", inputs=["x"]))["a"] == approx(0.9)

    shown = door.call("show_model", model=name)
    assert (shown["versions"], shown["public"], shown["training"]["stopped"]) == (
        [1, 2],
        False,
        "converged",
    )
    listed = {model["name"]: model for model in door.call("list_models")["models"]}
    assert (listed[name]["version"], listed["hungarian"]["public"]) == (2, True)

    assert door.call("delete_model", model=f"{name}@2")["versions"] == [2]
    assert door.call("predict", model=name, inputs=["x"])["version"] == 1
    door.call("delete_model", model=name)
    with pytest.raises(Refused, match=name):
        door.call("predict", model=name, inputs=["x"])


def test_an_export_comes_back_whole(door, name):
    words = {"text": "stem\ts\tz\ndog\t1\t6\nkat\t2\t1\n"}
    fit = door.call("fit", data=words, grammar_text=PLURALS, sigma=3, temperature=1.5, save=name)
    text = door.call("export_model", model=name)["text"]
    assert json.loads(text)["weights"] == fit["weights"]
    door.call("save_model", model=f"{name}-copy", text=text)
    assert door.call("export_model", model=f"{name}-copy")["text"] == text


def test_a_failed_save_changes_nothing(door, name):
    door.call("save_model", model=name, text=PLURALS)
    with pytest.raises(Refused, match="no weight for AgreeVoiceless"):
        door.call("save_model", model=name, text=PLURALS.replace(", weight = 1", ""))
    with pytest.raises(Refused, match="no observations"):
        door.call("fit", data=odds(0, 0), save=name)
    with pytest.raises(Refused, match="bundled"):
        door.call("fit", data=odds(1, 1), save="hungarian")
    assert door.call("show_model", model=name)["versions"] == [1]


def test_a_new_version_is_served_without_a_restart(doors, name):
    for share in (0.9, 0.6):
        file = doors["command"].file(odds(share, 1 - share)["text"])
        assert command("fit", file, "--save", name).returncode == 0
        for door in doors.values():
            assert probabilities(door.call("predict", model=name, inputs=["x"]))["a"] == approx(
                share
            )


@pytest.mark.parametrize("through", ["library", "rest", "grpc"])
def test_tableaux_can_be_sent_with_their_violations(doors, through, name):
    door = doors[through]
    seen = [
        {"output": "a", "frequency": 3, "violations": [0]},
        {"output": "b", "frequency": 1, "violations": [1]},
    ]
    door.call(
        "fit",
        data={"constraints": ["C"], "tableaux": [{"input": "x", "candidates": seen}]},
        save=name,
    )
    new = [{"output": "c", "violations": [0.5]}, {"output": "d", "violations": [2.5]}]
    result = door.call(
        "predict", model=name, inputs=["x"], tableaux=[{"input": "y", "candidates": new}]
    )
    assert probabilities(result) == approx({"a": 0.75, "b": 0.25, "c": 0.9, "d": 0.1})
    with pytest.raises(Refused, match=r"input 1, 'y'.*no grammar"):
        door.call("predict", model=name, inputs=["y"])
    with pytest.raises(Refused, match="candidate 'c': it has 0 violations for 1"):
        door.call("predict", model=name, tableaux=[{"input": "y", "candidates": ["c"]}])


@pytest.mark.parametrize("form", ["name", "file", "object"])
def test_a_model_given_as_a_grammar_brings_its_weights(form, name, tmp_path):
    words = wugd.Source("input,output,frequency\ndog,dogz,3\ndog,dogs,1\n")
    wugd.fit(words, wugd.Grammar(PLURALS), save=name)
    (path := tmp_path / "model.json").write_text(wugd.export_model(name), encoding="utf-8")
    model = {"name": name, "file": path, "object": wugd.load_model(name)}[form]
    [found] = wugd.evaluate(words, grammar=model).predictions
    assert found.probabilities["dogz"] == approx(0.75)
    assert "0.75" in wugd.convert(words, to="markdown", grammar=model, digits=2).text


@pytest.mark.parametrize(
    ("framework", "strategy", "weight"),
    [("stochastic-ot", "OptimalityTheory", -1), ("linear-ot", "LinearOT", -1)],
)
def test_a_model_is_converted_in_its_own_framework(framework, strategy, weight):
    values, judge = {"AgreeVoiced": 2, "AgreeVoiceless": -1}, wugd.Framework(framework=framework)
    model = wugd.Model(wugd.Grammar(PLURALS), values, framework=judge)
    text = wugd.convert(wugd.Source("input,output\ndog,dogz\n"), to="praat", grammar=model).text
    assert f"<{strategy}>" in text and f'"AgreeVoiceless" {weight} ' in text


@pytest.mark.parametrize("learner", ["fit", "learn", "rank"])
def test_saving_over_a_public_model_says_that_it_is_published(door, name, learner):
    request = {"data": data({"x": [("a", 3, 0), ("b", 0, 1)]}), "save": name}

    def is_told(**more):
        return any(" is public" in it for it in door.call(learner, **request, **more)["warnings"])

    told = [is_told(), is_told(public=True), is_told(), is_told(public=False), is_told()]
    assert told == [False, False, True, False, False]
