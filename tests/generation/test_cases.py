"""The textbook analyses, against tables that an independent enumeration gave."""

import csv
import shlex
from functools import cache
from pathlib import Path

import pytest
import wugd
from samples import candidates

CASES = Path(__file__).parent / "cases"
with (CASES / "expected.tsv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def rows(wanted):
    chosen = [row for row in ROWS if wanted(row)]
    return pytest.mark.parametrize(
        "row", chosen, ids=[f"{it['case']}-{it['output']}" for it in chosen]
    )


@cache
def grammar(case, options=""):
    path = CASES / f"{case}.toml"
    loaded = wugd.load_grammar(path if path.exists() else f"textbook-{case}")
    return loaded.ranked(shlex.split(options)[1]) if options.startswith("--ranking") else loaded


@cache
def evaluated(case, options, word):
    """Each output's probability, and the marks of each of its parses."""
    loaded = grammar(case, options)
    (prediction,) = wugd.predict(wugd.Model.of_grammar(loaded), [word]).predictions
    listed = candidates(loaded, word)
    parses = {}
    for it in listed:
        marks = dict(zip(loaded.constraints, it["violations"], strict=True))
        parses.setdefault(it["output"], []).append(marks)
    return {it.output: it.probability for it in prediction.candidates}, parses


def nonzero(marks):
    return {name: count for name, count in marks.items() if count}


def expected_marks(row):
    pairs = (it.rsplit("=", 1) for it in row["marks"].split("; ") if it != "none")
    return {name: int(count) for name, count in pairs}


def bounds(marks, other, values):
    """Whether some order within the strata prefers `marks` to `other`, or they tie."""
    for value in sorted(set(values.values()), reverse=True):
        margins = [marks[name] - other[name] for name in values if values[name] == value]
        if any(margins):
            return min(margins) < 0
    return True


@rows(lambda row: row["result"] in ("wins", "loses"))
def test_winners_and_losers_have_their_marks(row):
    probabilities, parses = evaluated(row["case"], row["options"], row["input"])
    assert probabilities.get(row["output"], 0) == pytest.approx(float(row["result"] == "wins"))
    if row["outputs"]:
        assert len(parses) == int(row["outputs"])
    own, values = parses[row["output"]], grammar(row["case"], row["options"]).weights
    if row["marks"]:
        best = [it for it in own if all(bounds(it, other, values) for other in own)]
        assert expected_marks(row) in list(map(nonzero, best))


@rows(lambda row: row["result"].startswith("is a candidate"))
def test_candidates_have_their_marks(row):
    _, parses = evaluated(row["case"], "", row["input"])
    assert nonzero(min(parses[row["output"]], key=lambda it: sum(it.values()))) == expected_marks(
        row
    )


@cache
def typology(case, options, words):
    loaded = grammar(case)
    inputs = loaded.inputs if words == "its inputs" else words.split()
    return wugd.typology(loaded.tableaux(inputs), merge_ties="--merge-ties" in options)


@rows(lambda row: row["options"].startswith("typology"))
def test_typologies_have_their_languages(row):
    found = typology(row["case"], row["options"], row["input"])
    if row["result"] == "is a language":
        assert row["output"].split() in [
            [w.split()[0] for w in it.winners] for it in found.languages
        ]
    else:
        assert row["result"] == f"{found.count} languages"
