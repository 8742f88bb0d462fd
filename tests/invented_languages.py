"""Invented languages, each with one kind of morphology, as lists of segments."""

import random

BACK, FRONT, CONSONANTS = "aou", "ei", "ptkmnsl"
VOWELS = BACK + FRONT
VOICED = {"p": "b", "t": "d", "k": "ɡ"}


def stems(count, seed=0):
    rng, found = random.Random(seed), {}
    while len(found) < count:
        syllables = (rng.choice(CONSONANTS) + rng.choice(VOWELS) for _ in range(rng.randint(1, 3)))
        found["".join(syllables) + rng.choice(CONSONANTS)] = None
    return list(found)


def harmony(stem):
    return stem + ("lar" if stem[-2] in BACK else "ler")


def transparent(stem):
    """The last vowel that is not i decides."""
    vowels = [it for it in stem if it in VOWELS and it != "i"]
    return stem + ("nak" if vowels and vowels[-1] in BACK else "nek")


def voicing(stem):
    """Only in stems of several syllables, and before a suffix that harmonises."""
    last = VOICED.get(stem[-1], stem[-1]) if len(stem) > 3 else stem[-1]
    return stem[:-1] + last + ("u" if stem[-2] in BACK else "i")


LANGUAGES = {
    "harmony": harmony,
    "transparent": transparent,
    "voicing": voicing,
    "prefix": lambda it: {"p": "am", "m": "am", "k": "aŋ"}.get(it[0], "an") + it,
    "substitution": lambda it: "ma" + {"p": "m", "t": "n", "k": "ŋ"}.get(it[0], it[0]) + it[1:],
    "infix": lambda it: it[0] + "ur" + it[1:],
    "circumfix": lambda it: "ɡə" + it + ("ət" if it[-1] == "t" else "t"),
    "umlaut": lambda it: it[:-2] + {"o": "ø", "u": "y"}.get(it[-2], it[-2]) + it[-1] + "ə",
    "first vowel": lambda it: it[0] + "ə" + it[2:],
    "truncation": lambda it: it[:-1],
    "dissimilation": lambda it: it + ("aris" if "l" in it else "alis"),
}


def pairs(language, count=600):
    return "input\toutput\n" + "".join(f"{it}\t{language(it)}\n" for it in stems(count))
