"""Small languages for the phonotactic learner."""

from itertools import product

CHART = """\
\tsyllabic\tnasal\tlabial\tback\thigh
p\t-\t-\t+\t0\t0
t\t-\t-\t-\t0\t0
m\t-\t+\t+\t0\t0
i\t+\t0\t0\t-\t+
e\t+\t0\t0\t-\t-
u\t+\t0\t0\t+\t+
o\t+\t0\t0\t+\t-
"""
# Vowels agree in backness, across one consonant or across two.
HARMONIC = [
    " ".join(word)
    for vowels in ("ie", "uo")
    for shape in (
        ["ptm", vowels, "ptm", vowels],
        ["ptm", vowels, ["m p", "t t"], vowels, "pt", vowels],
    )
    for word in product(*shape)
]
UCLA_GRAMMAR = """\
*[+word_boundary][+nasal]\t(tier=default)\t2.0
*[-syllabic][^+syllabic,+high]\t(tier=default)\t0.25
*[+back][-back]\t(tier=Vowel)\t3.5
*[+word_boundary][+word_boundary]\t(tier=Vowel)\t7.0
"""
UCLA_PROJECTIONS = "Vowel +syllabic : high, back, word_boundary  Grams: 2\n"
