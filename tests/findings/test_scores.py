"""Scoring and scaling, against NumPy, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import wugd
from findings.lexicons import GRAMMAR, lexicon, table
from pytest import approx
from scipy.special import expit
from wugd import Source

RULES = 'Labial = { rule = "*t a / {p b m} + _", weight = 2 }\n'
RULES += 'Nasal = { rule = "*k i / # {m n} ... + _", weight = 0.7 }\n'
MODEL = wugd.Model.of_grammar(wugd.Grammar(GRAMMAR + RULES))
ODD = {"odd": ["Labial", "Nasal"]}


@pytest.fixture(scope="module")
def trials():
    """Speakers have 0.8 of each weight, and half of that for the odd constraints."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"stem": lexicon(0, 60)[0] * 20, "participant": np.arange(1200) // 150})
    rows["even"] = [1 if stem[-2] == "a" else -0.5 for stem in rows.stem]
    rows["odd"] = [0.7 * (stem[0] in "mn") - 2 * (stem[-1] in "pbm") for stem in rows.stem]
    rows["p"], rows["true"] = expit(rows.even + rows.odd), expit(0.8 * rows.even + 0.4 * rows.odd)
    rows["y"] = (random.random(1200) < rows.true).astype(int)
    rows["choice"] = np.where(rows.y, "ta", "ki")
    rows["ta_rating"], rows["ki_rating"] = 1 + 6 * rows.true, random.integers(1, 8, 1200)
    return rows


def test_choices_by_response_item_and_group(trials):
    found = wugd.score(MODEL, trials[["participant", "stem", "choice"]], group="participant")
    items, groups = (trials.groupby(by)[["p", "y"]].mean() for by in ("stem", "participant"))
    for ours, theirs in (
        (found.by_response, trials),
        (found.by_item, items),
        (found.by_group, groups),
    ):
        assert (ours.count, ours.pearson.value) == (len(theirs), approx(theirs.p.corr(theirs.y)))
    first = trials[:150].groupby("stem")[["p", "y"]].mean()
    assert found.groups[0].by_item.pearson.value == approx(first.p.corr(first.y))
    assert [found.line.slope.value, found.line.intercept] == approx(np.polyfit(items.p, items.y, 1))
    assert found.line.slope.high < 1
    # Stems with the same violations are tied, however many trials each has.
    some = trials[np.random.default_rng(0).random(1200) < 0.6]
    uneven, items = wugd.score(MODEL, some[["stem", "choice"]]).by_item, some.groupby("stem")
    rho = items.p.first().corr(items.y.mean(), method="spearman")
    assert uneven.spearman.value == approx(rho)
    assert found.log_likelihood == approx(np.log(np.where(trials.y, trials.p, 1 - trials.p)).sum())


def test_every_way_to_write_the_choices_gives_one_score(trials):
    counts = trials.groupby("stem", sort=False).y.agg(ta="sum", ki=lambda y: (1 - y).sum())
    long = counts.reset_index().melt("stem", var_name="choice", value_name="count")
    whole = long.assign(choice=long.stem + long.choice)
    layouts = [
        trials[["stem", "choice"]].assign(choice="-" + trials.choice.str.upper()),
        trials[["stem", "choice"]].assign(choice=trials.stem + " + " + trials.choice),
        counts,
        long,
        whole.rename(columns={"choice": "output"}),
    ]
    first, *others = (wugd.score(MODEL, layout, target="ta") for layout in layouts)
    for other in others:
        assert (other.items, other.log_likelihood) == (first.items, approx(first.log_likelihood))
    for counted in others[1:]:
        assert counted.by_response.pearson.value == approx(first.by_item.pearson.value)
    grouped = wugd.score(MODEL, counts.assign(end=counts.index.str[-1]), group="end")
    assert {it.name: it.count for it in grouped.groups} == dict(trials.stem.str[-1].value_counts())


