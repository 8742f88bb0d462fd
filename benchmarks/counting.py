"""Generating candidates and counting violations, beside the same constraints in plain Python."""

from functools import partial

import numpy as np
import wugd
from wugd import examples

from benchmarks.plain_hungarian import violations
from benchmarks.stems import distinct_stems
from benchmarks.timing import best_seconds, duration, print_header, print_row


def main() -> None:
    stems = distinct_stems(100_000)
    grammar = wugd.load_grammar("hungarian")
    expected = np.concatenate([violations(stem) for stem in stems])
    assert np.array_equal(wugd.tableau(grammar, stems).violations, expected)

    peer = best_seconds(lambda: [violations(stem) for stem in stems], repeats=3)
    ours = best_seconds(lambda: wugd.tableau(grammar, stems))
    print_header("Stems", "Plain Python", "wugd", "Ratio")
    print_row([f"{len(stems):,}", duration(peer), duration(ours), f"{peer / ours:.1f}×"])
    textbook()


def textbook() -> None:
    """The bundled analyses, from their text to the winners of all their inputs."""
    print()
    print_header("Grammar", "Compiling", "All its inputs")
    for name in (it for it in examples.NAMES if it.startswith("textbook-")):
        grammar = examples.grammar(name)
        model = wugd.Model.of_grammar(grammar)
        compiling = best_seconds(partial(wugd.Grammar, grammar.text))
        predicting = best_seconds(partial(wugd.predict, model, grammar.inputs, top=1))
        print_row([name, duration(compiling), duration(predicting)])


if __name__ == "__main__":
    main()
