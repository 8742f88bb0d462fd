import math
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
import wugd
from findings.lexicons import CHART, GRAMMAR, lexicon, source, table
from pytest import approx
from scipy.stats import binom
from wugd import Source

BASE = wugd.Grammar(GRAMMAR)


def search(words, grammar=BASE, **settings):
    return wugd.environments(words, grammar, **{"features": Source(CHART)} | settings)


def labial_stops(stem):
    return -2.5 * (stem[-1] in "pbm")


def test_a_planted_context_is_recovered_and_can_be_pasted():
    words = source(1, 1500, labial_stops)
    found = search(words)
    [added] = found.added
    assert (added.rule, added.features) == ("*t a / {p b m} + _", "*t a / [+lab -cont] + _")
    assert (added.p, added.weight) == (0.001, approx(2.5, abs=0.5))
    assert [it.gain for it in found.contexts] == sorted(
        (it.gain for it in found.contexts), reverse=True
    )
    for context in found.contexts:
        pasted = wugd.Grammar(GRAMMAR + context.line)
        fit = wugd.fit(words, pasted, per_input=True)
        assert fit.log_likelihood - found.log_likelihood == approx(context.gain)
        assert list(fit.weights.values())[-1] == approx(list(pasted.weights.values())[-1], abs=1e-4)
    assert len(wugd.Grammar(GRAMMAR + "\n".join(it.line for it in found.contexts)).weights) == 12


def test_two_contexts_are_added_in_turn():
    def shift(stem):
        return labial_stops(stem) + 3 * (stem[-2] == "i" and stem[-1] in "tdns")

    added = search(source(2, 3000, shift)).added
    assert {it.features for it in added} == {"*t a / [+lab -cont] + _", "*k i / i [+cor] + _"}


def test_the_best_context_is_that_of_trying_every_logistic_regression():
    stems, takes_ta = lexicon(3, 600, lambda stem: -0.8 * (stem[-1] in "mn"))
    rows = [line.split() for line in CHART.splitlines()[1:11]]
    values = [{row[0] for row in rows if row[k] == sign} for k in range(1, 6) for sign in "+-"]
    classes = {
        frozenset(set.intersection(*some)) for n in (1, 2, 3) for some in combinations(values, n)
    }
    base = [[stem[-2] == "a", -(stem[-2] == "i")] for stem in stems]

    def fitted(*more):
        return sm.Logit(takes_ta, np.column_stack([base, *more]).astype(float)).fit(disp=0)

    fits = {it: fitted([-(stem[-1] in it) for stem in stems]) for it in classes if it}
    best = max((it for it in fits if fits[it].params[-1] > 0), key=lambda it: fits[it].llf)
    top = search(Source(table(stems, takes_ta)), frames="*t a / {} + _").contexts[0]
    assert set(top.rule.split("/")[1]) - set("{}+_ ") == best
    assert (top.gain, top.weight) == approx((fits[best].llf - fitted().llf, fits[best].params[-1]))
    assert top.inputs == sum(stem[-1] in best for stem in stems)


def test_false_contexts_are_reported_at_the_stated_rate(monkeypatch):
    monkeypatch.setattr("wugd.operations.induction.environments._REFITTED", 1)
    settings = {"permutations": 95, "steps": 0, "top": 1, "max_features": 2}
    runs = [search(source(seed, 200), seed=seed, **settings) for seed in range(100)]
    least = np.array([min(it.p for it in run.contexts) for run in runs])
    for alpha in 0.05, 0.2, 0.5:
        low, high = binom.interval(0.99, len(least), alpha)
        assert low <= (least <= alpha).sum() <= high


def test_a_seed_repeats_it():
    first, again, other = (search(source(4), seed=seed, steps=0) for seed in (1, 1, 2))
    assert first == again != other
    assert [it.rule for it in first.contexts] == [it.rule for it in other.contexts]


@pytest.mark.parametrize(
    ("settings", "shift", "rule"),
    [
        ({"frames": "*t a / {} ... + _"}, lambda it: -3 * ("s" in it), "*t a / s ... + _"),
        ({"frames": "*a / {} V + _", "tier": "V"}, lambda it: -2 * (it[1] == "i"), "*a / i V + _"),
        ({"frames": "*t a / # {} ... + _"}, lambda it: -3 * (it[0] == "g"), "*t a / # g ... + _"),
    ],
)
def test_frames_of_ones_own(settings, shift, rule):
    words = source(5, 1000, shift)
    found = search(words, steps=1, **settings)
    assert found.added[0].rule == rule
    fit = wugd.fit(words, wugd.Grammar(GRAMMAR + found.added[0].line), per_input=True)
    assert fit.log_likelihood == approx(found.log_likelihood + found.added[0].gain)


def test_a_grammar_of_edits_with_its_own_chart():
    chart = CHART.replace("segment", "")
    grammar = wugd.Grammar(
        f'wugd = 1\nchart = """\n{chart}"""\n[gen]\nchange = "voice"\nwhere = "_ #"\n'
        '[constraints]\nFinal = "*[+voice] / _ #"\nIdent = "Ident[voice]"\n'
    )
    random, rows = np.random.default_rng(6), []
    for stem in dict.fromkeys(lexicon(6, 600)[0]):
        word = stem[:-1] + random.choice(list("bdg"))
        devoices = random.random() < (0.1 if word[-1] == "b" else 0.8)
        rows.append(f"{word}\t{word[:-1] + 'ptk'['bdg'.index(word[-1])] if devoices else word}")
    [added] = wugd.environments(Source("\n".join(rows)), grammar).added
    assert added.weight == approx(math.log(36), abs=0.8)
    assert added.inputs == len({row.split()[0] for row in rows if row[4] == "b"})


def test_a_null_allomorph_and_an_exceptionless_context():
    grammar = wugd.Grammar(GRAMMAR.replace('"ta ki"', '"ta ∅"'))
    words = table(*lexicon(7, 500, lambda stem: 50 * (stem[-1] == "s"))).replace("\tki\n", "\t∅\n")
    found = search(Source(words), grammar, steps=1)
    assert found.added[0].rule == "*s / _ + #" and "separable" in found.warnings[-1]
    assert 2 < search(Source(words), grammar, steps=1, sigma=2).added[0].weight < 6


def test_warnings():
    assert (
        "no row for g"
        in search(source(8), features=Source(CHART.replace("g - - - + -\n", ""))).warnings[0]
    )
    assert "no input's candidates differ" in search(source(8), frames="*{} / # _").warnings[0]
    assert "little power" in search(source(8, 8), sigma=3).warnings[0]
    assert "no p can be" in search(source(8), permutations=9).warnings[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"frames": "*a"}, "one or two holes"),
        ({"frames": "*a / !{} _"}, "stands alone"),
        ({"frames": "*a / {p {} b} _"}, "stands alone"),
        ({"frames": "*Q / {} _"}, "the frame '.Q / {} _'.*'Q' is neither"),
        ({"frames": "*a / {} {} ... + t _"}, "only one of its holes"),
        ({"frames": "*a / {} _", "tier": "Q"}, "tier: 'Q'"),
        ({"features": Source("segment nas lab\nx + -\ny - +")}, "none of the grammar's segments"),
        ({"grammar": None}, "needs a grammar"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(wugd.InvalidInput, match=f"(?s){message}"):
        search(source(9, 50), **settings)
