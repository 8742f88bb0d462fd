from itertools import combinations, product
from xml.etree import ElementTree

import numpy as np
import pytest
import wugd
from pytest import approx
from small_tableaux import (
    lightest_total,
    make,
    margins_of,
    optimal,
    ot_languages,
    probabilities,
    random_marks,
    rankings,
    with_columns,
)
from wugd.studies import case

ALGORITHMS = ["rcd", "bcd", "lfcd", "edcd"]
NAMES = ["M0", "Ident1", "M2", "Ident3", "Ident4"]


def fits(marks, order):
    return all(0 in optimal(rows, order) for rows in marks)


def rankable(seed):
    """Random tableaux whose first candidates win under some ranking."""
    order = np.random.default_rng(seed).permutation(5)
    marks = random_marks(seed, 1 + seed % 5, 4, 5, (0, 0, 0, 1, 1, 2, -0.5))
    return [sorted(rows, key=lambda row: [row[k] for k in order]) for rows in marks]


def meets(order, higher, lower):
    places = {NAMES[k]: place for place, k in enumerate(order)}
    return all(any(places[high] < places[low] for high in higher) for low in lower)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_order_within_the_strata_gives_the_winners(algorithm):
    for marks in map(rankable, range(40)):
        result = wugd.rank(make(marks, names=NAMES), algorithm)
        heights = list(result.weights.values())
        forced = [(a, b) for a in range(5) for b in range(5) if heights[a] > heights[b]]
        assert sorted(name for stratum in result.strata for name in stratum) == sorted(NAMES)
        assert result.consistent and all(fits(marks, order) for order in rankings(5, forced))


@pytest.mark.parametrize("seed", range(40))
def test_the_arguments_say_exactly_what_the_data_require(seed):
    marks = rankable(seed)
    result = wugd.rank(make(marks, names=NAMES))
    simple = [(argument.higher, [low]) for argument in result.arguments for low in argument.lower]

    def allowed(arguments):
        return [o for o in rankings(5) if all(meets(o, *argument) for argument in arguments)]

    fitting = [order for order in rankings(5) if fits(marks, order)]
    assert allowed(simple) == fitting
    for place, (higher, lower) in enumerate(simple):
        assert allowed(simple[:place] + simple[place + 1 :]) != fitting
        for fewer in combinations(higher, len(higher) - 1):
            assert not all(meets(order, fewer, lower) for order in fitting)

    def can_spare(k):
        orders = ([j for j in order if j != k] for order in rankings(5))
        twins = [[j for j, row in enumerate(rows) if row == rows[0]] for rows in marks]
        return any([optimal(rows, order) for rows in marks] == twins for order in orders)

    assert result.necessary == [name for k, name in enumerate(NAMES) if not can_spare(k)]


@pytest.mark.parametrize("seed", range(40))
def test_a_conflict_is_found_just_when_there_is_one_and_is_minimal(seed):
    rows = [r for r in random_marks(seed, 40, 2, 5) if np.any(np.less(r[0], r[1]))][: 2 + seed % 8]
    result = wugd.rank(make(rows, names=NAMES))

    def is_rankable(marks):
        return any(fits(marks, order) for order in rankings(5))

    conflict = [rows[int(pair.input[1:])] for pair in result.conflict]
    assert result.consistent == is_rankable(rows) == is_rankable(conflict)
    assert all(is_rankable(rest) for rest in combinations(conflict, max(len(conflict) - 1, 0)))


@pytest.mark.parametrize("seed", range(40))
def test_hg_weights_are_the_lightest_that_scipy_finds(seed):
    marks = random_marks(seed, 2 + seed % 12, 3, 6, (0, 0, 0, 1, 1, 2, 3, 0.3, -1))
    if seed % 2:
        hidden = np.random.default_rng(seed).gamma(1, 1, 6)
        marks = [sorted(rows, key=hidden.dot) for rows in marks]
    result, margins = wugd.rank(make(marks), "hg"), margins_of(marks, [0] * len(marks))
    if (total := lightest_total(margins)) is not None:
        weights = np.array(list(result.weights.values()))
        assert weights.sum() == approx(total) and weights.min() > 1 - 1e-9
        assert all(margin @ weights > 1 - 1e-9 for margin in margins if margin.any())
        return
    conflict = [
        margins[3 * int(pair.input[1:]) + "abc".index(pair.loser)] for pair in result.conflict
    ]
    assert not result.consistent and lightest_total(conflict) is None
    for rest in combinations(conflict, len(conflict) - 1):
        assert not rest or lightest_total(rest) is not None


