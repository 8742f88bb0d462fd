"""`gen.rewrite`, and the constraints on its edits, with marks counted by hand."""

import pytest
from wugd import InvalidInput
from wugd.grammar import Grammar

GRAMMAR = """
wugd = 1
ipa = "..."
[gen]
rewrite = ["∅ > d / _ #", "ɪ > ʌ / _ C* #", "ɪ > ɛ ; ∅ > t / _ #", "∅ > d / ŋ _", "∅ > ∅"]
[constraints]
"∅ > C / [+nasal] _ #" = 1
"*V > V" = 1
"*... > ʌ / # s ... _ ŋ" = 1
"*∅ > ∅ / _ #" = 1
"*V > V ; ∅ > t" = 1
"*NewChange" = 1
"*ŋ C" = 1
Dep = 1
"""


def marks(word, own=(), text=GRAMMAR):
    found = Grammar(text).compiled.tableaux(((), [(word, list(own))]), None)
    return dict(zip(found.outputs, found.violations.tolist(), strict=True))


def test_candidates_and_their_marks():
    assert marks("sɪlɪŋ") == {
        "sɪlɪŋd": [-1, 0, 0, 0, 0, 0, 1, 1],
        "sɪlʌŋ": [0, 1, 1, 1, 0, 0, 0, 0],
        "sɪlɛŋt": [-1, 1, 0, 0, 1, 0, 1, 1],
        "sɛlɪŋt": [-1, 1, 0, 0, 1, 0, 1, 1],
        "sɪlɪŋ": [0, 0, 0, 1, 0, 0, 0, 0],
    }


def test_supplied_candidates_keep_their_marks_or_are_aligned():
    assert marks("sɪŋ", ["sʌŋ", "sʌŋk"]) == {
        "sʌŋ": marks("sɪŋ")["sʌŋ"],
        "sʌŋk": [-1, 1, 1, 0, 0, 1, 1, 1],
    }


def test_a_word_that_no_change_fits_stays_as_it_is():
    text = 'wugd = 1\nipa = "..."\ngen.rewrite = "t > d / _ #"\nconstraints.Max = 1'
    assert list(marks("pa", text=text)) == ["pa"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("∅ > d / _ #", "∅>d", "with spaces round the >"),
        ("∅ > d / _ #", "∅ > V", "segments, not classes"),
        ("ɪ > ʌ /", "V* > ʌ /", "fixed length"),
        ("[gen]", '[gen]\ndelete = "C"', "no key but frame"),
        ('"*V > V" = 1', '"*V > V" = { tier = "V" }', "no key but weight"),
        ("∅ > d / _ #", "∅ > d / _ +", "no edge but #"),
        ("Dep = 1", 'Dep = 1\nBoth = { both = "Dep *NewChange" }', "takes no rule with >"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(InvalidInput, match=message):
        Grammar(GRAMMAR.replace(old, new, 1))
