"""Regular or lexical stress, after Nazarov (2015): do exceptions keep a learner from a default?

The sixteen languages, the constraints' names and the settings are the talk's. The constraints'
definitions and the QS index are reconstructions, and its threshold of 1/3 was chosen after seeing
the indices. Three things do not reproduce: the published weights for Latin, the number of
quantity-insensitive languages with three exceptions, and the claim that every intermediate language
keeps a non-final underlying stress. Yang's tolerance principle stands beside them as a rival.
"""

from collections.abc import Iterator
from itertools import combinations

import wugd
from wugd import plots
from wugd.plots import Interval, Picture
from wugd.studies import Figure, Setting, above, below, exactly, near, table
from wugd.studies.trisyllables import WORDS, Learner, read_english, stressed, tolerated

ENGLISH = "stress/clairemoorecantwell__newCMU.txt"
EXCEPTIONS = {"a": "PTP", "b": "TTT", "c": "PPT", "d": "TPP"}
REGULAR = [word for word in WORDS if word not in EXCEPTIONS.values()]
INSENSITIVE = 1 / 3

# By language, named for its exceptions: the objective and the QS index.
EXPECTED = {
    "": (0.0123, 1.00),
    "a": (0.2000, 0.66),
    "b": (0.1803, 0.77),
    "c": (0.1790, 0.74),
    "d": (0.1989, 0.60),
    "ab": (0.2038, 0.55),
    "ac": (0.2209, 0.25),
    "ad": (0.2210, 0.00),
    "bc": (0.2020, 0.54),
    "bd": (0.2209, 0.25),
    "cd": (0.2027, 0.47),
    "abc": (0.2212, 0.17),
    "abd": (0.2233, -0.01),
    "acd": (0.2233, -0.01),
    "bcd": (0.2211, 0.15),
    "abcd": (0.2254, 0.00),
}


def _latin(word: str) -> int:
    return 1 if word[1] == "P" else 0


def _learner(exceptions: str, setting: Setting) -> Learner:
    irregular = [EXCEPTIONS[letter] for letter in exceptions]
    lexicon = {(word, _latin(word) ^ (word in irregular)): 1.0 for word in WORDS}
    return Learner(lexicon, setting.seed, setting.control)


def _keeps_exceptions(learner: Learner) -> float:
    """The least probability that a wug keeps a non-final stress which Latin would move."""
    return min(learner.rate(word, 1 - _latin(word), 1 - _latin(word)) for word in REGULAR)


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    learners = {name: _learner(name, setting) for name in EXPECTED}
    for name, (objective, index) in EXPECTED.items():
        label, learner = f"Exceptions {name or 'none'}", learners[name]
        yield near(f"{label}: objective", learner.fit.objective, objective, 0.001)
        note = f"tolerance principle: the rule is {'kept' if _is_tolerated(name) else 'lost'}"
        yield near(f"{label}: QS index", learner.qs_index(), index, 0.05, note=note)
    yield from _pictures(learners)
    yield from _extremes(learners[""], learners["abcd"])
    yield from _intermediate(learners)
    yield from _published_weights(learners[""])
    yield from _tolerance(learners)
    yield from setting.extension("English stress", _english, ENGLISH)


def _english(setting: Setting, source: wugd.Source) -> Iterator[Figure]:
    lexicon = read_english(source)
    for weight, letter, place, rule in ("heavy", "P", 1, "penult"), ("light", "T", 0, "antepenult"):
        counts = [
            sum(n for (w, at), n in lexicon.items() if (w[1], at) == (letter, k)) for k in range(3)
        ]
        total, name = sum(counts), f"English simple trisyllables with a {weight} penult"
        yield Figure(name=f"{name}: penultimate stress", value=f"{counts[1]:g}/{total:g}")
        exceptions, limit = total - counts[place], tolerated(total)
        yield Figure(
            name=f"{name}: the rule 'stress the {rule}', by the tolerance principle",
            value="kept" if exceptions <= limit else "lost",
            note=f"{exceptions:g} exceptions, and {limit:.1f} are tolerated",
        )
    index = Learner(lexicon, setting.seed, setting.control).qs_index()
    yield Figure(name="English: QS index", value=index, note="1 is Latin, and 0 is insensitive")