def test_hg_has_gang_effects_that_ot_lacks():
    tableaux = make([[(0, 1), (1, 0)], [(1, 0), (0, 2)]])
    assert not wugd.rank(tableaux).consistent
    assert wugd.rank(tableaux, "hg").weights == {"C0": 3, "C1": 2}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_tie_is_neither_a_plain_success_nor_a_paradox(algorithm):
    result = wugd.rank(make([[(0, 1), (1, 0), (0, 1)]]), algorithm)
    assert (result.outcome, result.strata, result.conflict) == ("tied", [["C0"], ["C1"]], [])
    assert [(tie.winner, tie.loser) for tie in result.ties] == [("a", "c")]
    assert "No ranking separates a from c" in result.warnings[0]


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "hg", "bayesian", "strata"])
def test_a_priori_rankings_hold(algorithm):
    tableaux = make([[(0, 1, 0), (1, 0, 0)]], names=["Max", "M", "Dep"])
    weights = wugd.rank(tableaux, algorithm, a_priori="M >> Dep").weights
    assert weights["Max"] > weights["M"] > weights["Dep"]


@pytest.mark.parametrize("algorithm", ["rcd", "hg"])
def test_a_conflict_names_the_a_priori_ranking_in_it(algorithm):
    result = wugd.rank(make([[(0, 1), (1, 0)]]), algorithm, a_priori=[("C1", "C0")])
    assert list(map(str, result.conflict)) == ["a priori, C1 ≫ C0", "/i0/ → a, not b"]


def test_variation_is_inconsistent_unless_the_most_frequent_is_taken():
    result = wugd.rank(case("sashi-variable"))
    assert [(pair.input, pair.winner) for pair in result.conflict] == [
        ("sha", "sa"),
        ("sha", "sha"),
    ]
    assert "The data vary" in result.warnings[0]
    assert wugd.rank(case("sashi-variable"), most_frequent=True).strata[0] == ["*si"]


def test_a_tie_for_the_most_frequent_is_named():
    data = wugd.Source("input,output,count,A,B\nx,a,3,1,0\nx,b,3,0,1\n")
    result = wugd.rank(data, most_frequent=True)
    assert result.strata == [["B"], ["A"]] and "equally frequent for /x/" in result.warnings[0]


def test_classes_and_specificity_can_be_stated():
    guessed = wugd.rank(case("sashi-faithful"), "bcd")
    stated = wugd.rank(case("sashi-faithful"), "bcd", classes={"Ident": "markedness"})
    assert guessed.faithfulness == ["Ident"] and "Ident" in guessed.strata[-1]
    assert stated.faithfulness == [] and "Ident" in stated.strata[0]
    tableaux = make([[(0, 0, 1), (1, 1, 0)]], names=["Max", "Dep", "M"])
    assert wugd.rank(tableaux, "lfcd", specificity="Dep >> Max").strata == [["Dep"], ["M"], ["Max"]]


def test_bcd_takes_the_smallest_set_of_faithfulness_that_frees_markedness():
    names = ["M", "Max1", "Max2", "Max3", "Max4"]
    losers = [(0, 1, 1, 0, 0), (0, 0, 1, 1, 0), (0, 0, 0, 0, 1)]
    result = wugd.rank(make([[(1, 0, 0, 0, 0), *losers]], names=names), "bcd")
    assert result.strata == [["Max2", "Max4"], ["M"], ["Max1", "Max3"]]


