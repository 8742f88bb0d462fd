import json

import pytest
import wugd
from running import command_in_process


def test_hungarian(public_data):
    done = command_in_process("study", "hungarian", "--data", public_data, "--json")
    result = json.loads(done.stdout)
    figures = {figure["name"]: figure for figure in result["figures"]}
    verdicts = [figure["holds"] for figure in figures.values() if figure["holds"] is not None]
    assert len(verdicts) > 50 and all(verdicts) and result["warnings"] == []
    values = [figure["value"] for name, figure in figures.items() if name.startswith("r, L")]
    assert [round(value, 3) for value in values] == [0.992, 0.546, 0.521]
    failures = [name for name, it in figures.items() if "not reproduce" in it.get("note", "")]
    assert failures == ["L: Rounded", "L: RoundedLocal", "r with those multipliers"]
    free = [it["value"] for name, it in figures.items() if name.endswith("the free weight")]
    assert free == pytest.approx([5, 0, 5], abs=0.01)
    assert len(result["pictures"]) == 13


def test_dutch_needs_no_data():
    result = wugd.study("dutch")
    assert [figure.holds for figure in result.figures] == [True] * 5
    assert (len(result.pictures), result.warnings) == (1, [])


def test_turkish(public_data):
    result = wugd.study("turkish", data=public_data)
    assert [figure.holds for figure in result.figures] == [True] * 11


@pytest.mark.parametrize("name", ["hungarian", "turkish"])
def test_without_its_data_a_study_says_how_to_give_them(name):
    done = command_in_process("study", name, "--json")
    assert (done.returncode, done.stdout) == (2, "") and "--data DIR" in done.stderr
