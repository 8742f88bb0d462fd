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
    assert [figure.holds for figure in result.figures] == [True] * 5 + [None]
    assert (len(result.pictures), result.warnings) == (1, [])


def test_turkish(public_data):
    result = wugd.study("turkish", data=public_data)
    assert [figure.holds for figure in result.figures] == [True] * 11


@pytest.mark.parametrize("name", ["hungarian", "turkish"])
def test_without_its_data_a_study_says_how_to_give_them(name):
    done = command_in_process("study", name, "--json")
    assert (done.returncode, done.stdout) == (2, "") and "--data DIR" in done.stderr


def test_real_data_give_the_figures_of_an_independent_analysis(public_data):
    def values(study):
        return {it.name: it.value for it in wugd.study(study, data=public_data).figures}

    assert round(values("dutch")["Dutch: χ² for adding the vowel"]) == 155
    english = [it for name, it in values("lexical-stress").items() if name.startswith("English")]
    assert english[:4] == ["122/149", "kept", "183/926", "lost"]
    hungarian = values("hungarian")
    kept = [round(it, 2) for name, it in hungarian.items() if name.startswith("Share of L")]
    assert kept == [0.39, 0.63]
    assert [round(it, 2) for name, it in hungarian.items() if "has its own" in name] == [0.74]


def test_agreeing_with_the_authors_is_counted_apart_from_our_own_band():
    result = wugd.study("lexical-stress")
    [three] = [it for it in result.figures if "with 3 of the exceptions" in it.name]
    assert (three.holds, three.agrees, three.caveat) == (True, False, "own threshold")
    assert "9 of 19" in result.summary() and "44 of 44" in result.summary()
