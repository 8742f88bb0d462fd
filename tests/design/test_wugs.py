import re
from collections import Counter
from itertools import pairwise, product

import pytest
import wugd
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from wugd.experiments.words import WugDesign, WugMaker

TOY = wugd.Grammar('wugd = 1\n[segments]\nC = "p t"\nV = "a i"\n')
LEXICON = ["pa", "tip", "pata", "apti", "ita", "taa", "titt", "ap"]
# Each term of a pattern, as a regular expression.
TERMS = {"C": "[pt]", "V": "[ai]", "a": "a", "!t": "[pai]", "C*": "[pt]*", "V?": "[ai]?"}
TERMS |= {"...": ".*", "#": r"\b", "!#": r"\B"}


def maker(cell, grammar=TOY, **design):
    design = {
        "lexicon": LEXICON,
        "order": 2,
        "longest": 4,
        "cells": [{"name": "one"} | cell],
    } | design
    return WugMaker(grammar, WugDesign.checked(design))


def by_brute_force(must=(), must_not=()):
    """The bigram probability of each new word of two to four letters that fits."""
    pairs = Counter(pair for word in LEXICON for pair in pairwise(f"#{word}#"))
    firsts = Counter(first for first, _ in pairs.elements())

    def has(word, pattern):
        return re.search("".join(TERMS[term] for term in pattern.split()), word)

    found = {}
    for word in ("".join(it) for n in (2, 3, 4) for it in product("ptai", repeat=n)):
        fits = all(has(word, it) for it in must) and not any(has(word, it) for it in must_not)
        if fits and word not in LEXICON and all(pairs[it] for it in pairwise(f"#{word}#")):
            found[word] = 1.0
            for pair in pairwise(f"#{word}#"):
                found[word] *= pairs[pair] / firsts[pair[0]]
    return found


patterns = st.lists(st.sampled_from(list(TERMS)), min_size=1, max_size=3).map(" ".join)


@given(st.lists(patterns, max_size=2), st.lists(patterns, max_size=2))
def test_a_cell_holds_exactly_the_new_words_that_fit_it(must, must_not):
    cell, words = {"must": must, "must_not": must_not}, by_brute_force(must, must_not)
    if words:
        drawn = [wug.word for wug in maker(cell | {"count": len(words)}).batch(1)]
        assert sorted(drawn) == sorted(words)
    with pytest.raises(wugd.InvalidInput, match="cell 'one': it cannot be filled"):
        maker(cell | {"count": len(words) + 1})


def test_words_come_with_their_probabilities_given_the_cell():
    words, cell = by_brute_force(["V C #"], ["a a"]), {"must": "V C #", "must_not": "a a"}
    made = maker(cell)
    drawn = Counter(made.batch(5, number)[0].word for number in range(4000))
    expected = [4000 * it / sum(words.values()) for it in words.values()]
    assert chisquare([drawn[word] for word in words], expected).pvalue > 0.001


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_counted_ngrams_give_what_their_lexicon_gives(order):
    lexicon = [*LEXICON, "a", "tipa", "patip", "patat"]
    forms = [f"{word}#" if order == 1 else f"#{word}#" for word in lexicon]
    ngrams = Counter(
        " ".join(form[at : at + order])
        for form in forms
        for at in range(max(1, len(form) - order + 1))
    )
    counted = maker({}, lexicon=lexicon, order=order, longest=6)
    given = maker({}, lexicon=lexicon, ngrams=ngrams, longest=6)
    assert all(counted.batch(0, number) == given.batch(0, number) for number in range(30))


def test_a_broad_cell_leaves_a_narrow_one_its_words():
    everything, narrow = by_brute_force(), by_brute_force(["# a a"])
    cells = [
        {"name": "broad", "count": len(everything) - len(narrow)},
        {"name": "narrow", "count": len(narrow), "must": "# a a"},
    ]
    assert sorted(wug.word for wug in maker({}, cells=cells).batch(3)) == sorted(everything)


def test_a_word_whose_letters_would_be_misread_is_never_given():
    grammar = wugd.Grammar('wugd = 1\n[segments]\nAll = "s z sz"\n[spelling]\nssz = "sz sz"')
    design = {"lexicon": [], "ngrams": dict.fromkeys(["s", "z", "sz", "#"], 1), "longest": 2}
    words = {wug.word for wug in maker({"count": 7}, grammar, **design).batch(0)}
    assert words == {"ss", "zs", "zz", "szs", "szz", "zsz", "ssz"}
    with pytest.raises(wugd.InvalidInput, match="only 7"):
        maker({"count": 8}, grammar, **design)


