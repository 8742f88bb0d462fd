"""A ranking in the request, a grammar's own inputs, contenders and comparative tableaux."""

import json

import pytest
import wugd
from doors import Refused
from running import command_in_process as command

CV = "textbook-cv-typology"
INSERTING = "Onset >> NoCoda >> Max >> Dep V >> Dep C"
TABLEAUX = (
    "\t\t\tMax\tDep\tNoCoda\n\t\t\tMax\tDep\tNoCoda\ntat\ttat\t\t\t\t1\n\tta\t1\t1\n\ttata\t\t\t1\n"
)


def winners(result):
    return {
        it["input"]: {
            one["output"]: one["probability"] for one in it["candidates"] if one["probability"]
        }
        for it in result["predictions"]
    }


def run(*arguments):
    done = command(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_predict_takes_a_ranking_and_the_inputs_of_the_file(door):
    found = door.call("predict", model=CV, ranking=INSERTING)
    assert winners(found) == {"tat": {"ta.ta": 1}, "taa": {"ta.ta": 1}}
    ranking = "Onset, NoCoda, Dep C >> Max, Dep V"
    found = door.call("predict", model=CV, inputs=["tat"], ranking=ranking)
    assert winners(found) == {"tat": {"ta": 0.5, "ta.ta": 0.5}}


def test_a_file_of_tableaux_takes_a_ranking(door):
    data = {"text": TABLEAUX}
    found = door.call("evaluate", data=data, ranking="NoCoda >> Max, Dep")
    assert winners(found) == {"tat": {"ta": 0.5, "tata": 0.5}}
    for ranking, cause in {
        "NoCoda >> Max": "leaves out Dep",
        "NoCoda >> Max >> Dep, Max": "'Max' twice",
        "NoKoda >> Max, Dep": "did you mean 'NoCoda'",
        "NoCoda >> >> Max, Dep": "on each side",
    }.items():
        with pytest.raises(Refused, match=cause):
            door.call("evaluate", data=data, ranking=ranking)
    with pytest.raises(Refused, match="ranking or weights"):
        door.call("evaluate", data=data, ranking="Max, Dep, NoCoda", weights=[1, 2, 3])


def test_predict_ranks_files_that_have_no_weights(tmp_path):
    (tableaux := tmp_path / "coda.txt").write_text(TABLEAUX)
    found = run("predict", tableaux, "--ranking", "Dep >> NoCoda >> Max", "--json")
    assert winners(json.loads(found)) == {"tat": {"ta": 1}}
    text = 'wugd = 1\nipa = "..."\n[gen]\ndelete = "C"\n[constraints]\nFinal = "*C / _ #"'
    (grammar := tmp_path / "final.toml").write_text(text)
    found = run("predict", grammar, "pat", "--ranking", "Final >> Max", "--json")
    assert winners(json.loads(found)) == {"pat": {"pa": 1}}


def test_a_typology_is_over_the_inputs_of_the_file(tmp_path):
    (path := tmp_path / "cv.toml").write_text(wugd.load_grammar(CV).text)
    assert json.loads(run("typology", path, "--merge-ties", "--json"))["count"] == 9
    assert json.loads(run("typology", CV, "--json"))["count"] == 12
    assert (
        json.loads(run("typology", CV, "tat", "taa", "tta", "--merge-ties", "--json"))["count"]
        == 12
    )
    assert "has no key inputs" in command("typology", "final-devoicing").stderr


def test_remote_doors_take_a_grammar_without_data(door):
    if type(door).__name__ == "Command":
        pytest.skip("the command takes the grammar as its argument")
    assert door.call("typology", grammar=CV, merge_ties=True)["count"] == 9
    rows = door.call("bounding", grammar=CV, inputs=["tat"])["candidates"]
    assert {it["output"].split()[0] for it in rows if it["bounded"] == "no"} == {
        "tat",
        "ta",
        "ta.ta",
    }


def test_a_fixed_hierarchy_holds_in_every_language():
    text = 'wugd = 1\nipa = "t n a"\nranking = "Onset >> *Peak"\n[gen]\nsyllables = "[]? [] []?"'
    found = wugd.typology(wugd.Grammar(text), inputs=["tna", "ant"])
    assert found.languages
    for language in found.languages:
        order = [name for stratum in language.strata for name in stratum if "Peak" in name]
        assert order == [it for it in wugd.Grammar(text).constraints if "Peak" in it]


def test_a_tableau_has_contenders_and_comparisons(door):
    asked = {"inputs": ["tat"], "ranking": INSERTING, "show": ["a"], "comparative": True}
    found = door.call("tableau", grammar=CV, **asked)
    assert len(found["tableaux"][0]["candidates"]) > 100
    shown = [it["output"] for it in found["contenders"][0]["candidates"]]
    assert shown == ["ta.ta", "ta", "tat", "a"]
    assert found["constraints"] == found["strongest_first"] == INSERTING.split(" >> ")
    assert [(it["winner"], it["loser"], it["preferences"]) for it in found["comparisons"]] == [
        ("ta.ta", "ta", ["", "", "W", "L", ""]),
        ("ta.ta", "tat", ["", "W", "", "L", ""]),
        ("ta.ta", "a", ["W", "", "W", "L", ""]),
    ]
    with pytest.raises(Refused, match="'tatatata' is not among the candidates"):
        door.call("tableau", grammar=CV, inputs=["tat"], show=["tatatata"])


def test_people_are_shown_contenders_and_programs_get_every_candidate(tmp_path):
    whole = wugd.tableau(CV, "tat").candidate_count
    assert len(run("tableau", CV, "tat").splitlines()) < 10
    assert len(run("tableau", CV, "tat", "--all").splitlines()) == whole + 2
    assert len(wugd.show_tableau(CV, "tat").table().data()["output"]) == whole
    run("tableau", CV, "tat", "-o", tmp_path / "all.csv")
    assert wugd.read_tableaux(tmp_path / "all.csv").candidate_count == whole
    run("tableau", CV, "tat", "--ranking", INSERTING, "-o", tmp_path / "few.md")
    _, _, *rows = (tmp_path / "few.md").read_text().splitlines()
    assert len(rows) == 3
    assert [row.split("|")[2].strip() for row in rows if "☞" in row] == ["ta.ta"]
    run("tableau", CV, "tat", "--ranking", INSERTING, "--comparative", "-o", tmp_path / "wl.tex")
    assert r"tat & ta.ta & ta &  &  & W & L &  \\" in (tmp_path / "wl.tex").read_text()


def test_a_typeset_comparison_takes_the_observed_winner(door):
    asked = {"data": {"text": TABLEAUX}, "comparative": True}
    found = door.call("convert", to="markdown", ranking="NoCoda >> Max >> Dep", **asked)
    header, _, *rows = found["text"].splitlines()
    assert header == "| Input | Winner | Loser | NoCoda | Max | Dep |"
    assert rows == ["| tat | ta | tata |  | L | W |", "| tat | ta | tat | W | L |  |"]
    with pytest.raises(Refused, match="comparative: it is for latex"):
        door.call("convert", to="csv", **asked)


def test_parse_works_under_a_ranking(door):
    found = door.call("parse", model="textbook-latin", input="amiːkus")
    [best] = found["parses"]
    assert best["probability"] == 1
    assert "log_z" not in found
    heard = door.call("parse", model="textbook-latin", input="amiːkus", output=best["output"])
    assert (heard["probability"], heard["parses"]) == (1, [best])
