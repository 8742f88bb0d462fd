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
