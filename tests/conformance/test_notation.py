"""Grammar files as newcomers type them, through every door."""

from itertools import pairwise
from pathlib import Path

import pytest
import wugd
from doors import Refused
from samples import probabilities

FAULTS = Path(__file__).parents[1] / "faults" / "numbers"
PLACES = {"p": "+ -", "t": "- +", "k": "- -", "m": "+ -", "n": "- +", "ŋ": "- -"}
CHART = "\n".join(f"{it} {'+' if it in 'mnŋ' else '-'} {place}" for it, place in PLACES.items())
NASALS = f'''wugd = 1
chart = """
segment nas lab cor
{CHART}
"""
segments.V = "a i"
gen.change = "lab cor"
constraints.Agree.rules = ["*m {{t k}}", "*n {{p k}}", "*ŋ {{p t}}", "*[+nas -lab] p"]
'''
OPTIONAL = 'wugd = 1\nsegments.C = "n p a"\nconstraints.K = {rule = "*n (a) p", weight = 2}'


def test_several_rules_make_one_constraint(door):
    (tableau,) = door.call("tableau", grammar_text=NASALS, inputs=["in+pamta"])["tableaux"]
    assert len(tableau["candidates"]) == 3**4
    for candidate in tableau["candidates"]:
        clusters = [(a, b) for a, b in pairwise(candidate["output"]) if a in "mnŋ" and b in "ptk"]
        assert candidate["violations"] == [sum(PLACES[a] != PLACES[b] for a, b in clusters)]


def test_several_rules_sum_alike_on_a_lattice():
    model = wugd.Model(wugd.Grammar(NASALS), {"Agree": 1.5})
    one, five = (wugd.parse(model, "anpa" * clusters).log_z for clusters in (1, 5))
    assert five == pytest.approx(5 * one)


def test_parentheses_do_not_make_a_term_optional(door):
    with pytest.raises(Refused, match=r"line 3, column 29: .* is written C\?"):
        door.call("tableau", grammar_text=OPTIONAL, inputs=["np"])


def test_a_model_that_was_saved_with_them_still_opens():
    exported = wugd.Model(wugd.Grammar(OPTIONAL), {"K": 2}).export()
    assert wugd.Model.parse(exported, "old").weights == {"K": 2}


def test_supplied_candidates_have_the_marks_of_generated_ones(door):
    text = (FAULTS / "cv.toml").read_text()
    own = [{"input": "pat", "candidates": ["pat", "pa", "pati", "pai"]}]
    (tableau,) = door.call("tableau", grammar_text=text, tableaux=own)["tableaux"]
    assert tableau["candidates"][-1]["violations"] == [0, 1, 1]
    predicted = wugd.evaluate({"tableaux": own}, grammar=FAULTS / "cv.toml").model_dump()
    assert probabilities(predicted)["pati"] == 1
    with pytest.raises(Refused, match=r"'pak': the edits in \[gen\] cannot make it"):
        door.call("tableau", grammar_text=text, tableaux=[{"input": "pat", "candidates": ["pak"]}])


def test_a_winner_whose_parses_have_the_same_marks_is_ranked(door):
    data, text = {"text": (FAULTS / "geminate.csv").read_text()}, (FAULTS / "cvt.toml").read_text()
    result = door.call("rank", data=data, grammar_text=text, predictions=True)
    assert result["consistent"] and result["strata"][-1] == ["Max"]
    assert probabilities(result)["pata"] == 1
