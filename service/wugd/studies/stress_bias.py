"""Learning bias in stress, after Staubs (2010): is main stress easier where footing starts?

The n-gram constraints, the learner and the exponential fall in the frequency of long words are the
talk's. The agreement with its table is fitted: the word lengths (1 to 8), the base of that fall (4)
and the candidates (every string with one main stress) were picked from many readings to match it.
Base 2 keeps the signs, but shrinks the differences. Iterated learning is a reconstruction of what
the talk only proposes. The figures over Heinz's database need files that are derived from it. The
r² between learnability and frequency is fragile: it depends on which patterns are included.
"""

from __future__ import annotations

import csv
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import wugd
from wugd.plots import Interval, Picture
from wugd.studies import Figure, Setting, below, exactly, near

if TYPE_CHECKING:
    from wugd.operations.typology.learnability import LearnabilityResult

PATTERNS = "stress/colincwilson__AppendixC.txt"
COUNTS = "stress/language_counts.csv"
HEINZ = "stress/heinz2007_qi_patterns.tsv"
LENGTHS = range(1, 9)
LEARNER: dict[str, Any] = {"trials": 10_000, "plasticity": 0.01, "allow_negative": True}

# Words of every length. 1 is the main stress, 2 a secondary one, and 0 none.
Language = list[str]


