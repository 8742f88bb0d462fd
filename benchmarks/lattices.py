"""Predicting one long word, through the library: its ten likeliest outputs and the remainder."""

from functools import partial
from itertools import cycle, islice

import wugd

from benchmarks.timing import best_seconds, duration, print_header, print_row

LENGTHS = 15, 30, 60, 120, 240


def model(name: str, old: str = "", new: str = "") -> wugd.Model:
    """A bundled grammar, under weights so mild that many outputs are likely."""
    grammar = wugd.Grammar(wugd.load_grammar(name).text.replace(old, new))
    weights = {name: 1 + position % 4 / 2 for position, name in enumerate(grammar.constraints)}
    return wugd.Model(grammar, weights)


CASES = {
    "6 edits": (model("final-devoicing", "edits = 2", "edits = 6"), "badtapdab"),
    "Stress and feet": (model("metrical-stress"), "LHLLH"),
    "One foot, hidden weight": (model("lexical-stress"), ["paa", "ta", "ta"]),
    "210 n-grams of stress": (model("ngram-stress"), "0"),
}

print_header("Generator", *(f"{length} segments" for length in LENGTHS))
for name, (weighted, segments) in CASES.items():
    words = ("".join(islice(cycle(segments), length)) for length in LENGTHS)
    seconds = (best_seconds(partial(wugd.predict, weighted, word)) for word in words)
    print_row([name, *map(duration, seconds)])
