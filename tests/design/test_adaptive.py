from dataclasses import replace

import numpy as np
import pytest
import wugd
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import entropy
from wugd.experiments.adaptive import Adviser

L = wugd.load_model("hungarian")
POOL = [
    it.word for own in wugd.wugs("hungarian", "hungarian", batches=8).batches for it in own.words
]
# Grammar W, fitted to the published wug test.
W = {"Back": 3.58, "LowLocal": 1.05, "NonhighLocal": 0.95, "FrontLocal": 2.22, "DoubleFront": 1.94}
W |= {"Bilabial": 1.04, "CoronalSonorant": 0.43, "Sibilant": 0.37, "Cluster": 0.69, "LongI": 0.8}


def answers(seed, count):
    random = np.random.default_rng(seed)
    return [(word, word + random.choice(["nak", "nek"])) for word in random.choice(POOL, count)]


def chances(model):
    return np.array([it.candidates[0].probability for it in wugd.predict(model, POOL).predictions])


@pytest.mark.parametrize(("seed", "count"), [(0, 0), (1, 5), (2, 60), (3, 900)])
def test_the_next_item_takes_most_off_the_variances_of_a_logistic_regression(seed, count):
    marks = wugd.tableau("hungarian", POOL).violations
    x, mean, responses = (
        marks[1::2] - marks[::2],
        np.array([*L.weights.values()]),
        answers(seed, count),
    )
    asked = x[[POOL.index(word) for word, _ in responses]]
    signs = np.array([1 if choice.endswith("nak") else -1 for _, choice in responses])
    weights = minimize(
        lambda w: np.logaddexp(0, -signs * (asked @ w)).sum() + ((w - mean) ** 2).sum() / 8, mean
    ).x
    p = expit(asked @ weights)
    precision = np.eye(len(mean)) / 4 + (asked.T * p * (1 - p)) @ asked
    covariance = np.linalg.inv(precision)

    def gain(row):
        p = expit(row @ weights / np.sqrt(1 + np.pi / 8 * row @ covariance @ row))
        return np.trace(covariance - np.linalg.inv(precision + p * (1 - p) * np.outer(row, row)))

    (chosen,) = Adviser([L], POOL).next(responses)
    assert gain(x[POOL.index(chosen)]) == pytest.approx(max(map(gain, x)), rel=0.01)


def test_between_rivals_the_next_item_has_the_most_mutual_information():
    rival = replace(L, weights=L.weights | W)
    ours, theirs = (0.99 * np.array([p, 1 - p]) + 0.005 for p in map(chances, (L, rival)))
    information = entropy(ours + theirs) - (entropy(ours) + entropy(theirs)) / 2
    (chosen,) = Adviser([L, rival], POOL).next([])
    assert information[POOL.index(chosen)] == pytest.approx(information.max())


def test_no_item_comes_twice_and_the_pool_can_run_out():
    adviser, pool = Adviser([L], POOL), set(POOL)
    rest = adviser.next(answers(0, 30), seen=POOL[:50], count=1000, seed=4)
    assert sorted(rest) == sorted(pool - set(POOL[:50]))
    assert rest == adviser.next(answers(0, 30)[::-1], seen=POOL[:50], count=1000, seed=4)
    assert adviser.next([], seen=pool) == []


def test_fillers_and_stray_answers_change_nothing():
    adviser, stray = Adviser([L], POOL), [("ablak", "ablaknak"), (POOL[0], "?")]
    assert adviser.next(answers(1, 40) + stray, count=5) == adviser.next(answers(1, 40), count=5)


def test_answers_to_words_outside_the_pool_count():
    pool = ["hádél", "hádém"]
    bilabials = {"words": [{"input": "vádép", "output": "vádépnak", "frequency": 500}]}
    bilabials["words"] += [{"input": "vádép", "output": "vádépnek", "frequency": 500}]
    others = {
        "words": [
            {k: v if k == "frequency" else v.replace("p", "r") for k, v in it.items()}
            for it in bilabials["words"]
        ]
    }
    assert wugd.next_items(L, pool, bilabials).items == ["hádél"]
    assert wugd.next_items(L, pool, others).items == ["hádém"]


def test_adaptive_items_halve_the_trials_of_the_hungarian_test():
    result = wugd.rehearse(
        "hungarian", design={"bundled": "hungarian"}, truth=W, trials=1703, runs=16
    )
    assert result.share <= 0.5
    assert result.curve[-1].adaptive < result.error < result.curve[0].random


def test_adaptive_items_tell_a_model_from_its_rival_sooner():
    natural = replace(L, weights=L.weights | {"Sibilant": 0})
    result = wugd.rehearse(L, rivals=natural, items=POOL, trials_each=13, trials=200, runs=300)
    assert (result.aim, result.curve[0].random) == ("model", pytest.approx(0.5))
    assert result.share < 0.5


def test_what_cannot_be_found_out_is_refused():
    with pytest.raises(wugd.InvalidInput, match="the models agree on every item"):
        Adviser([L, L], POOL)
    with pytest.raises(wugd.InvalidInput, match="only the weights of MaxEnt"):
        Adviser([replace(L, framework=wugd.Framework(framework="hg"))], POOL)
    with pytest.raises(wugd.InvalidInput, match=r"pool: input 2, 'x'"):
        Adviser([L], ["híd", "x"])
