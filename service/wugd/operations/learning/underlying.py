"""Underlying forms, proposed from paradigms (Pater, Staubs, Jesney and Smith 2012)."""

import math
from collections import defaultdict
from collections.abc import Mapping

import tomlkit

from wugd import _core
from wugd._core import Control
from wugd.errors import InvalidInput, at
from wugd.formats import WordList
from wugd.grammar import Grammar
from wugd.messages.derivations import UnderlyingForm

Forms = Mapping[str, list[str]]
"""By morpheme."""


def with_proposed_forms(
    grammar: Grammar, words: WordList, control: Control | None
) -> tuple[Grammar, Forms]:
    """The grammar with each morpheme's surface allomorphs as its forms, and `Use` for them.

    A morpheme that the file lists keeps the forms that it has there.
    """
    if words.outputs is None:
        raise InvalidInput(f"{words.name}: underlying forms need an output for each input")
    counts = words.frequencies or [1.0] * len(words.inputs)
    rows = zip(words.inputs, words.outputs, counts, strict=True)
    heard = dict.fromkeys((_morphemes(word), output) for word, output, count in rows if count > 0)
    outputs = [output for _, output in heard]
    grammar = grammar.rewritten(grammar.compiled.text_for(([], [("", outputs)])))
    numbers: dict[str, int] = {}
    numbered = [[numbers.setdefault(it, len(numbers)) for it in names] for names, _ in heard]
    if "" in numbers:
        raise InvalidInput(f"{words.name}: in an input, + needs a morpheme on each side")
    with at(words.name):
        paired = list(zip(numbered, outputs, strict=True))
        pieces = _core.surface_allomorphs(grammar.compiled, paired, control)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for (names, _), forms in zip(heard, pieces, strict=True):
        for name, form in zip(names, forms, strict=True):
            found[name][form] = None

    file = tomlkit.parse(grammar.text).unwrap()
    keys = file.setdefault("gen", {})
    if "frame" in keys:
        raise InvalidInput("underlying_forms: name every morpheme in the inputs, without gen.frame")
    proposed = {name: " ".join(forms) for name, forms in found.items()}
    keys["allomorphs"] = listed = proposed | keys.get("allomorphs", {})
    grammar = grammar.rewritten(tomlkit.dumps(file))
    forms_of = {name: listed[name].split() for name in found}
    wanted = {_use(name, it) for name, own in forms_of.items() if len(own) > 1 for it in own}
    if wanted.difference(map(_at_any_level, grammar.constraints)):
        grammar = grammar.extended({"Use": {}})
    return grammar, forms_of


def preferences(forms: Forms, weights: Mapping[str, float]) -> list[UnderlyingForm]:
    """Each morpheme's forms, the preferred first."""
    totals: dict[str, float] = defaultdict(float)
    for name, weight in weights.items():
        totals[_at_any_level(name)] += weight
    rows = []
    for name, own in forms.items():
        scores = {form: totals[_use(name, form)] for form in own}
        odds = {form: math.exp(score - max(scores.values())) for form, score in scores.items()}
        rows += [
            UnderlyingForm(morpheme=name, form=form, preference=odds[form] / sum(odds.values()))
            for form in sorted(own, key=lambda form: -odds[form])
        ]
    return rows


def _morphemes(word: str) -> tuple[str, ...]:
    return tuple(part.partition("<")[0].strip() for part in word.split("+"))


def _use(morpheme: str, form: str) -> str:
    return f"Use[{morpheme} {form}]"


def _at_any_level(constraint: str) -> str:
    return constraint[max(constraint.find(":Use["), -1) + 1 :]
