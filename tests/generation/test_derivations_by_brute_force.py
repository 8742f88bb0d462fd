"""Derivations on random grammars, against plain string edits and every ranking in turn."""

import math
import random
from collections import Counter, defaultdict
from itertools import pairwise, permutations, product

import numpy as np
import pytest
import wugd
from scipy.optimize import minimize
from scipy.stats import norm

SEEDS = range(12)
HEAD = 'wugd = 1\nsegments.S = "a t d"\n'
GEN = '[gen]\nchange = "{t d} > {t d}"\ndelete = "S"\n'
FAITHFULNESS = ["Max", "Ident"]


def constraints(rng, count=3):
    grams = ["a", "t", "d", *map(" ".join, product("atd", repeat=2))]
    return [f"*{it}" for it in rng.sample(grams, count)] + FAITHFULNESS


def marks(names, form, edits):
    grams = Counter([*form, *map(" ".join, pairwise(form))])
    return np.array([grams[it[1:]] if it[0] == "*" else edits.count(it) for it in names])


def candidates(names, word, most):
    """Each way to edit a word, with at most so many edits."""
    other = {"t": "d", "d": "t"}
    ways = [[(c, None), ("", "Max"), *[(other.get(c), "Ident")] * (c in other)] for c in word]
    for way in product(*ways):
        form, edits = "".join(it[0] for it in way), [it[1] for it in way if it[1]]
        if len(edits) <= most:
            yield form, marks(names, form, edits)


def ranked(order):
    def chances(rows):
        keys = [tuple(row[list(order)]) for row in rows]
        return [(key == min(keys)) / keys.count(min(keys)) for key in keys]

    return chances


def weighted(weights, is_maxent):
    def chances(rows):
        penalties = np.array(rows) @ weights
        odds = np.exp(-penalties) if is_maxent else 1.0 * (penalties == penalties.min())
        return odds / odds.sum()

    return chances


def step(names, word, most, chances):
    forms, rows = zip(*candidates(names, word, most), strict=True)
    found = defaultdict(float)
    for form, chance in zip(forms, chances(rows), strict=True):
        found[form] += chance
    return {form: chance for form, chance in found.items() if chance}


def serial(names, word, chances, steps=100):
    ended, flows, known = defaultdict(float), {word: 1.0}, {}
    for _ in range(steps):
        now, flows = flows, defaultdict(float)
        for form, mass in now.items():
            if form not in known:
                known[form] = step(names, form, 1, chances)
            for winner, chance in known[form].items():
                (ended if winner == form else flows)[winner] += mass * chance
    return ended


def stratal(levels, stem, suffix):
    """The suffix enters at the last level."""
    flows = {stem: 1.0}
    for at, (names, chances) in enumerate(levels, 1):
        now, flows = flows, defaultdict(float)
        for form, mass in now.items():
            word = form + suffix * (at == len(levels))
            for winner, chance in step(names, word, 99, chances).items():
                flows[winner] += mass * chance
    return flows


def word_of(rng, length=4):
    return "".join(rng.choices("atd", k=length))


def serial_grammar(names, ranking=None, more=""):
    text = f'{HEAD}ranking = "{ranking or ", ".join(names)}"\n{GEN}serial = true\n{more}'
    return wugd.Grammar(text)


def model(grammar, weights, framework, **settings):
    by_name = dict(zip(grammar.constraints, map(float, weights), strict=True))
    return wugd.Model(grammar, by_name, framework=wugd.Framework(framework=framework, **settings))


