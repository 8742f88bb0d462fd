import numpy as np
import pytest
import wugd
from scipy.special import expit, xlogy
from scipy.stats import binom, norm

COIN = """wugd = 1
[segments]
All = "a b c"
[gen]
frame = "_+X"
allomorphs.X = "a b"
[constraints]
B = {{ rule = "*b #", weight = {weight} }}
Idle = {{ rule = "*c", weight = 1 }}
"""


def coin(weight):
    return wugd.Model.of_grammar(wugd.Grammar(COIN.format(weight=weight)))


def exact_power(weight, trials):
    """Of the likelihood-ratio test of a fair coin: one-sided, unless the weight is negative."""
    heads = np.arange(trials + 1)
    tails = trials - heads
    statistic = 2 * (xlogy(heads, 2 * heads / trials) + xlogy(tails, 2 * tails / trials))
    rejects = statistic > norm.isf(0.05 if weight > 0 else 0.025) ** 2
    return binom.pmf(heads, trials, expit(weight))[rejects & ((heads > tails) | (weight < 0))].sum()


@pytest.mark.parametrize("weight", [0.2, 0.8, -0.3])
def test_power_is_that_of_the_binomial_test(weight):
    (found,) = wugd.power(
        coin(weight), "B", items=["a"], trials_each=5, runs=4000, independent=True
    ).constraints
    for point in found.curve:
        exact = exact_power(weight, 5 * point.participants)
        assert point.power == pytest.approx(exact, abs=4 * point.standard_error)
    assert exact_power(weight, 5 * found.participants) == pytest.approx(0.8, abs=0.06)
    assert found.curve[0].power < 0.8 <= found.curve[-1].power


def test_what_no_item_tests_or_has_no_weight_is_never_detected():
    result = wugd.power(coin(0), items=["a", "c"])
    assert [it.participants for it in result.constraints] == [None, None]
    assert "detects B and Idle" in result.warnings[0]


def test_a_constraint_that_another_can_replace_is_never_detected():
    twins = wugd.Grammar(COIN.format(weight=1) + 'Twin = { rule = "*b / + _", weight = 1 }')
    result = wugd.power(wugd.Model.of_grammar(twins), "B", items=["a"])
    assert result.constraints[0].participants is None


def test_the_hungarian_design_needs_about_what_standard_errors_say():
    model = wugd.load_model("hungarian")
    (found,) = wugd.power(
        model, "Sibilant", design="hungarian", runs=600, independent=True
    ).constraints
    batches = wugd.wugs("hungarian", "hungarian", batches=153).batches
    predictions = wugd.predict(model, [it.word for own in batches for it in own.words]).predictions
    expected = [
        {"input": it.input, "output": c.output, "frequency": c.probability}
        for it in predictions
        for c in it.candidates
    ]
    error = wugd.fit({"words": expected}, "hungarian").standard_errors["Sibilant"]
    by_wald = 153 * ((norm.isf(0.05) + norm.isf(0.2)) * error / found.weight) ** 2
    assert found.participants == pytest.approx(by_wald, rel=0.2)


def test_variation_never_lowers_the_number_of_participants():
    asked = {"constraints": ["BackLocal", "Back", "Sibilant"], "design": "hungarian", "runs": 200}
    results = (wugd.power("hungarian", **asked, independent=it) for it in (False, True))
    varying, plain = ([it.participants for it in result.constraints] for result in results)
    assert varying[0] is plain[0] is None and varying[1] == 5 > plain[1]
    assert plain[2] <= varying[2] < 2 * plain[2]
