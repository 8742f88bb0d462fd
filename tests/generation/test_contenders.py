"""Winners and contenders that are found on lattices, against those of the whole list."""

import json
import random
from collections import Counter
from itertools import combinations
from operator import le

import pytest
import wugd
from wugd import grammar as grammars
from wugd.frameworks import Framework

EDITS = {
    "change": "voice",
    "insert": "a t",
    "delete": "[]",
    "swap": "C",
    "merge": "C",
    "split": "V",
}
RULES = [
    *("Max", "Max V", "Dep", "Dep C", "Ident[voice]", "Ident[voice] / _ V", "Linearity"),
    *("Uniformity", "Integrity", "Contiguity", "Anchor-R", "*Hiatus", "*C C", "*d", "*C / _ #"),
    *("*t / V _ V", "Agree[voice] [-son]", "*V / # _", "Align(n, L, Word, L)"),
]
ON_SYLLABLES = ["Onset", "NoCoda", "*Complex", "SyllableContact"]
OTHERS = [
    'Harmony = { rules = ["*a i", "*i a", "*a [] a"], tier = "V" }',
    'Both = { rules = ["*d", "*[+voice -son] / _ V"] }',
    'Nasal = { rule = "*n", reward = true }',
]


def case(seed):
    draw = random.Random(seed)
    keys = dict(draw.sample(sorted(EDITS.items()), draw.randint(2, 4))) | {"edits": 2}
    names = draw.sample(RULES, 7)
    if draw.random() < 0.4:
        keys |= {"syllables": True} | ({"heard": "syllables"} if draw.random() < 0.5 else {})
        names += draw.sample(ON_SYLLABLES, 2)
    lines = ["wugd = 1", "ipa = 't d n a i'", "[gen]"]
    lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += ["[constraints]", *(f"'{name}' = {{}}" for name in names)]
    lines += [line for line in OTHERS if draw.random() < 0.3]
    word = "".join(draw.choices("tdnai", k=draw.randint(2, 3)))
    return draw, wugd.Grammar("\n".join(lines)), f"{word}+{draw.choice(['ta', 'id', 'an'])}"


def rows(tableaux):
    [tableau] = json.loads(tableaux.json())
    return [(it["output"], tuple(it["violations"])) for it in tableau["candidates"]]


def chances(predictions):
    table = predictions.table(False)
    return {it: p for it, p in zip(table["output"], table["probability"], strict=True) if p}


def model_of(grammar, draw, values, **framework):
    weights = {name: draw.choice(values) for name in grammar.constraints}
    return wugd.Model(grammar, weights, framework=Framework(**framework))


@pytest.mark.parametrize("seed", range(60))
def test_contenders_are_the_candidates_that_no_rival_bounds(seed):
    _, grammar, word = case(seed)
    listed = rows(grammar.tableaux([word]))
    marks = {it for _, it in listed}
    unbounded = {a for a in marks if not any(b != a and all(map(le, b, a)) for b in marks)}
    found = grammar.contenders(([word], []), 0, None).tableaux
    assert Counter(rows(found)) == Counter(it for it in listed if it[1] in unbounded)


@pytest.mark.parametrize(
    ("framework", "values"),
    [
        ("ot", range(1000)),
        ("ot", range(3)),
        ("strata", range(3)),
        ("strata", range(8)),
        ("hg", [0, 0.1, 0.2, 0.3, 1, 2.5]),
        ("hg", [-1, 0, 1, 2, 3]),
        ("exponential-hg", [-2, 0, 1, 3]),
        ("linear-ot", [-2, 0, 1, 3]),
    ],
)
def test_winners_are_those_of_the_whole_list(framework, values):
    for seed in range(40):
        draw, grammar, word = case(seed)
        model = model_of(grammar, draw, values, framework=framework, noise=0)
        expected = chances(model.evaluate(grammar.tableaux([word]), None, None))
        assert chances(model.predict([word], (), None, 1, None)) == pytest.approx(expected), seed


@pytest.mark.parametrize(
    "framework", ["stochastic-ot", "noisy-hg", "linear-ot", "positive-hg", "exponential-hg"]
)
def test_noisy_probabilities_are_those_of_the_whole_list(framework):
    samples = 4000
    for seed in range(8):
        draw, grammar, word = case(seed)
        model = model_of(grammar, draw, [0.5, 2, 7, 9], framework=framework, samples=samples)
        expected = chances(model.evaluate(grammar.tableaux([word]), None, None))
        found = chances(model.predict([word], (), None, 1, None))
        for output in expected | found:
            a, b = expected.get(output, 0), found.get(output, 0)
            # Five standard errors of the difference between two samples.
            assert abs(a - b) <= 5 * ((a + b) / samples) ** 0.5, (seed, output)


def on_lists_and_lattices(monkeypatch, work):
    for most in 10**9, 0:
        monkeypatch.setattr(grammars, "few_for_each", lambda *_, most=most: most)
        yield work()


