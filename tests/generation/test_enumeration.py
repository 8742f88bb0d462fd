"""Generated candidates against the definitions, and lattices against listed candidates."""

import json
import math
import random
from collections import Counter
from operator import mul

import enumeration
import pytest
import wugd
from samples import candidates

EDITS = {
    "change": "voice",
    "insert": "a",
    "delete": "[]",
    "swap": "[]",
    "merge": "[]",
    "split": "[]",
}


def case(seed):
    draw = random.Random(seed)
    keys = dict(draw.sample(sorted(EDITS.items()), draw.randint(0, 3)))
    if keys:
        keys["edits"] = draw.randint(1, 2)
    morphemes = ["".join(draw.choices("tdnaai", k=draw.randint(1, 2))) for _ in range(2)]
    morphemes.insert(draw.randint(0, 2), draw.choice(["ta", "in", "a"]) + "<af>")
    constraints = dict(enumeration.ON_SEGMENTS)
    # With both, a swap and a move can give the same order.
    if draw.random() < 0.4 and "swap" not in keys:
        keys["move"] = "af"
    if draw.random() < 0.6:
        keys |= {"syllables": draw.choice(["C? V C?", "C? C? V C? C?"]), "heard": "syllables"}
        constraints |= enumeration.ON_SYLLABLES
        if draw.random() < 0.4 and keys.get("edits", 0) < 2:
            keys |= {"stress": "secondary", "feet": True}
            constraints |= enumeration.ON_FEET
    lines = ["wugd = 1", "ipa = 't d n a i'", "tags = 'af'", "[gen]"]
    lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += ["[constraints]", *(f"'{name}' = {draw.random():.2f}" for name in constraints)]
    return wugd.Grammar("\n".join(lines)), "+".join(morphemes), keys, constraints


def rows(listed):
    return Counter((it["output"], *it["violations"]) for it in listed)


@pytest.mark.parametrize("seed", range(120))
def test_candidates_and_marks_are_those_of_the_definitions(seed):
    grammar, word, keys, constraints = case(seed)
    expected = Counter(
        (enumeration.spelled(parse), *(int(count(parse)) for count in constraints.values()))
        for parse in enumeration.parses(word, keys)
    )
    if not expected:
        with pytest.raises(wugd.InvalidInput, match="cannot be divided into syllables"):
            candidates(grammar, word)
        return
    listed = candidates(grammar, word)
    assert rows(listed) == expected, (word, keys)

    output = random.Random(seed).choice(listed)["output"]
    own = [it for it in listed if it["output"] == output]
    assert rows(candidates(grammar, word, [output])) == rows(own)

    def total(parses):
        weights = grammar.weights.values()
        return sum(math.exp(-sum(map(mul, it["violations"], weights))) for it in parses)

    on_lattice = wugd.parse(wugd.Model.of_grammar(grammar), word, output)
    assert on_lattice.probability == pytest.approx(total(own) / total(listed), rel=1e-9)