@pytest.mark.parametrize("seed", range(10))
def test_the_bayesian_posterior_is_that_of_enumerating_rankings(seed):
    marks = [[list(row) for row in {*map(tuple, rows)}] for rows in random_marks(seed)]
    counts = [np.random.default_rng(seed).integers(1, 4, len(rows)) for rows in marks]
    masses = []
    for language, volume in ot_languages(marks).items():
        for tokens, winner in zip(counts, language, strict=True):
            volume *= 0.8 ** tokens[winner] * (0.2 / (len(tokens) - 1)) ** (
                tokens.sum() - tokens[winner]
            )
        masses.append(volume)
    posterior = wugd.rank(make(marks, counts), "bayesian", error_rate=0.2).posterior
    expected = np.sort(masses)[::-1][:10] / sum(masses)
    assert [hypothesis.probability for hypothesis in posterior] == approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_strata_are_the_best_of_all(seed):
    counts = np.random.default_rng(seed).integers(1, 9, (3, 4))
    tableaux, shares = make(random_marks(seed), counts), (counts.T / counts.sum(1)).T.ravel()
    rates = (wugd.evaluate(tableaux, v, framework="strata") for v in product(range(4), repeat=4))
    least = min(((probabilities(result) - shares) ** 2).sum() for result in rates)
    result = wugd.rank(tableaux, "strata", predictions=True)
    assert result.squared_error == approx(least)
    assert ((probabilities(result) - shares) ** 2).sum() == approx(least)


def test_the_search_recovers_strata_too_many_to_try():
    marks, values = random_marks(3, 12, 3, 9), [3, 3, 2, 2, 2, 1, 1, 0, 0]
    rates = probabilities(wugd.evaluate(make(marks), values, framework="strata"))
    assert wugd.rank(make(marks, np.reshape(rates, (12, 3))), "strata").squared_error < 1e-12


def test_diagrams_show_the_arguments_and_keep_names_as_text():
    names = ['<a href="x">', "back\\N&amp;", "C", "D"]
    marks = [[(0, 0, 1, 0), (1, 1, 0, 0)], [(0, 0, 0, 1), (0, 0, 1, 0)]]
    result = wugd.rank(make(marks, names=names), diagram=True)
    svg = ElementTree.fromstring(result.svg)
    assert set(names) <= {text.text for text in svg.iterfind("{*}text")}
    assert [bool(path.get("stroke-dasharray")) for path in svg.iterfind("{*}path")] == [
        True,
        True,
        False,
    ]
    assert r'label="<a href=\"x\">"' in result.dot and r'label="back\\N&amp;amp;"' in result.dot
    assert "c2 -> c3;" in result.dot


def test_a_long_chain_of_constraints_is_ranked():
    rows = np.eye(300).tolist()
    result = wugd.rank(make([[rows[k + 1], rows[k]] for k in range(299)]))
    assert result.strata == [[f"C{k}"] for k in range(300)] and len(result.arguments) == 299


def test_what_cannot_be_ranked_is_refused_with_the_cause():
    hidden = with_columns(
        make([[(0, 1), (1, 0)]]),
        outputs_per_input=[1],
        outputs=["x"],
        frequencies=[1],
        parses_per_output=[2],
    )
    with pytest.raises(wugd.InvalidInput, match="input 'i0': the winner 'x' has 2 parses"):
        wugd.rank(hidden)
    with pytest.raises(wugd.InvalidInput, match="nothing to learn from"):
        wugd.rank(make([[(0, 1), (1, 0)]], [[0, 0]]))


def test_a_grammar_knows_its_faithfulness_under_any_name():
    text = wugd.load_grammar("final-devoicing").text.replace("\nIdent =", "\nPreserve =")
    words = wugd.Source("input,output\nbad,bat\nbat,bat\npat,pat\n")
    given = {"data": words, "grammar": wugd.Grammar(text)}
    assert "Preserve" in wugd.rank(**given, algorithm="bcd").faithfulness
    overruled = wugd.rank(**given, algorithm="bcd", classes={"Preserve": "markedness"})
    assert "Preserve" not in overruled.faithfulness

    start = {"trials": 0, "initial_faithfulness": 7}
    assert wugd.learn(**given, **start).weights["Preserve"] == 7
    assert wugd.cross_validate(**given, **start, framework="ot").weights["Preserve"] == 7