def _pictures(learners: dict[str, Learner]) -> Iterator[Picture]:
    rows = [
        Interval(label=name or "none", value=it.qs_index(), group=f"{len(name)} of 4")
        for name, it in learners.items()
    ]
    title = "Quantity sensitivity, by exceptions"
    yield Picture(title=title, x_label="QS index", y_label="Exceptional words", intervals=rows)
    latin, lexical = learners[""].fit.weights, learners["abcd"].fit.weights
    yield plots.versus(latin, lexical, x_label="Latin stress", y_label="Lexical stress")


def _extremes(latin: Learner, lexical: Learner) -> Iterator[Figure]:
    yield below("Latin: weight of IdentStress", latin.fit.weights["IdentStress"], 0.01, published=0)
    regular = min(latin.rate(word, at, _latin(word)) for word in WORDS for at in range(3))
    yield above("Latin: least P(regular stress) of any wug", regular, 0.5, published="regularises")
    yield below(
        "Lexical: QS index",
        lexical.qs_index(),
        INSENSITIVE,
        published="insensitive",
        caveat="own threshold",
    )
    name = "Lexical: least P(a swapped stress is kept)"
    yield above(name, _keeps_exceptions(lexical), 0.98, published="faithful")


def _intermediate(learners: dict[str, Learner]) -> Iterator[Figure]:
    final = max(learner.rate(word, 2, 2) for learner in learners.values() for word in WORDS)
    yield below("All languages: greatest P(a final stress is kept)", final, 0.5)
    for count, expected, published in (1, "0/4", "0/4"), (2, "3/6", "3/6"), (3, "4/4", "3/4"):
        group = [learners["".join(letters)] for letters in combinations(EXCEPTIONS, count)]
        found = f"{sum(learner.qs_index() < INSENSITIVE for learner in group)}/{len(group)}"
        name = f"Quantity-insensitive languages with {count} of the exceptions"
        yield exactly(
            name,
            found,
            expected,
            published=published,
            agrees=found == published,
            caveat="own threshold",
        )
    faithful = [n for n, one in learners.items() if 0 < len(n) < 4 and _keeps_exceptions(one) > 0.5]
    yield Figure(
        name="Intermediate languages that keep every swapped stress more often than not",
        value=", ".join(faithful),
        published="all 14",
        agrees=len(faithful) == 14,
        note="d and cd are borderline",
    )


def _published_weights(latin: Learner) -> Iterator[Figure]:
    forms = [stressed(word, _latin(word)) for word in WORDS]
    rates = table(wugd.predict("lexical-stress", forms).predictions)
    yield above(
        "Published weights: least P of a Latin word", min(rates[f, f] for f in forms), 0.998
    )
    for name, published in wugd.load_grammar("lexical-stress").weights.items():
        weight = latin.fit.weights[name]
        yield Figure(name=f"Latin: fitted {name}", value=weight, published=published)


def _is_tolerated(exceptions: str) -> bool:
    return len(exceptions) <= tolerated(len(WORDS))


def _tolerance(learners: dict[str, Learner]) -> Iterator[Figure]:
    limit = tolerated(len(WORDS))
    yield near("Tolerance principle: exceptions tolerated", limit, 3.85, caveat="cannot fail")
    lost = ", ".join(name for name in learners if not _is_tolerated(name))
    yield exactly(
        "Tolerance principle: languages that lose the rule", lost, "abcd", caveat="cannot fail"
    )
    gap = learners["ab"].qs_index() - learners["ad"].qs_index()
    note = "the tolerance principle cannot tell them apart"
    yield near("MaxEnt: QS index of ab less that of ad", gap, 0.55, 0.1, note=note)