def test_counts_of_one_stem_in_several_conditions(trials):
    rows = trials.assign(half=trials.participant % 2, ta=trials.y, ki=1 - trials.y)
    wide = rows.groupby(["stem", "half"], sort=False)[["ta", "ki"]].sum().reset_index()
    for settings in {"group": "half"}, {"where": {"half": "1"}}:
        ours, theirs = (
            wugd.score(MODEL, it, **settings) for it in (wide, rows[["stem", "half", "choice"]])
        )
        assert (ours.items, ours.log_likelihood) == (theirs.items, approx(theirs.log_likelihood))
        assert [it.observed for it in ours.groups] == approx([it.observed for it in theirs.groups])


def test_a_choice_that_is_all_but_impossible_has_a_likelihood():
    data = wugd.tableaux_from_arrays([[[0], [1]]], [[1, 1]])
    assert wugd.score(wugd.Model(data, {"C1": 800}), data).log_likelihood == approx(-800)


def test_ratings(trials):
    scaled = wugd.score(MODEL, trials, rating="ta_rating", rating_scale=[1, 7])
    assert [it.observed for it in scaled.items] == approx(list(trials.true[:60]))
    rival = wugd.score(MODEL, trials[["stem", "ki_rating"]])
    assert rival.by_response.pearson.value == approx(trials.ki_rating.corr(1 - trials.p))
    both = wugd.score(MODEL, trials, rating="ta_rating", versus="ki_rating")
    assert both.by_response.pearson.value == approx(
        trials.p.corr(trials.ta_rating - trials.ki_rating)
    )
    outputs = pd.DataFrame(
        {"input": trials.stem, "output": trials.stem + trials.choice, "rating": trials.ki_rating}
    )
    rated = np.where(trials.y, trials.p, 1 - trials.p)
    assert wugd.score(MODEL, outputs).by_response.pearson.value == approx(
        np.corrcoef(rated, trials.ki_rating)[0, 1]
    )
    assert (
        len(wugd.score(MODEL, outputs, target="ta").items) == trials[trials.y == 1].stem.nunique()
    )
    bare = Source(
        "".join(f"{s}\t{r}\n" for s, r in zip(trials.stem, trials.ta_rating, strict=True))
    )
    assert wugd.score(MODEL, bare).by_item.pearson.value == approx(scaled.by_item.pearson.value)


def test_tableaux_with_three_candidates():
    data = wugd.tableaux_from_arrays([[[0], [1], [2]], [[3], [0], [1]]], [[6, 3, 1], [0, 8, 2]])
    model, odds = wugd.Model(data, {"C1": 1.0}), np.exp(-np.array([[0, 1, 2], [3, 0, 1]]))
    predicted = (odds / odds.sum(axis=1, keepdims=True)).ravel()
    found = wugd.score(model, data)
    assert found.by_item.pearson.value == approx(np.corrcoef(predicted, [6, 3, 1, 0, 8, 2])[0, 1])
    assert "not independent" in found.warnings[0]
    assert [it.observed for it in wugd.score(model, data, target="2").items] == [0.3, 0.8]
    assert wugd.scale(model, data).overall.value == approx(wugd.fit(data).weights["C1"])


@pytest.mark.parametrize("from_grammar", [False, True])
def test_a_forced_choice_is_scored_among_the_options_shown(from_grammar):
    model = wugd.Model.of_grammar(wugd.load_grammar("final-devoicing"))
    [whole] = wugd.predict(model, ["bad"]).predictions
    if not from_grammar:
        model = wugd.Model(model.tableaux(["bad"], (), None), model.weights)
    shown = [("bat", "bad"), ("bad", "bat"), ("pat", "bat")]
    rows = pd.DataFrame(shown, columns=["option_1", "option_2"]).assign(input="bad", choice="bat")
    found, p = wugd.score(model, rows, target="bat"), whole.probabilities
    shares = [p["bat"] / (p["bat"] + p[rival]) for rival in ("bad", "pat")]
    assert [it.predicted for it in found.items] == approx(shares)
    assert found.log_likelihood == approx(np.log(shares) @ [2, 1])


