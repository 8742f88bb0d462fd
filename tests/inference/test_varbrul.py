"""Factor weights from a table of tokens."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as formulas
import wugd
from pytest import approx
from scipy.special import expit

COUNTED = """Style,Next,Variant,Count
casual,C,deleted,30
casual,C,kept,10
casual,V,deleted,10
casual,V,kept,10
formal,C,deleted,10
formal,C,kept,10
formal,V,deleted,10
formal,V,kept,30
"""
LEAN = 3**0.5 / (1 + 3**0.5)
WEIGHTS = {"casual": LEAN, "formal": 1 - LEAN, "C": LEAN, "V": 1 - LEAN}


def varbrul(text, **settings):
    return wugd.varbrul({"text": text}, **{"response": "variant"} | settings)


def weights(result):
    return {factor.name: factor.weight for group in result.groups for factor in group.factors}


def test_every_door_gives_factor_weights(door):
    request = {"response": "variant", "application": "Deleted", "groups": ["next", "style"]}
    result = door.call("varbrul", data={"text": COUNTED}, **request)
    assert (result["application"], result["input"]["weight"]) == ("deleted", approx(0.5))
    found = {it["name"]: it["weight"] for group in result["groups"] for it in group["factors"]}
    assert found == approx(WEIGHTS)
    assert [group["name"] for group in result["groups"]] == ["Next", "Style"]


def test_weights_errors_and_tests_are_those_of_sum_coded_regression():
    rng = np.random.default_rng(0)
    levels = {"a": ["p", "t", "k", "P"], "b": ["None", "some"], "c": ["x", "y", "z"]}
    frame = pd.DataFrame({group: rng.choice(own, 900) for group, own in levels.items()})
    log_odds = 0.3 + (frame.a == "t") - 1.0 * (frame.b == "some")
    frame["y"] = rng.binomial(1, expit(log_odds))
    frame["word"] = [f"w{n}" for n in range(900)]
    ours = wugd.varbrul(frame, "y")
    theirs = formulas.logit("y ~ C(a, Sum) + C(b, Sum) + C(c, Sum)", frame).fit(disp=False)
    assert (ours.application, ours.log_likelihood, ours.bic) == (
        "1",
        approx(theirs.llf),
        approx(theirs.bic),
    )
    assert ours.input.weight == approx(expit(theirs.params.iloc[0]))
    assert "word" in ours.notes[0]
    for group in ours.groups:
        own = np.array([name.startswith(f"C({group.name},") for name in theirs.params.index])
        for factor in group.factors:
            named = theirs.params.index == f"C({group.name}, Sum)[S.{factor.name}]"
            test = theirs.t_test(1.0 * named if named.any() else -1.0 * own)
            assert (factor.log_odds, factor.standard_error) == approx(
                (test.effect[0], test.sd[0, 0])
            )
            assert [factor.low, factor.high] == approx(expit(test.conf_int()[0]))
        rest = formulas.logit(f"y ~ {' + '.join(levels.keys() - {group.name})}", frame).fit(
            disp=False
        )
        assert group.test.chi_squared == approx(2 * (theirs.llf - rest.llf))
        assert group.test.degrees_of_freedom == own.sum()
    selected = wugd.varbrul(frame, "y", select="bic")
    assert selected.dropped == ["c"]
    assert weights(selected) == approx(weights(wugd.varbrul(frame, "y", ["a", "b"])))


@pytest.mark.parametrize(
    "text",
    [
        "Deletion in Anytown\n\n" + COUNTED.replace(",", ";").replace("30", "30,0"),
        COUNTED.replace("casual,V,kept", "Casual.,V,KEPT") + "\n,,,\n",
        COUNTED + "NA,C,kept,5\nformal,,kept,5\nformal,C,/,5\n",
    ],
)
def test_a_table_as_it_was_typed_gives_the_same_weights(text):
    assert weights(varbrul(text)) == approx(WEIGHTS)


def test_case_tells_codes_apart():
    text = COUNTED.replace(",C,", ",ts,").replace(",V,", ",tS,")
    assert (weights(varbrul(text))["tS"], varbrul(text).notes) == (approx(1 - LEAN), [])


def test_a_knockout_has_weight_0_or_1_and_leaves_the_others_alone():
    result = varbrul(COUNTED + "formal,pause,kept,7\n")
    assert weights(result) == approx(WEIGHTS | {"pause": 0})
    assert "Next pause" in result.warnings[0]
    assert result.groups[1].test.degrees_of_freedom == 2
    text = COUNTED.replace("formal,C,deleted", "formal,C,kept").replace(
        "formal,V,del", "casual,V,del"
    )
    alone, knockout = varbrul(text).groups[0].factors
    assert (alone.weight, alone.low, knockout.knockout) == (0.5, None, True)


def test_a_slash_leaves_a_token_out_of_one_group():
    result = varbrul(COUNTED + "/,C,deleted,3\n/,C,kept,2\n")
    assert weights(result).keys() == WEIGHTS.keys()
    assert [sum(it.tokens for it in group.factors) for group in result.groups] == [120, 125]


def test_nested_groups_get_no_arbitrary_weights():
    rows = "".join(f"{line},{line[0] * 2}\n" for line in COUNTED.splitlines()[1:])
    result = varbrul(f"Style,Next,Variant,Count,Twin\n{rows}")
    assert {name: it for name, it in weights(result).items() if it} == approx(
        {"C": LEAN, "V": 1 - LEAN}
    )
    assert "do not determine" in result.warnings[0]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (
            COUNTED,
            {"response": "outcome"},
            "no column is headed 'outcome'; its headings are 'Style'",
        ),
        (COUNTED, {"groups": ["variant"]}, "a column of their own"),
        (COUNTED, {"application": "lost"}, "no token is 'lost'"),
        (COUNTED + "formal,V,glottal,1\n", {}, "choose one of 'deleted', 'kept' and 'glottal'"),
        (COUNTED + "formal,V,kept,many\n", {}, "line 10"),
        (COUNTED + "formal,V,kept,\n", {}, "no count"),
        (COUNTED.replace("kept", "deleted"), {}, "does not vary"),
        ("style,variant\n" + "a,x\nb,y\n" * 3, {}, "predict every token"),
    ],
)
def test_a_table_that_cannot_serve_is_refused(text, settings, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        varbrul(text, **settings)


def test_the_dutch_words_give_the_reference_weights(public_data):
    result = wugd.varbrul(public_data / "wug/cran__finalDevoicing.tsv", "Voice", ["Obstruent"])
    assert (result.application, result.input.weight) == ("voiced", approx(0.507, abs=1e-3))
    expected = {"P": 0.085, "T": 0.242, "S": 0.328, "F": 0.692, "X": 0.969}
    assert weights(result) == approx(expected, abs=1e-3)