class Footing(NamedTuple):
    foot: str
    edge: str
    is_binary: bool

    def __str__(self) -> str:
        return f"{'Binary' if self.is_binary else 'Non-binary'} {self.foot}s from the {self.edge}"

    def word(self, length: int) -> str:
        feet = {"trochee": "20", "iamb": "02"}[self.foot] * (length // 2)
        leftover = ("0" if self.is_binary and length > 1 else "2") * (length % 2)
        word = feet + leftover if self.edge == "left" else leftover + feet
        main = word.index("2") if self.edge == "left" else word.rindex("2")
        return f"{word[:main]}1{word[main + 1 :]}"

    def languages(self) -> dict[str, Language]:
        return _with_flipped(str(self), [self.word(length) for length in LENGTHS])


# SSE(original) − SSE(flipped): published, and expected.
DIFFERENCES = {
    Footing("trochee", "left", True): (-0.826, -0.706),
    Footing("trochee", "left", False): (-1.071, -1.103),
    Footing("trochee", "right", True): (-0.177, -0.228),
    Footing("trochee", "right", False): (0.580, 0.584),
    Footing("iamb", "left", True): (-0.186, -0.226),
    Footing("iamb", "left", False): (0.570, 0.596),
    Footing("iamb", "right", True): (-0.821, -0.729),
    Footing("iamb", "right", False): (-1.063, -1.110),
}
FURTHER = {
    "Bidirectional, main left": ("1 10 100 1020 10020 102020 1002020 10202020", -1.081, -0.91),
    "Bidirectional, main right": ("1 10 010 2010 20010 202010 2020010 20202010", -0.246, -0.26),
    "Final clash": ("1 12 102 1022 10202 102022 1020202 10202022", "positive", 0.64),
    "Medial clash": ("1 10 120 0120 01020 010220 0102020 01020220", "positive", 0.66),
}
# At generation 10: original, and flipped.
RETENTION = {
    Footing("trochee", "left", True): (0.20, 0.13),
    Footing("trochee", "left", False): (0.38, 0.30),
    Footing("iamb", "left", True): (0.32, 0.15),
    Footing("iamb", "left", False): (0.16, 0.20),
}


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    yield from _footings(setting)
    yield from _further(setting)
    yield from _distances(setting)
    yield from _typology()
    yield from _iterated(setting)
    if patterns := setting.file(PATTERNS, "The learnability of attested patterns"):
        yield from _attested(setting, patterns)
    yield from setting.extension("Heinz's database", _database, HEINZ)


def data(language: Language, base: float = 4) -> dict[str, Any]:
    """Each length is `base` times as rare as the last, and its variants share it equally."""
    variants = Counter(map(len, language))
    words = [(word, base ** -len(word) / variants[len(word)]) for word in language]
    return {"words": [{"input": "0" * len(w), "output": w, "frequency": f} for w, f in words]}


def _learn(
    setting: Setting, languages: Mapping[str, Language], base: float = 4, runs: int = 200
) -> LearnabilityResult:
    """Neighbours in the list are compared: the first with the second, and so on."""
    names = list(languages)
    return wugd.learnability(
        {name: data(language, base) for name, language in languages.items()},
        "ngram-stress",
        compare=[{"first": a, "second": b} for a, b in zip(names[::2], names[1::2], strict=False)],
        runs=runs,
        checkpoints=1,
        seed=setting.seed,
        control=setting.control,
        **LEARNER,
    )


def _footings(setting: Setting) -> Iterator[Figure | Picture]:
    languages = {name: it for footing in DIFFERENCES for name, it in footing.languages().items()}
    result = _learn(setting, languages)
    found = [difference.sse for difference in result.differences]
    rows = []
    for (footing, (published, expected)), sse in zip(DIFFERENCES.items(), found, strict=True):
        note = f"95% interval {sse.low:.3f} to {sse.high:.3f}"
        name = f"{footing}: SSE less the flipped language's"
        yield near(name, sse.mean, expected, 0.08, published=published, caveat="tuned", note=note)
        rows += [
            Interval(label=str(footing), value=sse.mean, low=sse.low, high=sse.high, group="wugd"),
            Interval(label=str(footing), value=published, group="Published"),
        ]
    yield Picture(
        title="Main stress at either end",
        caption="Below 0, main stress is easier where footing starts. The agreement is fitted.",
        x_label="SSE less the flipped language's",
        intervals=rows,
    )
    table = [published for published, _ in DIFFERENCES.values()]

    def signs(values: list[float]) -> str:
        return f"{sum(a * b > 0 for a, b in zip(values, table, strict=True))}/{len(table)}"

    means = [sse.mean for sse in found]
    yield exactly("Differences with the published sign", signs(means), "8/8", caveat="tuned")
    error = math.sqrt(fmean((a - b) ** 2 for a, b in zip(means, table, strict=True)))
    yield below("RMS error against the published differences", error, 0.10, caveat="tuned")
    for language, constraints in zip(result.languages[:4:2], (37, 31), strict=True):
        yield exactly(f"{language.name}: constraints", language.constraints, constraints)

    means = [it.sse.mean for it in _learn(setting, languages, base=2, runs=50).differences]
    yield exactly("With base 2: differences with the published sign", signs(means), "8/8")
    sizes = f"{min(map(abs, means)):.2f} to {max(map(abs, means)):.2f}"
    note = "not reproduced: the sizes depend on the fitted base"
    yield Figure(
        name="With base 2: their sizes",
        value=sizes,
        published="0.18 to 1.07",
        agrees=False,
        note=note,
    )


def _flipped(word: str) -> str:
    """The main stress changes places with the stress at the other end."""
    stresses = [at for at, stress in enumerate(word) if stress != "0"]
    main = stresses[-1] if word[stresses[0]] == "1" else stresses[0]
    level = word.replace("1", "2")
    return f"{level[:main]}1{level[main + 1 :]}"


def _with_flipped(name: str, language: Language) -> dict[str, Language]:
    return {name: language, f"{name}, flipped": list(map(_flipped, language))}


def _further(setting: Setting) -> Iterator[Figure]:
    languages: dict[str, Language] = {}
    for name, (words, _, _) in FURTHER.items():
        languages |= _with_flipped(name, words.split())
    for difference in _learn(setting, languages, runs=100).differences:
        _, published, expected = FURTHER[difference.first]
        name = f"{difference.first}: SSE less the flipped language's"
        yield near(name, difference.sse.mean, expected, 0.15, published=published)


def _distances(setting: Setting) -> Iterator[Figure]:
    def single(place: int) -> Language:
        return ["1".rjust(min(place, n), "0").ljust(n, "0") for n in LENGTHS]

    languages = {f"One stress, on syllable {place}": single(place) for place in range(1, 5)}
    languages["Binary rhythm"] = ["10202020"[:n] for n in LENGTHS]
    languages["Ternary rhythm"] = ["10020020"[:n] for n in LENGTHS]
    errors = [language.sse.mean for language in _learn(setting, languages, runs=100).languages]
    expected = [0.09, 0.79, 1.85, 4.30, 0.71, 1.36]
    for name, error, target in zip(languages, errors, expected, strict=True):
        yield near(f"{name}: SSE", error, target, 0.15)
    for name, own in ("Stress further from the edge", errors[:4]), ("Ternary rhythm", errors[4:]):
        yield exactly(f"{name} is", "harder" if own == sorted(own) else "not harder", "harder")


def _typology() -> Iterator[Figure]:
    from scipy.stats import chi2_contingency

    # Languages footed from the left and from the right, with main stress left and right.
    counts = [[63, 27], [12, 53]]
    name = "Direction of footing against main stress: χ²"
    corrected, plain = (chi2_contingency(counts, correction=yates) for yates in (True, False))
    note = f"with Yates's correction; p = {corrected.pvalue:.1e}"
    yield near(
        name,
        float(corrected.statistic),
        38.1,
        0.05,
        published=38.1,
        caveat="cannot fail",
        note=note,
    )
    yield near(f"{name}, uncorrected", float(plain.statistic), 40.1, 0.05, caveat="cannot fail")


def _iterated(setting: Setting) -> Iterator[Figure | Picture]:
    result = wugd.iterate(
        {name: data(it) for footing in RETENTION for name, it in footing.languages().items()},
        "ngram-stress",
        runs=100,
        generations=10,
        scored=["0" * length for length in range(4, 9)],
        seed=setting.seed,
        control=setting.control,
        **LEARNER,
    )
    yield from wugd.pictures(result)
    expected = [target for pair in RETENTION.values() for target in pair]
    for language, target in zip(result.languages, expected, strict=True):
        ending = language.endings[0]
        note = f"reconstruction; {ending.share:.0%} of chains end as {' '.join(ending.outputs)}"
        name = f"{language.name}: retention at generation 10"
        yield near(name, language.retention.mean, target, 0.04, note=note)


def _attested(setting: Setting, source: wugd.Source) -> Iterator[Figure]:
    patterns = _read_patterns(source)
    errors = {it.name: it.sse.mean for it in _learn(setting, patterns).languages}
    for name in sorted(errors, key=errors.__getitem__):
        yield Figure(name=f"{name}: SSE", value=errors[name], note=patterns[name][-1])
    if counts := setting.file(COUNTS, "The regression of frequency on learnability", optional=True):
        yield from _regression(errors, counts)


def _database(setting: Setting, source: wugd.Source) -> Iterator[Figure]:
    rows = list(csv.DictReader(source.text().splitlines(), delimiter="\t"))
    try:
        patterns = {row["name"]: row["words_1_to_8_syllables"].split() for row in rows}
        counts = [float(row["languages"]) for row in rows]
    except (KeyError, ValueError, AttributeError):
        cause = "it needs the columns name, languages and words_1_to_8_syllables"
        raise wugd.InvalidInput(f"{source.name}: {cause}") from None
    pairs = {
        k: it for name, words in patterns.items() for k, it in _with_flipped(name, words).items()
    }
    result = _learn(setting, pairs, runs=50)
    differences = {it.first: it.sse.mean for it in result.differences}
    single = [differences[name] for name, words in patterns.items() if "2" not in "".join(words)]
    iterative = [differences[name] for name, words in patterns.items() if "2" in "".join(words)]
    name = "Heinz's database: mean SSE less the flipped language's"
    yield Figure(name=f"{name}, all patterns", value=fmean(differences.values()), published=-0.242)
    yield Figure(name=f"{name}, with secondary stress", value=fmean(iterative))
    note = "flipping changes none of them, so this is only noise"
    yield Figure(
        name=f"{name}, single stress", value=fmean(single), caveat="cannot fail", note=note
    )
    yield from _fits("Heinz's database", [it.sse.mean for it in result.languages[::2]], counts)


def _fits(name: str, errors: list[float], counts: list[float]) -> Iterator[Figure]:
    """Staubs's regression is exponential, and so is linear in the logarithms of the counts."""
    from scipy.stats import linregress

    for scale, values in ("", counts), (", log counts", [math.log(it) for it in counts if it > 0]):
        if len(values) == len(errors):
            fit = linregress(errors, values)
            note = f"over {len(errors)} patterns; p = {fit.pvalue:.2g}"
            yield Figure(name=f"{name}{scale}: slope", value=float(fit.slope), note=note)
            published = 0.525 if scale else None
            yield Figure(
                name=f"{name}{scale}: r²", value=float(fit.rvalue) ** 2, published=published
            )


def _read_patterns(source: wugd.Source) -> dict[str, Language]:
    """Lines of a name, perhaps with a remark in parentheses, a semicolon, and words."""
    patterns = {}
    for number, line in enumerate(source.text().splitlines(), 1):
        name, _, words = line.partition(";")
        if line.strip() and not (name.strip() and words.strip()):
            raise wugd.InvalidInput(f"{source.name}: line {number}: write it as 'Name;1, 10, 100'")
        if words:
            patterns[_bare(name)] = words.replace(",", " ").split()
    return patterns


def _bare(name: str) -> str:
    return name.partition(" (")[0].strip()


def _regression(errors: Mapping[str, float], source: wugd.Source) -> Iterator[Figure]:
    table = wugd.read_words(source)
    names, counts = list(map(_bare, table.inputs)), table.frequencies or []
    for row, (line, name) in enumerate(zip(table.lines, names, strict=True)):
        if name not in errors or name in names[:row]:
            cause = "is listed twice" if name in errors else "is not one of the patterns"
            raise wugd.InvalidInput(f"{source.name}: line {line}: '{name:.80}' {cause}")
    if len(counts) < 3 or len(set(counts)) == 1:
        cause = "it needs three patterns or more, with counts of languages that are not all equal"
        raise wugd.InvalidInput(f"{source.name}: {cause}")
    yield from _fits("Languages against SSE", [errors[name] for name in names], list(counts))
