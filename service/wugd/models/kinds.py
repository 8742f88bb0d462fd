"""Kinds of candidate, to which a random intercept adds harmony."""

from collections.abc import Iterator
from itertools import islice
from typing import get_args

from wugd._core import Tableaux
from wugd.models.hierarchy import KindRule


def kinds_by(rule: KindRule, tableaux: Tableaux) -> Iterator[list[str]]:
    """For each tableau, its outputs' kinds."""
    outputs = iter(tableaux.outputs)
    for word, size in zip(tableaux.inputs, tableaux.outputs_per_input, strict=True):
        forms = list(islice(outputs, size))
        if rule == "affix":
            forms = [form.replace(word, "", 1).strip("+-") or "∅" for form in forms]
        elif rule == "difference":
            start = _shared(forms)
            end = _shared([form[start:][::-1] for form in forms])
            forms = [form[start : len(form) - end] or "∅" for form in forms]
        elif rule == "position":
            forms = [f"candidate {place + 1}" for place in range(size)]
        yield forms


def _shared(forms: list[str]) -> int:
    """The length of the start that they all have."""
    places = enumerate(zip(*forms, strict=False))
    return next((k for k, letters in places if len(set(letters)) > 1), min(map(len, forms)))


def shared_rule(tableaux: Tableaux) -> KindRule | None:
    """The first rule that gives the inputs the same few kinds. Position needs two candidates."""
    most, inputs = max(tableaux.outputs_per_input), len(set(tableaux.inputs))
    for rule in get_args(KindRule):
        if rule == "position" and most > 2:
            break
        kinds = set[str]()
        for own in kinds_by(rule, tableaux):
            kinds.update(own)
            # Where each input offers only some of the kinds, each must recur.
            if len(kinds) > max(most, min(3 * most, inputs // 3)) or len(set(own)) < len(own):
                break
        else:
            return rule  # type: ignore[no-any-return]
    return None
