"""Ranking, learning, typology and studies give the same answers through every door."""

import json
from uuid import uuid4

import pytest
import wugd
from doors import Refused
from pytest import approx
from running import command
from samples import PLURALS, data, otsoft, probabilities
from wugd.operations.study import Figure, StudyResult

CODAS = {"tat": [("ta", 1, 0, 1), ("tat", 0, 1, 0), ("at", 0, 1, 1)]}
NAMES = ["NoCoda", "Max"]
THREE = data({"x": [("a", 5, 1, 0, 0), ("b", 3, 0, 1, 0), ("c", 2, 0, 0, 1)]})


def test_rank(door):
    result = door.call("rank", data=data(CODAS, NAMES), algorithm="bcd", predictions=True)
    assert (result["consistent"], result["strata"]) == (True, [["NoCoda"], ["Max"]])
    assert result["arguments"] == [{"higher": ["NoCoda"], "lower": ["Max"]}]
    assert (result["faithfulness"], probabilities(result)["ta"]) == (["Max"], 1)


def test_a_conflict_is_a_result_and_saves_nothing(door):
    fixed, classes = [{"higher": "Max", "lower": "NoCoda"}], {"Max": "markedness"}
    result = door.call(
        "rank", data=data(CODAS, NAMES), a_priori=fixed, classes=classes, save="none"
    )
    assert (result["consistent"], result["strata"], "saved" in result) == (False, [], False)
    assert [pair.get("loser") for pair in result["conflict"]] == [None, "tat"]


def test_the_posterior(door):
    best = door.call("rank", data=THREE, algorithm="bayesian", error_rate=0.5)["posterior"][0]
    assert (best["strata"], best["rankings"], best["errors"]) == ([["C2", "C3"], ["C1"]], 2, 5)
    assert best["probability"] == approx(32 / (32 + 8 + 4))


def test_learn_repeats_through_every_door(doors):
    settings = {"trials": 4000, "seed": 5, "runs": 2, "checkpoints": 2, "plasticity": [1, 0.1]}
    results = [door.call("learn", data=THREE, **settings) for door in doors.values()]
    assert all(result == results[0] for result in results)
    assert probabilities(results[0]) == approx({"a": 0.5, "b": 0.3, "c": 0.2}, abs=0.15)
    assert results[0]["predictions"][0]["candidates"][0]["standard_error"] == approx(
        0.0016, abs=1e-4
    )


@pytest.mark.parametrize(
    ("framework", "strata", "weights"),
    [("ot", [["NoCoda"], ["Max"]], None), ("hg", None, {"NoCoda": 2, "Max": 1})],
)
def test_typology(door, framework, strata, weights):
    result = door.call("typology", data=data(CODAS, NAMES), framework=framework)
    first, second = result["languages"]
    assert (result["count"], first["winners"], second["r_volume"]) == (2, ["ta"], 0.5)
    assert (first.get("strata") or None, first.get("weights") or None) == (strata, weights)
    assert result["never_win"] == [{"input": "tat", "output": "at"}]


@pytest.mark.parametrize(("framework", "count"), [("ot", 2), ("hg", 3)])
def test_only_weights_let_two_marks_outweigh_one(door, framework, count):
    tableaux = {"x": [("a", 1, 1, 0), ("b", 0, 0, 1)], "y": [("a", 1, 1, 0), ("b", 0, 0, 2)]}
    assert door.call("typology", data=data(tableaux), framework=framework)["count"] == count


def test_the_standing_of_candidates(door):
    codas = data(CODAS, NAMES)
    found = door.call("bounding", data=codas)["candidates"]
    assert [c["bounded"] for c in found] == ["no", "no", "simply"]
    found = door.call("acceptability", data=codas, weights=[100, 100])["candidates"]
    assert [c["acceptability"] for c in found] == approx([0.75, 0.75, 0])
    cores = {"NoCoda": {"low": 4, "high": 5}, "Max": {"low": 0, "high": 1}}
    found = door.call("bands", data=codas, cores=cores)["candidates"]
    assert [c["grade"] for c in found] == ["perfect", "??", "*"]


def test_a_partial_order_is_evaluated(door):
    tableau, fixed = (
        {"x": [("a", 0, 1, 0, 0), ("b", 1, 0, 1, 1)]},
        [{"higher": "C1", "lower": "C2"}],
    )
    result = door.call(
        "evaluate", data=data(tableau), weights=[0, 0, 0], framework="strata", a_priori=fixed
    )
    assert probabilities(result)["a"] == approx(1 / 3)


@pytest.mark.parametrize(
    ("operation", "settings", "framework"),
    [("rank", {}, "strata"), ("learn", {"framework": "linear-ot", "noise": 0.5}, "linear-ot")],
)
def test_any_grammar_is_saved_and_served(doors, operation, settings, framework):
    name, words = f"m{uuid4().hex}", {"text": "input\toutput\ndog\tdogz\nkat\tkats\n"}
    doors["rest"].call(operation, data=words, grammar_text=PLURALS, save=name, **settings)
    wugd.save_model(f"{name}-copy", wugd.Model.parse(wugd.export_model(name), "copy"))
    assert doors["grpc"].call("show_model", model=f"{name}-copy")["framework"] == framework
    answers = [
        door.call("predict", model=f"{name}-copy", inputs=["bag"]) for door in doors.values()
    ]
    assert all(answer == answers[0] for answer in answers)
    assert probabilities(answers[0])["bagz"] > 0.95
    again = doors["rest"].call(
        "evaluate", data={"text": "input\toutput\nbag\tbagz\n"}, grammar=name
    )
    assert probabilities(again) == probabilities(answers[0])


def test_study(door):
    figures = door.call("study", name="frameworks", seed=1)["figures"]
    assert (figures[0]["value"], figures[0]["holds"]) == ("0, 1/3, 1/2, 1", True)
    assert figures[1]["value"] == approx(0.297, abs=0.001)


def test_a_figure_has_its_keys_even_without_a_band():
    result = StudyResult(name="s", about="", figures=[Figure(name="n", value=0.1)], warnings=[])
    figure = {"name": "n", "value": 0.1, "published": None, "holds": None}
    assert json.loads(result.to_json())["figures"] == [figure]


@pytest.mark.parametrize(
    ("operation", "settings", "message"),
    [
        ("typology", {"max_languages": 2}, "more than 2 languages"),
        ("rank", {"algorithm": "best"}, "algorithm: should be"),
        ("learn", {"a_priori": [{"higher": "C1", "lower": "C9"}]}, "no constraint is named 'C9'"),
    ],
)
def test_refusals(door, operation, settings, message):
    with pytest.raises(Refused, match=message):
        door.call(operation, data=THREE, **settings)


def test_the_commands_read_and_write_files_and_print_reports(tmp_path):
    codas, fixed, classes, svg = (
        tmp_path / name for name in ("codas", "fixed", "classes", "h.svg")
    )
    codas.write_text(otsoft(CODAS, NAMES))
    fixed.write_text("\tNoCoda\tMax\nNoCoda\t\t1\nMax\n")
    classes.write_text("NoCoda\tF\nMax\tM\n")
    report = command("rank", codas, "--algorithm=lfcd", "--classes", classes, "--hasse", svg).stdout
    assert "NoCoda ≫ Max" in report and "Taken as faithfulness  NoCoda" in report
    assert svg.read_text().startswith("<svg")
    report = command("typology", codas, "--a-priori", fixed).stdout
    assert "Languages in OT: 1" in report and "/tat/ → at" in report
    assert "1 of 1 runs" in command("learn", codas, "--checkpoints=2").stdout
