"""The search for environments, beside the same permutation test written in NumPy."""

from time import process_time

import numpy as np
import wugd
from threadpoolctl import threadpool_limits
from wugd.operations.induction.contexts import alphabet

from benchmarks.timing import duration, print_header, print_row

STEMS, PERMUTATIONS, SAMPLE = 9000, 9999, 20
FRAME = "*t a / {} {} + _"
WEIGHTS = np.geomspace(0.05, 8.2, 16)


def make_grammar(random: np.random.Generator) -> wugd.Grammar:
    """Twenty consonants and five vowels with eight features, and a suffix that is -ta or -ki."""
    rows = (" ".join([s, *random.choice(["+", "-"], 8)]) for s in "aeioubcdfghjklmnpqrstvwxz")
    chart = "\n".join([" ".join(f"f{k}" for k in range(8)), *rows])
    return wugd.Grammar(
        f'wugd = 1\nchart = """\n{chart}\n"""\n[gen]\nframe = "_+PL"\nallomorphs.PL = "ta ki"\n'
        '[constraints]\nKi = "*k i / + _"\n'
    )


def numpy_seconds(members: np.ndarray, endings: np.ndarray, takes_ta: np.ndarray) -> float:
    """For one shuffle: all contexts' observed marks by two matrix products, and their gains."""
    random, size = np.random.default_rng(0), members.shape[1]

    def by_context(values: np.ndarray | None) -> np.ndarray:
        table = np.bincount(endings[:, 0] * size + endings[:, 1], values, size**2)
        return (members @ table.reshape(size, size) @ members.T).ravel()

    cumulants = np.outer(np.log1p(takes_ta.mean() * np.expm1(-WEIGHTS)), by_context(None))
    start = process_time()
    for _ in range(SAMPLE):
        marks = by_context(random.permutation(takes_ta))
        max((-weight * marks - row).max() for weight, row in zip(WEIGHTS, cumulants, strict=True))
    return (process_time() - start) / SAMPLE


def main() -> None:
    random = np.random.default_rng(1)
    grammar = make_grammar(random)
    print_header("Features", "Contexts", "CPU, whole search", "NumPy, shuffles alone", "Ratio")
    for features in (2, 3):
        letters = alphabet(grammar, None, None, features)
        numbers = random.integers(len(letters.segments), size=(STEMS, 5))
        takes_ta = (random.random(STEMS) < 0.6).astype(float)
        words = ("".join(letters.segments[k] for k in row) for row in numbers)
        rows = (f"{word}\t{ta}\t{1 - ta}" for word, ta in zip(words, takes_ta, strict=True))
        lexicon = wugd.Source("\n".join(["stem\tta\tki", *rows]))
        start = process_time()
        found = wugd.environments(
            lexicon,
            grammar,
            frames=FRAME,
            max_features=features,
            permutations=PERMUTATIONS,
            steps=0,
        )
        ours = process_time() - start
        members = np.array(
            [np.isin(range(len(letters.segments)), it.members) for it in letters.classes]
        )
        with threadpool_limits(1):
            theirs = PERMUTATIONS * numpy_seconds(members.astype(float), numbers[:, 3:], takes_ta)
        times = [duration(ours), duration(theirs), f"{theirs / ours:.0f}×"]
        print_row([features, f"{found.tried:,}", *times])


if __name__ == "__main__":
    main()
