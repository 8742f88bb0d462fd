"""Fits with hidden structure and on lattices, against SciPy on the enumerated tableaux."""

import os
import pickle
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
import wugd
from pytest import approx
from scipy.optimize import minimize
from scipy.special import logsumexp
from wugd.formats import WordList
from wugd.grammar import Corpus

DEVOICING = wugd.Grammar(wugd.load_grammar("final-devoicing").text.replace("= 2", "= 4"))
STRINGS = wugd.Grammar("""
wugd = 1
[segments]
C = "p t k s"
V = "a i"
[gen]
strings = 5
[constraints]
Length = "*[]"
Cluster = "*C C"
Hiatus = "*V V"
Coda = "*C / _ #"
""")
CASES = {
    "edits": (
        DEVOICING,
        [
            ("badtapdabtad", "badtapdabtat", 5),
            ("badtapdabtad", "batapdabtad", 1),
            ("dattabbad<loan>+ab", "dattabbatap", 1),
            ("dattabbad<loan>+ab", "databbadaba", 2),
            ("bad", "pat", 2),
        ],
    ),
    "feet": (
        wugd.load_grammar("metrical-stress"),
        [
            ("L H L L L H L L", "L H1 L L2 L H2 L2 L", 3),
            ("L H L L L H L L", "L1 H L2 L L2 H L2 L", 1),
            ("H L L", "H1 L L", 2),
        ],
    ),
    "strings": (STRINGS, [("∅", form, 1) for form in ("pa", "tiki", "spat", "kai", "pita", "a")]),
}


def as_data(rows):
    return {"words": [{"input": a, "output": b, "frequency": n} for a, b, n in rows]}


def enumerated(grammar, rows):
    return Corpus(grammar, WordList("words", [], *map(list, zip(*rows, strict=True)))).tableaux()


def unlikelihood(tableaux):
    columns, marks, frequencies = tableaux.columns(), tableaux.violations, tableaux.frequencies
    outputs = np.repeat(np.arange(len(frequencies)), columns["parses_per_output"])
    inputs = np.repeat(np.arange(len(tableaux)), columns["outputs_per_input"])
    terms = [(frequencies[inputs == i].sum(), inputs[outputs] == i) for i in range(len(tableaux))]
    terms += [(-frequencies[o], outputs == o) for o in np.flatnonzero(frequencies)]
    terms = [(tokens, marks[rows]) for tokens, rows in terms]

    def value_and_gradient(weights):
        logs = [logsumexp(-rows @ weights) for _, rows in terms]
        pairs = list(zip(terms, logs, strict=True))
        slopes = (tokens * np.exp(-rows @ weights - log) @ rows for (tokens, rows), log in pairs)
        return sum(tokens * log for (tokens, _), log in pairs), -sum(slopes)

    return value_and_gradient


@pytest.mark.parametrize("method", ["lbfgs", "newton"])
@pytest.mark.parametrize("name", CASES)
def test_a_fit_on_lattices_is_scipys_on_the_tableaux(name, method):
    grammar, rows = CASES[name]
    tableaux = enumerated(grammar, rows)
    assert (
        Corpus(grammar, WordList("", [], *map(list, zip(*rows, strict=True))))
        .evidence()
        .candidate_count
        < 4096
        < tableaux.candidate_count
    )
    fit = wugd.fit(as_data(rows), grammar, sigma=2, method=method, predictions=True)
    loss, weights = unlikelihood(tableaux), np.array(list(fit.weights.values()))

    def objective(weights):
        value, gradient = loss(weights)
        return value + weights @ weights / 8, gradient + weights / 4

    bounds, options = [(0, None)] * len(weights), {"ftol": 1e-14, "gtol": 1e-8}
    best = minimize(objective, weights + 0.05, jac=True, bounds=bounds, options=options)
    assert fit.converged and fit.objective == approx(best.fun, abs=1e-7)
    assert weights == approx(best.x, abs=1e-4)
    assert fit.log_likelihood == approx(-loss(weights)[0], abs=1e-9)
    outcomes = [c for word in fit.predictions for c in word.candidates if c.frequency]
    assert sum(c.frequency * np.log(c.probability) for c in outcomes) == approx(fit.log_likelihood)
    evaluated = wugd.evaluate(as_data(rows), fit.weights, grammar=grammar)
    assert evaluated.log_likelihood == approx(fit.log_likelihood, abs=1e-9)


@pytest.mark.parametrize("listed", ["one-stage", "two-stage"])
def test_listed_forms_and_per_input_hold_on_lattices(listed):
    grammar, rows = CASES["edits"]
    settings = {"sigma": 3, "per_input": True, "listed": listed}
    fit = wugd.fit(as_data(rows), grammar, **settings)
    forms = [rows[at][:2] for at in (0, 3, 4)]
    tableaux = enumerated(wugd.Grammar(grammar.text, lexicon=forms), rows)
    assert fit.weights == approx(wugd.fit(tableaux, **settings).weights, abs=1e-4)
    assert fit.weights["UseListed"] > 1