def test_hungarian_batches_have_the_published_cells_and_zones():
    batches = wugd.wugs("hungarian", "hungarian", batches=131).batches
    endings = ["Sibilant", "CoronalSonorant", "Bilabial", "Cluster"]
    published = {(): 2, ("Cluster",): 2}
    published |= {key: n for it in endings[:3] for key, n in [((it,), 2), ((it, "Cluster"), 1)]}
    for batch in batches:
        words = [wug.word for wug in batch.words]
        tableaux = wugd.tableau("hungarian", words)
        marks = [dict(zip(tableaux.constraints, row, strict=True)) for row in tableaux.violations]
        assert Counter(tuple(it for it in endings if row[it]) for row in marks[::2]) == published
        for word in words:
            vowels = re.sub("[iíeé]", "N", re.sub("[aáoóuú]", "B", re.sub("[öőüű]", "F", word)))
            assert re.sub("[a-z]", "", vowels) in ("N", "BN", "BBN", "BNN")
            assert not word.endswith("e")
    assert len({wug.word for batch in batches for wug in batch.words}) > 1300


def test_real_words_are_left_out_however_they_are_spelled(public_data):
    path = public_data / "hungarian" / "kuzum99__Hungarian.txt"
    real = {word.replace(" ", "").replace("ly", "j") for word in wugd.read_words(path).inputs}

    def drawn(**more):
        batches = wugd.wugs("hungarian", "hungarian", batches=200, **more).batches
        return {wug.word for batch in batches for wug in batch.words}

    assert drawn() & real
    assert not drawn(lexicon=path) & real


def test_a_few_foreign_words_are_left_out_and_many_are_refused():
    assert "1 of its 17 words, first 'box'" in maker({}, lexicon=[*LEXICON * 2, "box"]).warnings[0]
    with pytest.raises(wugd.InvalidInput, match=r"cannot read 8 of its 8 words.*case matters"):
        maker({}, lexicon=[word.upper() for word in LEXICON])


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"must": "C X"}, "must: line 1, column 3: 'X' is neither a segment nor a class"),
        ({"cells": [{"name": "a", "must_not": "*C / _ #"}]}, "cell 'a': must_not: line 1"),
        ({"must": " "}, "a pattern needs a term"),
        ({"cells": [{"name": "a"}] * 2}, "cells: 2 are named 'a'"),
        ({"cells": []}, "needs at least one"),
        ({"shortest": 5}, "shortest is 5, but longest is 4"),
        ({"lexicon": []}, "need something to resemble"),
        ({"ngrams": {"# p a": 1, "p a": 1}}, "ngrams: 'p a': it should have 3 terms"),
        ({"ngrams": {"# # a": 1}}, "# stands only at its ends"),
        ({"ngrams": {"# pa": 1}}, "put a space between"),
    ],
)
def test_a_faulty_design_is_refused_with_its_place(design, message):
    with pytest.raises(wugd.InvalidInput, match=re.escape(message)):
        maker({}, **design)


def test_wugs_can_resemble_a_phonotactic_model():
    syllables = ["".join(it) for it in product("pt", "ai")]
    real = ["".join(it) for n in (1, 2, 3) for it in product(syllables, repeat=n)][::3]
    chart = wugd.Source("segment syl high lab\np - 0 +\nt - 0 -\na + - 0\ni + + 0\n")
    wugd.learn_phonotactics(real * 20, chart, save="syllables")
    cells = [{"name": "labial", "count": 8, "must": "# p"}]
    (batch,) = wugd.wugs(
        TOY, {"phonotactics": "syllables", "lexicon": real, "cells": cells}
    ).batches
    assert all(re.fullmatch("p[ai]([pt][ai])*", it.word) for it in batch.words)
    assert len({it.word for it in batch.words} - {*real}) == 8


@pytest.mark.parametrize(
    ("key", "text"),
    [("lexicon", "stem,nak,nek\nbab,1,0\nbát,1,0\ntab,1,0\n"), ("ngrams", "# b,1\nb a,1\na #,1\n")],
)
def test_a_design_names_files_beside_it(tmp_path, key, text):
    (tmp_path / "words.csv").write_text(text, encoding="utf-8")
    cells = 'order = 2\ncells = [{ name = "any" }]'
    (tmp_path / "bare.toml").write_text(cells)
    (tmp_path / "naming.toml").write_text(f'{key} = "words.csv"\n{cells}')
    given = wugd.wugs("hungarian", tmp_path / "bare.toml", **{key: tmp_path / "words.csv"})
    assert wugd.wugs("hungarian", tmp_path / "naming.toml").batches == given.batches
