import re
from itertools import product
from pathlib import Path
from statistics import NormalDist, correlation

import numpy as np
import pytest
import wugd
from hypothesis import given
from hypothesis import strategies as st
from wugd.studies.induction import DEVOICING_AND_HARMONY, RAISING

CHART = wugd.Source(
    "\tson\tvoice\tlab\np\t-\t-\t+\nt\t-\t-\t-\nb\t-\t+\t+\nl\t+\t+\t0\nm\t+\t+\t+\n"
)
ONSETS = ["p l", "b l", "t", "m", "p", "t m l"]


def words(pairs):
    return {"words": [{"input": word, "output": output} for word, output in pairs.items()]}


def test_every_demonstration_meets_its_band(public_data):
    result = wugd.study("induction", data=public_data)
    assert [it.name for it in result.figures if it.holds is False] == []
    assert sum(it.holds is True for it in result.figures) == 30
    assert all("reconstruction" in it.note for it in result.figures if it.holds)

    def value(start):
        return next(it.value for it in result.figures if it.name.startswith(start))

    assert round(value("Hayes, with contexts as features"), 3) == 0.861
    # Pizzo's own program has .02 to .09 with tiers, and .15 to .17 without.
    assert value("Pizzo, Turkish, with the") < 0.09 < 0.12 < value("Pizzo, Turkish, without")
    assert 0.7 < value("Alderete et al., Arabic") < 0.8


def test_the_grammar_from_neighbours_has_the_penalties_of_its_learner():
    rated = {" ".join(it): float(n % 7) for n, it in enumerate(product("ptblm", repeat=3))}
    ratings = wugd.Source("".join(f"{word}\t{rating}\n" for word, rating in rated.items()))
    result = wugd.induce_from_neighbours(ONSETS, CHART, ratings=ratings, trials=2000, seed=3)
    penalties = [it.penalty for it in wugd.score_phonotactics(result.model, list(rated)).scores]
    assert correlation(penalties, [*rated.values()]) == pytest.approx(result.curve[-1].correlation)
    assert result == wugd.induce_from_neighbours(
        ONSETS, CHART, ratings=ratings, trials=2000, seed=3
    )


def test_the_first_constraint_is_any_that_marks_the_neighbour_more():
    chart = wugd.Source("segment\tson\tvoice\tlab\np\t-\t-\t+\nm\t+\t+\t+\n")
    settings = {"trials": 50, "max_constraints": 1, "per_error": 1}
    runs = (wugd.induce_from_neighbours(["p"], chart, seed=n, **settings) for n in range(40))
    found = {next(iter(run.weights)) for run in runs}
    assert found == {
        f"*[{it}]" for it in ("+son", "+voice", "+son,+voice", "+son,+lab", "+voice,+lab")
    }


@pytest.mark.parametrize("seed", range(5))
def test_templates_learn_deletion_and_keep_the_grammar_as_it_was_typed(seed):
    own = '\ndelete = "[-syl]"\nedits = 1\n\n# Ours.\n[constraints]\nMax = "Max"  # typed\n'
    grammar = wugd.Grammar(DEVOICING_AND_HARMONY.rstrip() + own)
    pairs = {"tat": "ta", "ded": "de", "tat+e": "tate", "ded+a": "deda", "da": "da"}
    result = wugd.induce_from_templates(words(pairs), grammar, seed=seed, passes=300)
    predicted = wugd.predict(result.model, list(pairs), top=1).predictions
    assert [it.probabilities for it in predicted] == [{output: 1} for output in pairs.values()]
    assert "# Ours." in result.grammar
    assert wugd.Grammar(result.grammar).weights == result.weights


@pytest.mark.parametrize("induce", [wugd.induce_from_contexts, wugd.induce_from_templates])
def test_of_several_outputs_the_most_frequent_is_learned(induce):
    data = wugd.Source("input,output,count\nda+te,date,1\nda+te,data,9\nta,ta,2\n")
    result = induce(data, wugd.Grammar(DEVOICING_AND_HARMONY))
    assert result.converged
    assert wugd.predict(result.model, "da+te", top=1).predictions[0].probabilities == {"data": 1}


def test_a_pattern_that_cannot_be_stated_is_reported():
    data = words({"tat+e": "tata", "tet+e": "tete"})
    result = wugd.induce_from_templates(
        data, wugd.Grammar(DEVOICING_AND_HARMONY), on_tier=0, passes=20
    )
    assert not result.converged
    assert "The last of 20 passes still had" in result.warnings[0]