def taught(seed):
    """Words with the outputs of some ranking, and now and then a wrong one."""
    draw, grammar, word = case(seed)
    teacher = model_of(grammar, draw, range(1000), framework="ot")
    words = []
    for it in dict.fromkeys([word, "tad", "and+ti", "dia"]):
        outputs = list(chances(teacher.predict([it], (), None, 1, None)))
        outputs = grammar.tableaux([it]).outputs if draw.random() < 0.05 else outputs
        words.append({"input": it, "output": draw.choice(outputs)})
    return grammar, words


def ranked(words, grammar, algorithm):
    try:
        found = wugd.rank(words, algorithm, grammar=grammar)
    except wugd.InvalidInput as error:
        assert "must know which one wins" in str(error)
        return None
    arguments = {str(it) for it in found.arguments}
    return (
        found.outcome,
        found.strata,
        arguments,
        found.necessary,
        round(sum(found.weights.values()), 6),
    )


@pytest.mark.parametrize("algorithm", ["rcd", "hg"])
def test_rankings_and_weights_are_those_of_the_whole_list(algorithm, monkeypatch):
    outcomes = set()
    for seed in range(40):
        grammar, words = taught(seed)
        work = lambda: ranked(words, grammar, algorithm)  # noqa: B023, E731
        expected, found = on_lists_and_lattices(monkeypatch, work)
        assert found == expected, seed
        outcomes.add(found and found[0])
    assert outcomes >= {"ranked", "tied", "inconsistent"}


def test_an_online_learner_gets_every_winner_among_all_candidates(monkeypatch):
    grammar = wugd.load_grammar("textbook-cv-typology")
    words = [{"input": "tat", "output": "ta.ta"}, {"input": "at", "output": "ta.ta"}]
    monkeypatch.setattr(grammars, "few_for_each", lambda *_: 0)
    for framework in "hg", "ot", "stochastic-ot":
        model = wugd.learn(words, grammar=grammar, framework=framework, seed=1).model
        for word in "tat", "at":
            assert chances(model.evaluate(grammar.tableaux([word]), None, None))["ta.ta"] > 0.99


@pytest.mark.parametrize("framework", ["ot", "hg"])
def test_typologies_are_those_of_the_whole_list(framework):
    for seed in range(12):
        _, grammar, word = case(seed)
        inputs, settings = [word, "da"], {"framework": framework, "merge_ties": seed % 2 == 0}
        expected = wugd.typology(grammar.tableaux(inputs), **settings)
        found = wugd.typology(grammar, inputs=inputs, **settings)
        volumes = [sorted(it.r_volume for it in one.languages) for one in (found, expected)]
        assert volumes[0] == pytest.approx(volumes[1]), seed


def test_parses_have_the_probabilities_of_the_whole_list():
    for seed in range(20):
        draw, grammar, word = case(seed)
        model = model_of(grammar, draw, range(3), framework="strata")
        listed = grammar.tableaux([word])
        expected = chances(model.evaluate(listed, None, None))
        found = Counter()
        for it in wugd.parse(model, word, top=1000).parses:
            found[it.output] += it.probability
        assert found == pytest.approx(expected), seed
        for output in draw.choice(list(expected)), draw.choice(listed.outputs):
            heard = wugd.parse(model, word, output, top=1000)
            assert heard.probability == pytest.approx(expected.get(output, 0))
            assert {(it.output, tuple(it.violations)) for it in heard.parses} <= set(rows(listed))
            assert sum(it.probability for it in heard.parses) == pytest.approx(1)


def test_a_word_with_too_many_candidates_to_list_has_a_winner_and_contenders():
    word = "ta" * 30 + "t"
    ranking = "Onset >> NoCoda >> Max >> Dep V >> Dep C"
    with pytest.raises(wugd.TooLarge):
        wugd.tableau("textbook-cv-typology", word)
    [found] = wugd.predict("textbook-cv-typology", word, ranking=ranking).predictions
    assert found.probabilities == {".".join(["ta"] * 31): 1}
    shown = wugd.show_tableau("textbook-cv-typology", word)
    assert len(shown.tableaux[0].candidates) == 3
    assert "only contenders" in shown.warnings[0]


def test_candidates_are_listed_where_only_the_list_fits_the_budget():
    # Each conjunction remembers its own part of the word, so few paths share a state.
    names = [f"*{a} {b}" for a in "tdnai" for b in "tdnai"]
    lines = ["wugd = 1", "ipa = 't d n a i'", "[gen]", "delete = '[]'", "[constraints]"]
    lines += [f"'{name}' = 1" for name in [*names, "Max"]]
    lines += [
        f"'{a}&{b}' = {{ both = '{a} {b}', within = 'word', weight = 1 }}"
        for a, b in combinations(names, 2)
    ]
    grammar, word = wugd.Grammar("\n".join(lines)), "tadinatdiandi"
    found = grammar.contenders(([word], []), 0, wugd.Control(budget=50_000), asked=["tadi"])
    assert (found.partial, found.asked) == ([], [["tadi"]])
    assert found.tableaux == grammar.tableaux([word])


def test_countless_ties_are_refused():
    text = "wugd = 1\nipa = 't d'\nranking = '*t t t t t t'\n[gen]\nchange = 'voice'"
    with pytest.raises(wugd.TooLarge, match="could win or tie"):
        wugd.predict(wugd.Model.of_grammar(wugd.Grammar(text)), "t" * 40)
