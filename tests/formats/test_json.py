"""Tableaux in JSON files."""

import json

import numpy as np
import pytest
import wugd
from wugd import InvalidInput, Source, formats


def file(*candidates, **more):
    tableaux = [{"input": "x", "candidates": candidates}]
    return Source(json.dumps({"constraints": ["A", "B"], "tableaux": tableaux} | more))


def candidate(output="a", violations=(0, 1), **more):
    return {"output": output, "violations": violations} | more


def test_candidates_that_sound_alike_are_one_outputs_parses():
    source = file(
        candidate("á", [1, 0], parse="(á)"),
        candidate("b", [0, 2.5], frequency=None),
        candidate("á", [-3, 4], parse="á", frequency=7),
        short_names=["a", "b"],
        weights={"B": 2, "A": 0.5},
    )
    reading = formats.read(source)
    columns = reading.tableaux.columns()
    assert (columns["outputs"], columns["parses"]) == (["á", "b"], ["(á)", "á", ""])
    assert (columns["frequencies"], columns["short_names"]) == ([7, 0], ["a", "b"])
    assert reading.tableaux.violations.tolist() == [[1, 0], [-3, 4], [0, 2.5]]
    assert reading.weights == {"A": 0.5, "B": 2}


def test_numbers_keep_their_last_digit():
    marks = np.random.default_rng(1).lognormal(0, 9, (200, 2)).tolist()
    source = file(*(candidate(str(n), row) for n, row in enumerate(marks)))
    assert wugd.read_tableaux(source).violations.tolist() == marks


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (file(candidate(violations=[0, "*"])), r"candidates\[0\].violations\[1\]: .* a number"),
        (file(candidate(), candidate("b", count=1)), r"candidates\[1\].count: unknown field"),
        (file({"violations": [0, 1]}), r"tableaux\[0\].candidates\[0\]: missing field `output`"),
        (file(candidate(violations=[1])), "candidate 'a': it has 1 violations for 2"),
        (file(candidate(), candidate()), "candidate 'a': it is listed twice"),
        (file(candidate(frequency=1), candidate(parse="p", frequency=2)), "different frequencies"),
        (file(candidate(frequency=-1)), "input 'x', candidate 'a': the frequency -1 is negative"),
        (file(), "input 'x': it has no candidates"),
        (file(tableaux=[]), "it has no tableaux"),
        (file(candidate(), short_names=["a"]), "short_names: there should be one for each"),
        (Source(file(candidate()).content[:-2]), "this is not JSON: .* line 1 column"),
    ],
)
def test_a_fault_is_named_with_its_place(source, message):
    with pytest.raises(InvalidInput, match=message):
        wugd.read_tableaux(source)