def test_constructed_penalties_are_those_of_the_published_tableaux():
    pairs = {"aɪt": "ʌɪt", "ʌɪt": "ʌɪt", "aɪd": "aɪd", "ʌɪd": "aɪd"}
    pairs |= {"aɪɾ": "aɪɾ", "ʌɪɾ": "ʌɪɾ", "aɪ": "aɪ", "ʌɪ": "aɪ"}
    contexts = ["_ [-voice]", "_ [+voice]", "_ [+flap]"]
    result = wugd.induce_from_contexts(words(pairs), wugd.Grammar(RAISING), contexts=contexts)
    ours = wugd.tableau(result.model.grammar, list(pairs))
    low_first = np.lexsort([ours.outputs, np.arange(16) // 2])
    assert sorted(ours.violations[low_first].T.tolist()) == sorted(
        wugd.read_tableaux(Path(__file__).with_name("raising.txt")).violations.T.tolist()
    )


def test_hits_and_false_alarms_are_those_of_signal_detection():
    sounds = [
        "segment,Prototype VOT,Prototype F0,Mean VOT,Mean F0,spread,group",
        "b,0,0",
        "p,3,4,2.4,3.2,2.4",
        "s,3,4,,,,other",
    ]
    sounds = wugd.Source("\n".join(sounds))
    b, p, s = wugd.induce_from_confusion(sounds, noise=1, runs=100, tokens=2000).sounds
    assert p.hits == pytest.approx(1 - NormalDist(4, 2.6).cdf(2.5), abs=0.01)
    assert p.false_alarms == pytest.approx(1 - NormalDist(0, 1.25**0.5).cdf(2.5), abs=0.002)
    assert (b.induced, p.induced, s.induced, s.hits) == (0, 1, 0, 1)


def test_learned_prototypes_move_the_boundary_to_between_the_means():
    sounds = [
        {"segment": "b", "prototype": 0, "mean": 0, "spread": 0},
        {"segment": "p", "prototype": 6, "mean": 2, "spread": 0},
    ]
    for rate, boundary in (0, 3), (0.01, 1):
        p = wugd.induce_from_confusion(sounds, noise=1, learning_rate=rate, runs=100).sounds[1]
        assert p.hits == pytest.approx(1 - NormalDist(2, 1).cdf(boundary), abs=0.01)


@given(st.lists(st.integers(0, 4), min_size=12, max_size=12))
def test_grounding_agrees_with_comparing_every_pair(values):
    dimensions = ["abc", "de", "fg"]
    cells = dict(zip(product(*dimensions), values, strict=True))

    def effectiveness(constraint):
        banned = {
            it for it in cells if all(a in ("", b) for a, b in zip(constraint, it, strict=True))
        }
        gaps = [cells[a] - cells[b] for a in banned for b in cells.keys() - banned]
        return sum(gap > 0 for gap in gaps) / max(1, sum(gap != 0 for gap in gaps))

    found = wugd.ground_constraints(cells).constraints
    assert len(found) == 4 * 3 * 3 - 1
    for it in found:
        neighbours = [
            [*it.values[:at], other, *it.values[at + 1 :]]
            for at, own in enumerate(it.values)
            for other in {"", *dimensions[at]} - {own}
            if own
        ]
        assert it.effectiveness == effectiveness(it.values)
        assert it.is_grounded == all(it.effectiveness > effectiveness(n) for n in neighbours)


def test_an_evolved_population_sorts_the_forms():
    forms = [" ".join(it) for it in product(["p", "ts", "k"], "ai", ["p", "ts", "k"])]
    illegal = [it for it in forms if it.split()[0] == it.split()[2]]
    legal = [it for it in forms if it not in illegal]
    result = wugd.evolve_constraints(legal, illegal)

    def marks(form):
        patterns = result.constraints.items()
        return sum(n for it, n in patterns if re.fullmatch(it.replace("_", r"\w+"), form))

    assert max(map(marks, legal)) < min(map(marks, illegal))
    assert wugd.evolve_constraints(legal, illegal, trials=result.runs[0].trials - 1).median is None


def test_a_step_of_the_network_follows_the_gradient():
    features, rate = wugd.Source("segment high voice\nk + -\n"), 1e-3
    before, after = (
        wugd.train_network(["kk"], features, ["kk"], steps=n, rate=rate) for n in (0, 1)
    )

    def loss(weights):
        hidden = np.tanh(weights[:25].reshape(5, 5) @ [1, -1, 1, -1, 1])
        return (1 - np.tanh(weights[25:] @ [*hidden, 1])) ** 2 / 2

    start, end = (
        np.append([unit.weights for unit in it.hidden], it.output.weights) for it in (before, after)
    )
    gradient = [(loss(start + step) - loss(start - step)) / 2e-6 for step in np.eye(31) * 1e-6]
    assert (1 - before.scores[0].score) ** 2 / 2 == pytest.approx(loss(start))
    assert (start - end) / rate == pytest.approx(gradient, abs=1e-7)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wugd.evolve_constraints(["01"], ["011"]), "illegal: line 2: '0 1 1' has 3 parts"),
        (lambda: wugd.evolve_constraints(["01"], ["01"]), "both legal and illegal"),
        (lambda: wugd.evolve_constraints([], []), "legal: it has a header but no words"),
        (lambda: wugd.train_network(["pb", "p"], CHART), "'p' has 1 parts, but 'p b' has 2"),
        (
            lambda: wugd.induce_from_contexts(
                words({"t": "t"}), wugd.Grammar(RAISING), contexts=["_ X"]
            ),
            "^contexts: constraint [^:]*: 'X' is neither",
        ),
        (lambda: wugd.train_network(["pa"], CHART), "unknown segment 'a'"),
        (lambda: wugd.ground_constraints(wugd.Source("a,1\na,2")), "line 2.*'a' is listed twice"),
        (lambda: wugd.ground_constraints(wugd.Source("a,1,2\nb,2,3")), "it needs a header"),
        (lambda: wugd.induce_from_confusion([{"segment": "p", "mode": 1}]), "the columns are"),
        (lambda: wugd.induce_from_confusion([{"segment": "p"}]), "line 2: prototype: "),
        (
            lambda: wugd.induce_from_confusion([{"segment": "p", "prototype": 1}] * 2),
            "p is listed twice",
        ),
        (lambda: wugd.induce_from_templates(words({"híd": "hídnak"}), "hungarian"), "has no chart"),
        (lambda: wugd.induce_from_contexts(words({"híd": "hídnak"}), "hungarian"), "no gen.change"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        call()


def test_the_induced_grammar_file_is_read_back_as_the_same_harmonic_grammar(tmp_path):
    template = '\n[constraints]\nPair = {ngrams = "t a #", max = 2}\n'
    data, path = words({"tad": "tat", "tad+e": "tade", "dat": "dat"}), tmp_path / "induced.toml"
    result = wugd.induce_from_contexts(data, wugd.Grammar(DEVOICING_AND_HARMONY + template))
    wugd.write(result, path)
    assert wugd.load_model(path).weights == result.weights
    assert len({weight for name, weight in result.weights.items() if name.startswith("Pair")}) > 1
    assert wugd.predict(path, "tad", top=1).predictions[0].probabilities == {"tat": 1}
    assert wugd.evaluate(data, grammar=path).log_likelihood == 0
    assert wugd.evaluate(data, grammar=path, framework="maxent").log_likelihood < 0
    assert wugd.convert(data, to="markdown", grammar=path) == wugd.convert(
        data, to="markdown", grammar=path, framework="hg"
    )
    with pytest.raises(wugd.InvalidInput, match="typo: framework: "):
        wugd.Grammar(result.grammar.replace('"hg"', '"harmonic"'), "typo")


@pytest.mark.parametrize("induce", [wugd.induce_from_contexts, wugd.induce_from_templates])
def test_a_model_starts_from_its_own_weights_and_not_those_in_its_text(induce):
    grammar = wugd.load_grammar("final-devoicing")
    model = wugd.Model(grammar, {name: weight + 1 for name, weight in grammar.weights.items()})
    result = induce(words({"bad": "bat"}), model)
    assert [it.errors for it in result.curve] == [0]
    assert result.weights.items() >= model.weights.items()


def test_contexts_that_differ_in_case_stay_apart():
    sounds = [{"segment": "b", "context": it, "prototype": 0} for it in ("_N", "_n")]
    found = wugd.induce_from_confusion(sounds, tokens=10).sounds
    assert [it.constraint for it in found] == ["*b/_N", "*b/_n"]
