"""A small language whose suffix is -ta or -ki, and lexicons drawn from it."""

import numpy as np
import wugd
from scipy.special import expit

CHART = """\
segment lab cor nas voice cont
p + - - - -
b + - - + -
m + - + + -
f + - - - +
t - + - - -
d - + - + -
n - + + + -
s - + - - +
k - - - - -
g - - - + -
a 0 0 0 0 0
i 0 0 0 0 0
"""
GRAMMAR = """\
wugd = 1
[segments]
V = "a i"
C = "p b m f t d n s k g"
[gen]
frame = "_+PL"
allomorphs.PL = "ta ki"
[constraints]
AgreeA = { rule = "*i / a + _", tier = "V", weight = 1.0 }
AgreeI = { rule = "*a / i + _", tier = "V", weight = 0.5 }
"""


def lexicon(seed, size=400, shift=lambda stem: 0):
    """Stems, and whether each takes -ta. `shift` adds to the log odds of that."""
    random = np.random.default_rng(seed)
    letters = [random.choice(list(kind), size) for kind in ("pbmftdnskg", "ai", "pbmftdnskg") * 2]
    stems = ["".join(stem[:3] + stem[4:]) for stem in zip(*letters, strict=True)]
    odds = [(1 if stem[-2] == "a" else -0.5) + shift(stem) for stem in stems]
    return stems, random.random(size) < expit(odds)


def table(stems, takes_ta):
    rows = (
        f"{stem}\t{ta:d}\t{1 - ta:d}\n" for stem, ta in zip(stems, map(int, takes_ta), strict=True)
    )
    return "stem\tta\tki\n" + "".join(rows)


def source(*arguments, **options):
    return wugd.Source(table(*lexicon(*arguments, **options)))