def test_multipliers_by_likelihood(trials):
    found = wugd.scale(MODEL, trials[["stem", "choice"]], ODD, save="weakened")
    logit = sm.Logit(trials.y, trials[["even", "odd"]]).fit(disp=0)
    (a, b), odd = logit.params, found.multipliers["odd"]
    assert (found.temperature, odd.value, found.after.log_likelihood) == approx(
        (1 / a, b / a, logit.llf)
    )
    gradient = np.array([-1 / a, 1 / b])
    error = np.sqrt(gradient @ logit.cov_params() @ gradient)
    assert [odd.low, odd.high] == approx(b / a * np.exp([-1.959964 * error, 1.959964 * error]))
    assert found.overall.high == approx(a * np.exp(1.959964 * logit.bse.even / a))
    assert wugd.score("weakened", trials[["stem", "choice"]]).log_likelihood == approx(logit.llf)
    again = wugd.scale("weakened", trials[["stem", "choice"]], ODD)
    assert (again.temperature, again.multipliers["odd"].value) == approx((1 / a, 1))

    held = wugd.scale(MODEL, trials[["stem", "choice"]], ODD, keep_temperature=True)
    offset = sm.Logit(trials.y, trials.odd, offset=trials.even).fit(disp=0)
    assert (held.temperature, held.multipliers["odd"].value) == (1, approx(offset.params.odd))
    apart = wugd.scale(MODEL, trials[["stem", "choice"]], ODD | {"even": ["AgreeA", "AgreeI"]})
    assert [it.value for it in apart.multipliers.values()] == approx([b, a])


def test_multipliers_by_correlation_recover_the_speakers(trials):
    found = wugd.scale(MODEL, trials, ODD, rating="ta_rating")
    assert (found.overall.value, found.multipliers["odd"].value) == approx((0.8, 0.5), abs=1e-3)
    assert (found.after.correlation, found.warnings) == (approx(1), [])


def test_a_scale_that_the_data_do_not_settle(trials):
    linear = trials.assign(rating=trials.even + trials.odd)
    assert "do not settle" in wugd.scale(MODEL, linear, rating="rating").warnings[0]
    certain = Source(table(trials.stem, trials.p > 0.5))
    assert "do not settle" in wugd.scale(MODEL, certain).warnings[0]
    with pytest.raises(wugd.InvalidInput, match="no better than chance"):
        wugd.scale(MODEL, Source(table(trials.stem, trials.p < 0.5)))


@pytest.mark.parametrize(
    ("call", "text", "settings", "message"),
    [
        (wugd.score, "stem,choice\npat,ta\npit,pitna\n", {}, "line 3: .*pitna"),
        (wugd.score, "stem,choice\npat,0\npit,1\n", {}, "line 2: .*'0'"),
        (wugd.score, "stem,response\npat,0\npit,1\n", {}, "look like positions"),
        (wugd.score, "stem,rating\npat,1\nxyz,2\n", {}, "xyz"),
        (wugd.score, "stem,rating\npat,9\n", {"rating_scale": [1, 7]}, "9, outside 1 to 7"),
        (wugd.score, "stem,rating\npat,9\n", {"target": "na"}, "target: "),
        (wugd.score, "stem,ta,ki\npat,0,0\n", {}, "no responses"),
        (wugd.scale, "stem,rating\npat,1\n", {"by": "likelihood"}, "ratings have no likelihood"),
        (wugd.scale, "stem,rating\npat,1\n", {}, "three responses"),
        (wugd.scale, "stem,choice\npat,ta\n", {"multipliers": ODD}, "odd decides nothing"),
        (wugd.scale, "stem,choice\npat,ta\n", {"multipliers": {"x": ["Nasel"]}}, "mean 'Nasal'"),
        (
            wugd.scale,
            "stem,choice\npat,ta\n",
            {"multipliers": ODD | {"x": ["Nasal"]}},
            "two groups",
        ),
    ],
)
def test_refusals(call, text, settings, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        call(MODEL, Source(text), **settings)


def test_a_row_of_totals_needs_no_group():
    table = wugd.Source("stem,zone,nak,nek\nhíd,a,3,1\nhádél,b,1,2\nkolén,b,2,2\nTotal,,6,5\n")
    groups = wugd.score("hungarian", table, group="zone").groups
    assert [(it.name, it.count) for it in groups] == [("a", 4), ("b", 7)]