def assert_predicts(model, word, expected):
    found = wugd.predict(model, [word]).predictions[0].probabilities
    found = {form.replace("∅", ""): p for form, p in found.items()}
    for form in {*found, *expected}:
        assert found.get(form, 0) == pytest.approx(expected.get(form, 0), abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("framework", ["maxent", "hg", "ot"])
def test_serial_probabilities(seed, framework):
    rng = random.Random(seed)
    names, word, weights = constraints(rng), word_of(rng), np.array(rng.sample(range(1, 7), 5))
    is_ranked = framework == "ot"
    chances = ranked(np.argsort(-weights)) if is_ranked else weighted(weights, framework != "hg")
    assert_predicts(
        model(serial_grammar(names), weights, framework), word, serial(names, word, chances)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_strata_keep_one_ranking_for_a_whole_derivation(seed):
    rng = random.Random(seed)
    names, word, cut = constraints(rng), word_of(rng, 5), rng.choice([1, 4, 5])
    strata = [it for it in (range(cut), range(cut, 5)) if it]
    orders = [sum(it, ()) for it in product(*map(permutations, strata))]
    expected = defaultdict(float)
    for order in orders:
        for form, chance in serial(names, word, ranked(order), 12).items():
            expected[form] += chance / len(orders)
    ranking = " >> ".join(", ".join(names[k] for k in stratum) for stratum in strata)
    assert_predicts(wugd.Model.of_grammar(serial_grammar(names, ranking)), word, expected)


@pytest.mark.parametrize("framework", ["stochastic-ot", "noisy-hg"])
def test_noise_is_drawn_once_for_a_derivation(framework):
    grammar = serial_grammar(["*a", "Max"])
    found = wugd.predict(model(grammar, [11, 10], framework, noise=1), ["aaa"]).predictions[0]
    gone = norm.cdf(1 / math.sqrt(2))
    assert found.probabilities == pytest.approx({"∅": gone, "aaa": 1 - gone}, abs=0.005)


def paths(names, word, chances):
    for winner, chance in step(names, word, 1, chances).items():
        if winner == word:
            yield (), chance
        else:
            yield from (((winner, *rest), chance * p) for rest, p in paths(names, winner, chances))


@pytest.mark.parametrize("seed", SEEDS)
def test_serial_typology(seed):
    rng = random.Random(seed)
    names, inputs = constraints(rng), list(dict.fromkeys([word_of(rng, 3), word_of(rng)]))
    expected = set()
    for order in permutations(range(5)):
        options = [[path or (it,) for path, _ in paths(names, it, ranked(order))] for it in inputs]
        expected.update(product(*options))

    def languages(framework):
        found = wugd.typology(grammar=serial_grammar(names), inputs=inputs, framework=framework)
        assert sum(it.r_volume for it in found.languages) == pytest.approx(1)
        for it in found.languages:
            yield it, tuple(tuple(w.replace("∅", "").split(" → ")) for w in it.winners)

    assert sorted(found for _, found in languages("ot")) == sorted(expected)
    weighted_languages = list(languages("hg"))
    assert expected <= {found for _, found in weighted_languages}
    for language, found in weighted_languages:
        chances = weighted(np.array(list(language.weights.values())), False)
        for word, derivation in zip(inputs, found, strict=True):
            assert derivation in [path or (word,) for path, _ in paths(names, word, chances)]


def stratal_grammar(levels):
    names = ["stem", "word", "phrase"][-len(levels) :]
    lines = (f'{name} = "{", ".join(own)}"' for name, own in zip(names, levels, strict=True))
    return wugd.Grammar(f"{HEAD}{GEN}[levels]\n" + "\n".join(lines))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("framework", ["maxent", "hg", "ot"])
def test_stratal_probabilities(seed, framework):
    rng = random.Random(seed)
    levels = [constraints(rng) for _ in range(2 + seed % 2)]
    weights = [np.array(rng.sample(range(1, 7), 5)) for _ in levels]
    judges = [
        ranked(np.argsort(-it)) if framework == "ot" else weighted(it, framework == "maxent")
        for it in weights
    ]
    stem, suffix = word_of(rng, 3), word_of(rng, 2)
    expected = stratal(list(zip(levels, judges, strict=True)), stem, suffix)
    found = model(stratal_grammar(levels), np.concatenate(weights), framework)
    assert_predicts(found, f"{stem}+{suffix}<phrase>", expected)


def as_data(outputs_of, tokens):
    rows = [
        {"input": word, "output": form or "∅", "frequency": tokens * chance}
        for word, outputs in outputs_of.items()
        for form, chance in outputs.items()
    ]
    return {"words": rows}


def test_a_serial_fit_recovers_its_weights():
    names, weights = ["*t d", "*d", "*a a", *FAITHFULNESS], np.array([3, 1, 2.5, 2, 1.5])
    chances = weighted(weights, True)
    data = as_data({it: serial(names, it, chances) for it in ["atda", "daat", "tdd"]}, 1000)
    found = wugd.fit(data, serial_grammar(names))
    assert found.converged
    assert list(found.weights.values()) == pytest.approx(weights, abs=1e-3)


def test_a_stratal_fit_recovers_its_weights():
    levels = [["*d", "*a a", *FAITHFULNESS], ["*t a", *FAITHFULNESS]]
    weights = [np.array([2, 1.5, 3, 1]), np.array([2.5, 2, 1.2])]
    judged = [(names, weighted(it, True)) for names, it in zip(levels, weights, strict=True)]
    inputs = [("aad", "a"), ("tat", "ad"), ("da", "ta")]
    data = as_data({f"{a}+{b}<phrase>": stratal(judged, a, b) for a, b in inputs}, 1000)
    found = wugd.fit(data, stratal_grammar(levels))
    assert list(found.weights.values()) == pytest.approx(np.concatenate(weights), abs=1e-3)


def test_a_serial_fit_has_the_optimum_and_errors_of_a_plain_search():
    names, counts = ["*d", *FAITHFULNESS], {"ad": 30, "at": 50, "a": 15, "t": 5}

    def objective(weights):
        found = serial(names, "ad", weighted(weights, True), 60)
        return weights @ weights / 50 - sum(n * math.log(found[it]) for it, n in counts.items())

    best = minimize(objective, np.ones(3), method="BFGS")
    found = wugd.fit(as_data({"ad": counts}, 1), serial_grammar(names), sigma=5)
    assert found.objective == pytest.approx(best.fun, abs=1e-6)
    assert list(found.weights.values()) == pytest.approx(best.x, abs=1e-3)
    steps = 1e-3 * np.eye(3)
    corners = list(product([1, -1], repeat=2))
    hessian = [
        [sum(s * t * objective(best.x + s * a + t * b) for s, t in corners) / 4e-6 for a in steps]
        for b in steps
    ]
    errors = np.sqrt(np.linalg.inv(hessian).diagonal())
    assert list(found.standard_errors.values()) == pytest.approx(errors, rel=1e-2)


def test_a_fit_recovers_weights_although_insertion_has_no_end():
    grammar = serial_grammar(["*t t", "Dep", *FAITHFULNESS], more='insert = "a"')
    weights = [5, 4, 3, 3.5]
    predictions = wugd.predict(model(grammar, weights, "maxent"), ["att", "tta"], top=1000)
    data = as_data({it.input: it.probabilities for it in predictions.predictions}, 1000)
    assert list(wugd.fit(data, grammar, restarts=0).weights.values()) == pytest.approx(
        weights, abs=0.01
    )
