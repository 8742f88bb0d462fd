"""Reduplicants, output bases and tones, listed straight from their definitions."""

import json
import math
from collections import Counter
from itertools import combinations_with_replacement, product
from operator import mul

import pytest
import wugd
from samples import candidates

VOICING = {"t": "d", "d": "t"}
VOWELS = "ai"


def grammar_of(keys, constraints, draw, top=""):
    lines = ["wugd = 1", "ipa = 't d n a i ə'", top, "[gen]"]
    lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += ["[constraints]", *(f"'{name}' = {3 * draw.random():.4f}" for name in constraints)]
    return wugd.Grammar("\n".join(lines))


def edited(segments, keys, budget, at=0, follows_insertion=False):
    """Each way to edit some segments, as (place, output) pairs, and its edits.

    A deleted segment has the output "". An inserted one has the place None.
    """
    if budget < 0:
        return
    steps = [([(None, "ə")], 1, 0)] if "ə" in keys.get("insert", "") else []
    if at == len(segments):
        yield [], 0
    else:
        own = segments[at]
        steps.append(([(at, own)], 0, 1))
        if "change" in keys and own in VOICING:
            steps.append(([(at, VOICING[own])], 1, 1))
        if "[]" in keys.get("delete", "") and not follows_insertion:
            steps.append(([(at, "")], 1, 1))
        if "swap" in keys and at + 1 < len(segments):
            steps.append(([(at + 1, segments[at + 1]), (at, own)], 1, 2))
    for pairs, cost, length in steps:
        for rest, more in edited(segments, keys, budget - cost, at + length, length == 0):
            yield pairs + rest, cost + more


def spelled(pairs):
    return "".join(output for _, output in pairs)


def faithfulness(source, pairs, suffix):
    """The marks of a correspondence: a source, and (place in it or None, output) pairs."""
    pairs = [it for it in pairs if it[1]]
    places = [place for place, _ in pairs]
    kept = [place for place in places if place is not None]
    lost = [place for place in range(len(source)) if place not in kept]
    inside = [at for at, place in enumerate(places) if place is not None]
    marks = {
        "Max{}": len(lost),
        "Max{} V / C _": sum(
            source[at] in "aiə" and at > 0 and source[at - 1] in "tdn" for at in lost
        ),
        "Dep{}": places.count(None),
        "Ident{}[voice]": sum(at is not None and source[at] != it for at, it in pairs),
        "Linearity{}": sum(it < max(kept[: at + 1]) for at, it in enumerate(kept)),
        "Anchor-L{}": int(places[:1] != [0]),
        "Anchor-R{}": int(places[-1:] != [len(source) - 1]),
        "Contiguity{}": sum(min(kept) < at < max(kept) for at in lost if kept)
        + (places[inside[0] : inside[-1]].count(None) if kept else 0),
    }
    return {name.format(suffix): count for name, count in marks.items()}


def reduplicants(base, keys, budget):
    """Each copy of a stretch of the base, as (place in the base, output) pairs."""
    yield from (pairs for pairs, _ in edited("", keys, budget))
    for first, last in combinations_with_replacement(range(len(base)), 2):
        for pairs, _ in edited(base[first : last + 1], keys, budget):
            if (0, "") not in pairs and (last - first, "") not in pairs:
                yield [(at if at is None else at + first, it) for at, it in pairs]


def associations(tones, bearers):
    """Each way to give each tone a run of bearers or none, without crossing."""
    runs = [range(a, b + 1) for a, b in combinations_with_replacement(range(bearers), 2)]
    for choice in product([range(0), *runs], repeat=tones):
        links = [bearer for run in choice for bearer in run]
        if links == sorted(links) and all(links.count(it) <= 3 for it in links):
            yield choice


def check(grammar, word, expected, draw):
    """Listed, supplied and summed candidates against (output, marks by name) pairs."""

    def rows(listed):
        return Counter((it["output"], *it["violations"]) for it in listed)

    listed = candidates(grammar, word)
    names = grammar.constraints
    assert rows(listed) == Counter((it or "∅", *map(marks.get, names)) for it, marks in expected)

    output = draw.choice(listed)["output"]
    own = [it for it in listed if it["output"] == output]
    assert rows(candidates(grammar, word, [output])) == rows(own)

    def total(parses):
        weights = grammar.weights.values()
        return sum(math.exp(-sum(map(mul, it["violations"], weights))) for it in parses)

    on_lattice = wugd.parse(wugd.Model.of_grammar(grammar), word, output)
    assert on_lattice.probability == pytest.approx(total(own) / total(listed), rel=1e-9)