def test_a_bare_list_trains_a_grammar_of_strings(tmp_path):
    grammar, rows = CASES["strings"]
    (tmp_path / "words.txt").write_text("\n".join(form for _, form, _ in rows))
    bare = wugd.fit(tmp_path / "words.txt", grammar, sigma=2)
    assert bare.weights == approx(wugd.fit(as_data(rows), grammar, sigma=2).weights)


def test_on_lattices_duplicates_are_found_and_mirror_images_are_not():
    grammar = wugd.Grammar(STRINGS.text + 'P = "*p"\nT = "*t"\nK = "*k"\nAlsoK = "*[C k]"')
    (warning,) = wugd.fit(as_data(CASES["strings"][1]), grammar, sigma=2).warnings
    assert warning.startswith("K and AlsoK duplicate each other")


@pytest.mark.parametrize("length", [3, 30])
def test_separable_data_are_reported_with_hidden_structure_too(length):
    rows = [("L" * length, "L1" + "L" * (length - 1), 1)]
    fit = wugd.fit(as_data(rows), "metrical-stress")
    assert fit.stopped == "unbounded" and fit.log_likelihood > -1e-6
    assert any("Never violated" in warning and "WSP" in warning for warning in fit.warnings)


# The output y has two parses, and the likelihood has a peak for each.
TWO_PEAKS = {
    "constraints": ["A", "B"],
    "tableaux": [
        {
            "input": "one",
            "candidates": [
                {"output": "y", "parse": "a", "violations": [0, 4], "frequency": 10},
                {"output": "y", "parse": "b", "violations": [5, 0], "frequency": 10},
                {"output": "n", "violations": [1, 1.2]},
            ],
        }
    ],
}


def test_restarts_leave_a_local_optimum_and_say_where_they_started():
    stuck = wugd.fit(TWO_PEAKS, sigma=3, start=[5, 0])
    assert len(stuck.objectives) == 1 and "more restarts" in stuck.warnings[0]
    freed = wugd.fit(TWO_PEAKS, sigma=3, start=[5, 0], restarts=12)
    assert freed.objective < stuck.objective - 0.1 and freed.warnings == []
    assert wugd.fit(TWO_PEAKS, sigma=3, start=freed.start).weights == freed.weights
    assert wugd.fit(TWO_PEAKS, sigma=3).objective == approx(freed.objective)


def test_threads_do_not_change_a_fit_with_restarts():
    rows = [
        ("".join(word), f"{word[0]}{word[1]}1{''.join(word[2:])}", 1)
        for word in product("LH", repeat=4)
    ]
    code = f"import wugd; print(wugd.fit({as_data(rows)}, 'metrical-stress', sigma=9, seed=3))"
    printed = [
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"RAYON_NUM_THREADS": n}
        )
        for n in "13"
    ]
    assert printed[0] == printed[1]


def test_a_model_of_tableaux_gives_parses_and_samples():
    wugd.fit(TWO_PEAKS, fixed=[1, 1], save="two-peaks")
    found = wugd.parse("two-peaks", "one", "y")
    assert [(p.parse, p.probability) for p in found.parses] == [
        ("a", approx(1 / (1 + np.exp(-1)))),
        ("b", approx(1 / (1 + np.exp(1)))),
    ]
    drawn = wugd.sample("two-peaks", "one", 4000).samples[0].outputs
    assert drawn.count("y") / 4000 == approx(found.probability, abs=0.03)


def test_a_saved_model_keeps_the_ngrams_that_its_data_attested():
    language = ["1", "10", "100", "1020", "10200", "102020", "1020200", "10202020"]
    rows = [("0" * len(form), form, 1) for form in language]
    fit = wugd.fit(as_data(rows), "ngram-stress", sigma=10, allow_negative=True, save="trochees")
    assert len(fit.weights) == 37 and wugd.load_grammar("trochees").constraints == [*fit.weights]
    (word,) = wugd.predict("trochees", "0" * 31).predictions
    assert word.candidates[0].output == "10" + "20" * 14 + "0"


def test_ngrams_are_not_attested_on_a_tier_that_outputs_hide():
    text = 'wugd = 1\nipa = "t a i"\ngen.syllables = true\n[constraints]\n'
    text += 'Gram = { ngrams = "a i", max = 2, attested = true, tier = "[+nucleus]" }'
    with pytest.raises(wugd.InvalidInput, match="a tier that outputs show"):
        wugd.fit(as_data([("tati", "tati", 1)]), wugd.Grammar(text))


def test_a_lexicon_survives_pickling():
    grammar = wugd.Grammar(DEVOICING.text, lexicon=[("bad", "bad")])
    assert pickle.loads(pickle.dumps(grammar)).tableaux(["bad"]) == grammar.tableaux(["bad"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bias": 1}, "no constraint is known as faithfulness"),
        ({"bias": {"A": -1}}, "the bias of 'A' must be from 0"),
        ({"bias": {"A": 1}, "allow_negative": True}, "would reward negative weights"),
        ({"listed": "two-stage"}, "or a constraint named UseListed"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(wugd.InvalidInput, match=cause):
        wugd.fit(TWO_PEAKS, **settings)
