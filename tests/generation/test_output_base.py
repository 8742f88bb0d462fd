"""Faithfulness to an output base: against its definition, and in fitting and saved models."""

import math
import random
from collections import defaultdict
from itertools import pairwise

import pytest
import wugd
from relations import check, edited, faithfulness, grammar_of, spelled
from samples import candidates

EDITS = {"change": "voice", "insert": "ə", "delete": "[]", "swap": "[]"}
MARKEDNESS = {
    "*C / _ #": lambda it: int(it[-1:] in tuple("tdn")),
    "*C C": lambda it: sum(a in "tdn" and b in "tdn" for a, b in pairwise(it)),
    "*d": lambda it: it.count("d"),
    "*V / # _": lambda it: int(it[:1] in tuple("aiə")),
}


def sources(pairs, shift=0):
    """Each output with where it comes from: a place in the stem, or a gap and a count."""
    gap, count = -1, 0
    for place, output in pairs:
        if place is None:
            yield (gap - shift, count), output
            count += 1
        else:
            gap, count = max(gap, place), 0
            yield from [(place - shift, output)] * bool(output)


def marks_of(word, pairs):
    own = faithfulness(word, pairs, "")
    marks = {name: own[name] for name in ("Max", "Dep", "Ident[voice]", "Linearity")}
    return marks | {name: count(spelled(pairs)) for name, count in MARKEDNESS.items()}


@pytest.mark.parametrize("seed", range(80))
def test_candidates_and_marks_are_those_of_the_definition(seed):
    draw = random.Random(seed)
    keys = dict(draw.sample(sorted(EDITS.items()), draw.randint(1, 3)))
    # With both, a swapped segment may change too.
    keys.pop("change" if "swap" in keys else "", None)
    keys |= {"base": "af", "edits": draw.randint(1, 2)}
    stem = draw.choice(["tan", "ind", "nadi", "andi", "tna", "dain"])
    affix, is_prefix = draw.choice(["a", "it", "na"]), draw.random() < 0.5
    names = [*marks_of("", []), *faithfulness("a", [], "-OO")]
    grammar = grammar_of(keys, names, draw, "tags = 'af'")

    parses = defaultdict(list)
    for pairs, _ in edited(stem, keys, keys["edits"]):
        penalty = sum(grammar.weights[k] * n for k, n in marks_of(stem, pairs).items())
        parses[spelled(pairs)].append((math.exp(-penalty), pairs))
    odds = sorted((sum(it[0] for it in own), output) for output, own in parses.items())
    word = f"{affix}<af>+{stem}" if is_prefix else f"{stem}+{affix}<af>"
    if math.isclose(odds[-1][0], odds[-2][0]):
        with pytest.raises(wugd.InvalidInput, match="equally likely"):
            candidates(grammar, word)
        return
    base = odds[-1][1]
    best = max(parses[base], key=lambda it: it[0])[1]
    places = {source: at for at, (source, _) in enumerate(sources(best))}

    def is_in_stem(source):
        if isinstance(source, int):
            return 0 <= source < len(stem)
        return source in places or -1 + is_prefix <= source[0] < len(stem)

    whole, expected = affix + stem if is_prefix else stem + affix, []
    for pairs, _ in edited(whole, keys, keys["edits"]):
        own = sources(pairs, len(affix) * is_prefix)
        related = [(places.get(source), it) for source, it in own if is_in_stem(source)]
        marks = marks_of(whole, pairs) | faithfulness(base, related, "-OO")
        expected.append((spelled(pairs), marks))
    check(grammar, word, expected, draw)


DEVOICING = """
wugd = 1
ipa = "t d ..."
tags = "af"
[gen]
base = "af"
change = "voice"
[constraints]
"*[-son +voice] / _ #" = {}
"Ident[voice]" = {}
"Ident-OO[voice]" = {}
"""


def marks(grammar, word):
    return {it["output"]: it["violations"][-1] for it in candidates(grammar, word)}


def test_a_base_has_its_own_base_and_the_outermost_morpheme_goes():
    grammar = wugd.Grammar(DEVOICING).ranked(
        "*[-son +voice] / _ #, Ident-OO[voice] >> Ident[voice]"
    )
    model = wugd.Model.of_grammar(grammar)
    words = ["ad+a", "ad+a<af>", "ad+ad<af>+a<af>", "ad<af>+ad+a<af>", "ad<af>"]
    found = [it.candidates for it in wugd.predict(model, words, top=1).predictions]
    assert [it[0].output for it in found] == ["ada", "ata", "atata", "adata", "at"]


def test_mergers_and_splits_are_compared_with_the_base():
    text = "wugd = 1\nipa = '...'\ntags = 'af'\nranking = '{}'\n[gen]\nbase = 'af'\nedits = 1\n"
    text += "merge = 'V'\nsplit = 'V'"
    tail = "Ident-OO >> Uniformity-OO >> Integrity-OO"

    def rows(ranking, word):
        listed = candidates(wugd.Grammar(text.format(f"{ranking} >> {tail}")), word)
        return {it["output"]: it["violations"][-3:] for it in listed}

    faithful = rows("Uniformity >> Integrity", "tai+n<af>")
    assert (faithful["tain"], faithful["tan"], faithful["taain"]) == (
        [0, 0, 0],
        [1, 1, 0],
        [0, 0, 1],
    )
    merged = rows("*V V >> *i", "tai+n<af>")
    assert (merged["tain"], merged["tan"], merged["tin"]) == ([1, 0, 1], [0, 0, 0], [1, 0, 0])


def word_list(tmp_path, rows):
    path = tmp_path / "words.tsv"
    lines = ["input\toutput\tfrequency", *("\t".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_a_fit_takes_observed_bases_and_its_model_predicts_others(tmp_path):
    # Each pair of counts is that of the weights 3, 1 and 2.
    rows = [("ad", "at", math.exp(-1)), ("ad", "ad", math.exp(-3))]
    rows += [("ad+a", "ada", 1), ("ad+a", "ata", math.exp(-1))]
    rows += [("ad+a<af>", "ada", math.exp(-2)), ("ad+a<af>", "ata", math.exp(-1))]
    data = word_list(tmp_path, [(word, output, 1e7 * share) for word, output, share in rows])
    fit = wugd.fit(data, grammar=wugd.Grammar(DEVOICING))
    assert list(fit.weights.values()) == pytest.approx([3, 1, 2], abs=1e-3)

    model = wugd.Model.parse(fit.model.export(), "saved")
    (prediction,) = wugd.predict(model, ["mud+a<af>"]).predictions
    found = {it.output: it.probability for it in prediction.candidates}
    assert found["muta"] == pytest.approx(1 / (1 + math.exp(-1)), abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([], "the data lack it"), ([("ad", "at", 2), ("ad", "ad", 2)], "equally frequent")],
)
def test_a_fit_needs_one_observed_base(tmp_path, rows, cause):
    data = word_list(tmp_path, [*rows, ("ad+a<af>", "ata", 1)])
    with pytest.raises(wugd.InvalidInput, match=cause):
        wugd.fit(data, grammar=wugd.Grammar(DEVOICING.replace("{}", "1")))


def test_a_tie_between_bases_is_refused():
    grammar = wugd.Grammar(DEVOICING).ranked(
        "*[-son +voice] / _ #, Ident[voice] >> Ident-OO[voice]"
    )
    with pytest.raises(wugd.InvalidInput, match="its base 'ad': 'ad' and 'at' are equally likely"):
        marks(grammar, "ad+a<af>")
