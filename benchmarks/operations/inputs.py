"""Awkward tableaux, and words of other languages than the one in the other benchmarks."""

import random

import numpy as np

CHART = """\
  syl back round high voice cont lab dor
a +   +    -     -    +     +    0   0
e +   -    -     -    +     +    0   0
ı +   +    -     +    +     +    0   0
i +   -    -     +    +     +    0   0
o +   +    +     -    +     +    0   0
ö +   -    +     -    +     +    0   0
u +   +    +     +    +     +    0   0
ü +   -    +     +    +     +    0   0
p -   0    0     0    -     -    +   -
b -   0    0     0    +     -    +   -
t -   0    0     0    -     -    -   -
d -   0    0     0    +     -    -   -
k -   0    0     0    -     -    -   +
s -   0    0     0    -     +    -   -
z -   0    0     0    +     +    -   -
m -   0    0     0    +     +    +   -
"""
TURKISH = (
    f"wugd = 1\nchart = '''\n{CHART}'''\n"
    + """
[gen]
frame = "_+POSS"
allomorphs.POSS = "ım im um üm"

[constraints]
Back = { rule = "*[-back] / [+back] + _", tier = "[+syl]", weight = 4 }
Front = { rule = "*[+back] / [-back] + _", tier = "[+syl]", weight = 5 }
Round = { rule = "*[-round] / [+round] + _", tier = "[+syl]", weight = 3 }
Unround = { rule = "*[+round] / [-round] + _", tier = "[+syl]", weight = 3.5 }
Distant = { rule = "*[-back] / [+back] ... + _", tier = "[+syl]", weight = 0.5 }
Labial = { rule = "*[+syl -round] / [+lab] + _", weight = 0.7 }
"""
)
TURKISH_SUFFIXES = ("ım", "im", "um", "üm")
_USUAL = dict(zip("aeoöıiuü", TURKISH_SUFFIXES * 2, strict=True))


def words(count: int, consonants: str, vowels: str, syllables: tuple[int, int]) -> list[str]:
    """Distinct, and ending in a consonant."""
    rng, found = random.Random(count), dict[str, None]()
    while len(found) < count:
        shape = [consonants, vowels] * rng.randint(*syllables) + [consonants]
        found["".join(map(rng.choice, shape))] = None
    return list(found)


def turkish_stems(count: int) -> list[str]:
    return words(count, "pbtdkszm", "aeıioöuü", (2, 8))


def turkish_counts(count: int) -> str:
    """A word list in which the last vowel mostly decides the suffix."""
    rng = random.Random(1)
    rows = [
        [
            stem,
            *(
                rng.randint(5, 30) if s == _USUAL[stem[-2]] else rng.randint(0, 1)
                for s in TURKISH_SUFFIXES
            ),
        ]
        for stem in turkish_stems(count)
    ]
    return table([["stem", *TURKISH_SUFFIXES], *rows])


def turkish_trials(count: int) -> str:
    """Choices between two suffixes, twenty by each participant, with ratings."""
    rng, stems = random.Random(2), turkish_stems(max(5, count // 10))
    rows: list[list[object]] = [
        ["participant", "input", "option_1", "option_2", "choice", "rating"]
    ]
    for trial in range(count):
        stem = stems[trial % len(stems)]
        options = [
            stem + suffix for suffix in (_USUAL[stem[-2]], "um" if stem[-2] in "aeıi" else "im")
        ]
        rows.append(
            [f"p{trial // 20}", stem, *options, options[rng.random() < 0.2], rng.randint(1, 7)]
        )
    return table(rows)


def tokens(count: int) -> str:
    """For VARBRUL: a variant, and six groups of factors."""
    rng = random.Random(3)
    rows = (
        [rng.choice("yyn"), *(f"f{rng.randrange(2 + k)}" for k in range(6))] for _ in range(count)
    )
    return table([["variant", *names(6)], *rows])


def table(rows: list[list[object]]) -> str:
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def names(constraints: int) -> list[str]:
    return [f"C{k}" for k in range(constraints)]


def weights(constraints: int) -> list[float]:
    return np.random.default_rng(0).uniform(0.1, 1.5, constraints).round(3).tolist()


def ragged(inputs: int, constraints: int = 30, longest: int = 60, ranked: bool = False) -> str:
    """Tableaux of 2 to `longest` candidates, with some fractional and some large marks.

    Their frequencies are drawn from MaxEnt or, if `ranked`, go to the winner under C0 ≫ C1 ≫ ….
    """
    rng, truth = np.random.default_rng(inputs), np.array(weights(constraints))
    units = np.resize([1, 0.25, 1, 1, 130, 1, 1.7], constraints)
    rows: list[list[object]] = [["input", "output", "frequency", *names(constraints)]]
    for number in range(inputs):
        size = min(longest, 1 + rng.geometric(0.12))
        counts = rng.poisson(6 / max(constraints, 12), (size, constraints))
        if ranked:
            frequencies = np.eye(size, dtype=int)[np.lexsort(counts.T[::-1])[0]]
        else:
            odds = np.exp(-counts @ truth)
            frequencies = rng.multinomial(20, odds / odds.sum())
        for rival, (frequency, marks) in enumerate(zip(frequencies, counts * units, strict=True)):
            cells = [f"{mark:g}" if mark else "" for mark in marks.tolist()]
            rows.append([f"in{number}", f"out{number}.{rival}", frequency, *cells])
    return table(rows)
