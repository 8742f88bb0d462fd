"""A slip in TOML gets words that say what to write, at its own place."""

import pytest
import wugd
from wugd.messages.toml_advice import advising

TEXT = wugd.load_grammar("final-devoicing").text


@pytest.mark.parametrize(
    ("right", "wrong", "line", "advice"),
    [
        ("weight = 9", "weight = 5,5", 23, "write 5.5, with a point"),
        ("weight = 9", "weight = -.5", 23, "write -0.5"),
        ("weight = 9", "weight = 5.", 23, "write 5 or 5.0"),
        ("weight = 9", "weight = −2", 23, "write -2"),
        ('"Max"', "“Max”", 27, 'straight quotes, as "a b", in place of curly'),
        ("weight = 9 }", "weight = 9\n# A comment\n", 23, "end this line with }"),
        ('"Dep", weight = 12 }', '"Dep", weight = 12', 28, "end this line with }"),
        ("IdentOnset =", "Ident Onset =", 25, 'write "Ident Onset"'),
        ('"Max"', '"Max', 27, "no closing quote"),
        ('"Max"', '"*[-voise] “"', 27, "did you mean 'voice'"),
    ],
)
def test_a_slip_is_told_with_its_repair(right, wrong, line, advice):
    text = TEXT.replace(right, wrong)
    with pytest.raises(wugd.InvalidInput, match=f"line {line}, column") as raised, advising(text):
        wugd.Grammar(text)
    assert advice in str(raised.value)
