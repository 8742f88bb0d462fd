"""Tables as people bring them, through every door."""

from math import log
from pathlib import Path

import pytest
from designs import rows
from doors import OPERATIONS, Refused
from pytest import approx

FAULTS = Path(__file__).parents[1] / "faults"


def file(name, **options):
    path = next(FAULTS.glob(f"*/{name}"))
    return {"name": name, "text": path.read_text(encoding="utf-8")} | options


def roles(result):
    return {use["role"]: use["headings"] for use in result["columns"]}


def test_every_result_of_a_file_has_its_columns():
    for operation in OPERATIONS.values():
        kinds = repr([field.annotation for field in operation.request.model_fields.values()])
        if "Source" in kinds and operation.name != "create_experiment":
            assert "columns" in operation.result.model_fields, operation.name


def test_the_counts_in_rs_table(door):
    found = door.call("fit", data=file("freq.csv"), grammar_text=file("v.toml")["text"])
    assert found["weights"] == approx({"Voice": log(19), "IdentT": log(19 * 17 / 3)}, abs=1e-4)
    assert roles(found) == {
        "input": ["stem"],
        "choice": ["choice"],
        "frequency": ["Freq"],
        "left out": ["participant"],
    }


def test_the_counts_of_tokens(door):
    asked = {"response": "variant", "application": "in", "groups": ["style"]}
    found = door.call("varbrul", data=file("ing.csv"), **asked)
    assert (found["input"]["tokens"], found["input"]["weight"]) == (200, approx(0.6))
    assert found["groups"][0]["factors"][0]["weight"] == approx(6 / 7)
    assert roles(found)["frequency"] == ["frequency"]


def test_counts_after_the_constraints(door):
    weights = door.call("fit", data=file("obs.csv"))["weights"]
    assert weights["Complex"] - weights["Max"] == approx(log(6), abs=1e-4)
    assert weights["Dep"] - weights["Max"] == approx(log(2), abs=1e-4)


@pytest.mark.parametrize("label", ["Grand Total", "Összesen"])
def test_a_row_of_totals(door, label):
    data = {"text": file("grand-total.csv")["text"].replace("Grand Total", label)}
    found = door.call("fit", data=data, grammar="hungarian", sigma=10)
    assert found["log_likelihood"] == approx(-39.4, abs=0.05)


def test_two_columns_that_may_be_the_input(door):
    asked = {"grammar": "hungarian", "to": "csv"}
    with pytest.raises(Refused, match=r"'english' and 'noun' .* --column input=HEADING"):
        door.call("convert", data=file("two-text-columns.csv"), **asked)
    data = file("two-text-columns.csv", columns={"input": "noun"})
    found = door.call("convert", data=data, **asked)
    assert found["text"].splitlines()[1].startswith("híd,")
    assert roles(found) == {"input": ["noun"], "frequency": ["nak", "nek"], "left out": ["english"]}


def test_the_rows_of_an_input_may_stand_apart(door):
    assert door.call("fit", data=file("split.csv"))["weights"]["A"] == approx(1.19, abs=0.005)


def test_inputs_may_be_one_letter_apart(door):
    weights = door.call("fit", data=file("past.csv"))["weights"]
    assert weights == approx({"Irregular": log(3), "Devoice": log(15)}, abs=1e-4)


def test_a_word_list_needs_a_grammar(door):
    with pytest.raises(Refused, match="word list needs a grammar"):
        door.call("inspect", data=file("td.txt"))


def test_a_lexicon_is_read_by_its_transcriptions(door):
    chart = file("chart.csv")
    asked = {"ucla_grammar": file("grammar.txt"), "features": chart, "data": file("wikipron.tsv")}
    assert [it["penalty"] for it in door.call("score_phonotactics", **asked)["scores"]] == [2, 1]
    for name, heading in ("one.csv", "ipa"), ("cldf.csv", "Segments"):
        found = door.call("learn_phonotactics", data=file(name), features=chart)
        assert (found["words"], roles(found)["input"]) == (2, [heading])
    found = door.call("inspect", data=file("lex.csv"), kind="words")
    assert (found["inputs"], found["total_frequency"]) == (2, 15)


def test_a_lexicon_may_have_columns_that_wugs_do_not_need(door):
    design = {"cells": [{"name": "any", "count": 1}], "order": 1}
    found = door.call("wugs", grammar="hungarian", lexicon=file("stems.tsv"), design=design)
    assert set(found["batches"][0]["words"][0]["word"]) <= set("hotelf")
    assert roles(found) == {"input": ["stem"], "left out": ["back", "front"]}


def test_results_that_put_off_their_lists_have_their_columns(door):
    found = door.call("evaluate", data=file("obs.csv"), weights=[1, 1, 1])
    assert roles(found)["constraints"] == ["Complex", "Dep", "Max"]


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("gorilla.csv", {}, ["101 híd hídnak", "102 híd hídnek"]),
        ("psychopy.csv", {}, ["s1 híd hídnak", "s1 víz víznek"]),
        ("pcibex.csv", {}, ["1700000000 híd hídnak", "1700000000 víz víznek"]),
        ("qualtrics.csv", {}, ["R_1 híd hídnak", "R_1 víz víznek"]),
        ("none.csv", {}, ["none híd hídnak", "none víz "]),
        (
            "keys.csv",
            {"keys": ["f", "j"], "options": ["nak", "nek"]},
            ["keys híd nak", "keys víz nek"],
        ),
        ("next.csv", {}, ["next híd nak"]),
        ("digits.csv", {"keys": ["1", "2"]}, ["digits ház nak"]),
    ],
)
def test_other_programs_results(door, name, settings, expected):
    found = rows(door.call("import_responses", files=[file(name)], **settings)["text"])
    assert [f"{it['participant']} {it['input']} {it['choice']}" for it in found] == expected


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("survey.csv", {}, "questions 'form' and 'sure'; choose with --question"),
        ("digits.csv", {}, "1 is a key; say with --keys"),
        ("keys.csv", {}, "f is a key; say with --keys"),
        ("keys.csv", {"where": {"word": "ház"}}, "no row has word=ház; .* 'híd' and 'víz'"),
    ],
)
def test_results_that_need_an_option(door, name, settings, message):
    with pytest.raises(Refused, match=message):
        door.call("import_responses", files=[file(name)], **settings)


def test_ratings_and_times_are_imported(door):
    [row] = rows(door.call("import_responses", files=[file("likert.csv")])["text"])
    assert (row["input"], float(row["rating"])) == ("hídnak", 5)
    found = rows(door.call("import_responses", files=[file("rt-thousands.csv")])["text"])
    assert [float(it["rt"]) for it in found] == [812.5, 1200, 950, 700, 640, 2300]
