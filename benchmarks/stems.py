"""Invented Hungarian stems."""

import random

_ONSETS = [
    "p",
    "b",
    "t",
    "d",
    "k",
    "g",
    "f",
    "v",
    "sz",
    "z",
    "s",
    "zs",
    "h",
    "c",
    "cs",
    "m",
    "n",
    "ny",
    "l",
    "r",
    "j",
    "gy",
    "ty",
]
_VOWELS = ["a", "á", "o", "ó", "u", "ú", "ö", "ő", "ü", "ű", "i", "í", "é", "e"]
_CODAS = [*_ONSETS, "", "", "", "nt", "rk", "lm", "st", "ng", "ssz"]


def distinct_stems(count: int, seed: int = 1) -> list[str]:
    """Of two to four syllables."""
    rng = random.Random(seed)
    stems: dict[str, None] = {}
    while len(stems) < count:
        syllables = [rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.randint(2, 4))]
        stems["".join(syllables) + rng.choice(_CODAS)] = None
    return list(stems)
