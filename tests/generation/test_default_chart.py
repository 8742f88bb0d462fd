"""Where no feature chart is given, words are read as IPA."""

import random

import pytest
import wugd


def lexicon(count=400):
    """Voiced obstruents never end a word."""
    draw = random.Random(0)
    parts = ["p", "t", "k", "b", "d", "g", "s", "z", "m", "n"], "aiu", "ptksmn"
    return [[draw.choice(it) for it in (*parts[:2], *parts)] for _ in range(count)]


@pytest.mark.parametrize("space", ["", " "])
def test_the_phonotactic_learner_finds_a_natural_class(space):
    found = wugd.learn_phonotactics([space.join(it) for it in lexicon()])
    assert any("read as IPA" in note for note in found.notes)
    good, bad = wugd.score_phonotactics(found.model, ["b a d a t", "b a t a d"]).scores
    assert bad.penalty > good.penalty + 2


def test_spaces_make_two_letters_one_segment():
    words = [" ".join(it).replace("s", "ts") for it in lexicon()]
    assert "ts" in wugd.learn_phonotactics(words).model.grammar.compiled.segments


@pytest.mark.parametrize("words", [["K AE T", "D AO G"], ["pa7a", "tapa"]])
def test_other_symbols_need_a_chart(words):
    with pytest.raises(wugd.InvalidInput, match="must be in IPA"):
        wugd.learn_phonotactics(words)


def test_environments_are_named_by_built_in_features():
    text = """
        wugd = 1
        segments = { C = "p t k b d g s z m n", V = "a i u e" }
        [gen]
        allomorphs = { PL = "e u" }
        [constraints]
        NoE = "*e"
    """
    stems = dict.fromkeys("".join(it[:3]) for it in lexicon())
    words = [
        {"input": f"{it}+PL", "output": it + ("u" if it[-1] in "pbm" else "e")} for it in stems
    ]
    found = wugd.environments(words, wugd.Grammar(text), permutations=20, steps=1, sigma=5)
    assert "lab]" in found.contexts[0].features


def test_wugs_need_no_grammar():
    known = ["".join(it) for it in lexicon()]
    cell = {"name": "nasal", "count": 10, "must": "[+nasal] #"}
    [batch] = wugd.wugs(design={"lexicon": known, "cells": [cell]}).batches
    assert len(batch.words) == 10
    assert all(it.word[-1] in "mn" and it.word not in known for it in batch.words)
