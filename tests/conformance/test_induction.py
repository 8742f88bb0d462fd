import pytest
import wugd
from doors import Refused
from wugd.studies.induction import DEVOICING_AND_HARMONY

CHART = {"text": "\tson\tvoice\np\t-\t-\nb\t-\t+\nl\t+\t+\n"}
DEVOICING = {
    "text": "input,output\ntad,tat\ntat,tat\ndat,dat\ntad+e,tade\ntat+e,tate\nded,det\nded+a,deda\n"
}


def test_neighbours_give_a_phonotactic_model(door):
    onsets, ratings = {"text": "p l\nb l\n"}, {"text": "onset\trating\np l\t7\nl b\t1\nl p\t2\n"}
    asked = {"data": onsets, "features": CHART, "ratings": ratings, "trials": 300, "save": "near"}
    result = door.call("induce_from_neighbours", **asked)
    assert [stage["trials"] for stage in result["curve"]] == [10, 20, 50, 100, 200, 300]
    assert result["curve"][-1]["correlation"] < -0.8
    good, bad = wugd.score_phonotactics(result["saved"], ["b l", "l b"]).scores
    assert good.penalty < bad.penalty
    with pytest.raises(Refused, match="line 2: 'p r': unknown segment 'r'"):
        door.call("induce_from_neighbours", **asked | {"data": {"text": "p l\np r\n"}})


@pytest.mark.parametrize(
    ("operation", "settings"),
    [
        ("induce_from_templates", {"seed": 1}),
        ("induce_from_contexts", {"contexts": ["_ #", "_ [+syl]"], "marks": "rewards"}),
    ],
)
def test_alternations_give_a_model_that_devoices_new_words(door, operation, settings):
    asked = {"data": DEVOICING, "grammar_text": DEVOICING_AND_HARMONY, "save": "devoicing"}
    result = door.call(operation, **asked, **settings)
    assert result["converged"]
    assert wugd.Grammar(result["grammar"]).weights == result["weights"]
    (prediction,) = wugd.predict(result["saved"], "dad", top=1).predictions
    assert prediction.probabilities == {"dat": 1}
    with pytest.raises(Refused, match="line 2"):
        door.call(operation, **asked | {"data": {"text": "input,output\ntad,ta\n"}})


def test_a_sound_that_is_hard_to_hear_is_banned(door):
    sounds = "segment;context;prototype;mean;spread\nb;#_;0\np;#_;4;3;1,5\nb;V_V;0\np;V_V;4\n"
    result = door.call("induce_from_confusion", data={"text": sounds}, tokens=2000, runs=2)
    assert result["constraints"] == [["*p/#_"]] * 2
    assert [it["induced"] for it in result["sounds"]] == [0, 1, 0, 0]


def test_a_map_of_difficulty_may_be_a_grid_or_a_list(door):
    grid = "Stops\n\n\tp\tb\ninitial\t10\t23\nafter nasal\t155\t0\n"
    listed = "10,initial,p\n23,Initial,b\n155,after nasal,p\n0,after nasal,b\n188,Total\n"
    one, other = (door.call("ground_constraints", data={"text": it}) for it in (grid, listed))
    grounded = {it["name"]: it["effectiveness"] for it in one["constraints"] if it["is_grounded"]}
    assert one["constraints"] == other["constraints"]
    assert grounded == pytest.approx({"*after nasal p": 1, "*p": 3 / 4, "*initial b": 2 / 3})


def test_constraints_evolve_against_the_illegal_forms(door):
    forms = {"legal": {"text": "00\n11\n"}, "illegal": {"text": "0 1\n1 0\n"}}
    result = door.call("evolve_constraints", **forms, runs=3)
    assert result["median"] == sorted(run["trials"] for run in result["runs"])[1]
    assert (result["success"], sum(result["constraints"].values())) == (1, 50)
    assert result["constraints"].keys() & {"0 1", "1 0"}


def test_a_network_scores_its_own_roots_above_others(door):
    tests = {"text": "pl\tgood\nl p\tbad\n"}
    asked = {"data": {"text": "p l\nbl\n"}, "features": CHART, "tests": tests, "steps": 2000}
    good, bad = door.call("train_network", **asked)["scores"]
    assert (good["form"], bad["label"]) == ("pl", "bad")
    assert good["score"] > 0.5 > 0 > bad["score"]
