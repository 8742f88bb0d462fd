from itertools import product

import numpy as np
import pytest
import wugd
from pytest import approx
from samples import PLURALS
from small_tableaux import (
    lightest_total,
    make,
    margins_of,
    optimal,
    ot_languages,
    random_marks,
    with_columns,
)

from benchmarks.baseline import make_workload

VALUES = (0, 0, 0, 1, 1, 2, 0.5, -1)


def key(language):
    return tuple("abcd".index(winner) for winner in language.winners)


@pytest.mark.parametrize("seed", range(40))
def test_ot_agrees_with_trying_every_ranking(seed):
    marks = random_marks(seed, 1 + seed % 9, 4, 5, VALUES if seed % 2 else (0, 0, 0, 1))
    a_priori = [(0, 1), (1, 4), (3, 4)][: seed % 4]
    result = wugd.typology(make(marks), a_priori=[(f"C{a}", f"C{b}") for a, b in a_priori])
    expected = ot_languages(marks, a_priori)
    assert result.count == len(result.languages) == len(expected)
    assert {key(language): language.r_volume for language in result.languages} == approx(expected)
    for language in result.languages:
        order = [int(name[1]) for stratum in language.strata for name in stratum]
        assert all(j in optimal(rows, order) for rows, j in zip(marks, key(language), strict=True))

    everywhere = {
        (f"i{i}", "abcd"[j]): {language for language in expected if language[i] == j}
        for i, j in product(range(len(marks)), range(4))
    }
    assert [(m.input, m.output) for m in result.never_win] == [
        m for m in everywhere if not everywhere[m]
    ]
    implications = {
        (*a, *b)
        for (a, has_a), (b, has_b) in product(everywhere.items(), repeat=2)
        if a != b and has_a and has_a <= has_b and len(has_b) < len(expected)
    }
    pairs = ((i.premise, i.consequence) for i in result.t_order)
    assert {(a.input, a.output, b.input, b.output) for a, b in pairs} == implications


@pytest.mark.parametrize("seed", range(12))
def test_hg_agrees_with_a_linear_program_for_every_pattern(seed):
    marks = random_marks(seed, 4, 3, 4, (*VALUES, 3))
    fixed = [np.array([1, -1, 0, 0])] * (seed % 2)
    result = wugd.typology(make(marks), "hg", a_priori=["C0 >> C1"] * len(fixed))
    patterns = product(range(3), repeat=4)
    expected = {p for p in patterns if lightest_total(margins_of(marks, p) + fixed) is not None}
    assert sorted(map(key, result.languages)) == sorted(expected)
    volumes = ot_languages(marks, [(0, 1)] * len(fixed))
    for language in result.languages:
        weights = list(language.weights.values())
        assert all(m @ weights > 0 for m in margins_of(marks, key(language)) + fixed if m.any())
        assert language.r_volume == approx(volumes.get(key(language), 0))


@pytest.mark.parametrize("framework", ["ot", "hg"])
@pytest.mark.parametrize("languages", [True, False])
def test_candidates_that_never_win_are_always_listed(framework, languages):
    result = wugd.typology(make([[(0, 1), (1, 0), (1, 1)]]), framework, languages=languages)
    assert (result.count, list(map(str, result.never_win))) == (2, ["/i0/ → c"])


def test_a_fixed_ranking_holds_under_either_name():
    tableaux = make([[(0, 1), (1, 0)]], names=["No Coda", "Max"])
    tableaux = with_columns(tableaux, short_names=["NC", "Max"])
    for name in "NC", "No Coda":
        result = wugd.typology(tableaux, a_priori=f"{name} >> Max")
        assert [language.winners for language in result.languages] == [["a"]]
    with pytest.raises(wugd.InvalidInput, match="a_priori: no constraint is named 'NoCod'"):
        wugd.typology(tableaux, a_priori="NoCod >> Max")


def test_outputs_that_tie_count_apart_or_together():
    tableaux = make([[(0, 1), (1, 0), (0, 1)]])
    apart, merged = wugd.typology(tableaux), wugd.typology(tableaux, merge_ties=True)
    assert [(*x.winners, x.r_volume) for x in apart.languages] == [
        ("a", 0.25),
        ("c", 0.25),
        ("b", 0.5),
    ]
    assert "/i0/ → a ~ c" in apart.warnings[0]
    assert [language.winners for language in merged.languages] == [["a ~ c"], ["b"]]


@pytest.mark.parametrize("framework", ["ot", "hg"])
def test_a_typology_past_the_limit_is_refused_and_never_cut_short(framework):
    rows = np.eye(100).tolist()
    independent = [rows[2 * k : 2 * k + 2] for k in range(50)]
    assert wugd.typology(make(independent[:6]), framework, max_languages=64).count == 64
    for marks in independent[:6], independent, [[rows[0], rows[0]]] * 6:
        with pytest.raises(wugd.TooLarge, match="more than 63 languages"):
            wugd.typology(make(marks), framework, max_languages=63)


def test_the_benchmark_workload_has_as_many_languages_as_otsoft_finds():
    tableaux = make(make_workload(50, 4, 10).violations)
    assert wugd.typology(tableaux).count == 47_776
    assert wugd.typology(tableaux, merge_ties=True).count == 47_776 / 2


def test_a_grammar_generates_the_tableaux_for_a_list_of_words():
    result = wugd.typology({"text": "stem\ndog\nkat\n"}, grammar=wugd.Grammar(PLURALS))
    assert [language.winners for language in result.languages] == [["dogz", "kats"]]
