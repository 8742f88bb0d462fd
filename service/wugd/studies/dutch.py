"""Dutch final devoicing, after Ernestus & Baayen (2003): speakers guess whether a new stem ends in
a voiced obstruent in line with the lexicon.

The counts are those of their 1,697 words, and the tableaux are a reconstruction. wugd does not have
their experiment's responses, so the grammar is compared with the lexicon and with their claims.
It has six weights for five rates, so it must match them. The vowels are a real test.
"""

from collections.abc import Iterator

import wugd
from wugd import plots
from wugd.plots import Picture
from wugd.studies import Figure, Setting, case, near

VOICED = {"P": 0.087, "T": 0.248, "S": 0.335, "F": 0.699, "X": 0.969}
WORDS = "wug/cran__finalDevoicing.tsv"
PUBLISHED = {"P": "mostly voiceless", "F": "mostly voiced"}


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    yield from lexicon()
    yield from setting.extension("Dutch: the effect of the vowel", _vowels, WORDS)


def lexicon() -> Iterator[Figure | Picture]:
    data = case("dutch")
    model = wugd.Model(data, wugd.fit(data).weights)
    finals = wugd.score(model, data, target="voiced").items
    for it in finals:
        name, note = f"Dutch, MaxEnt: P(voiced) for {it.input}", f"{it.count:.0f} words"
        published = PUBLISHED.get(it.input)
        yield near(
            name,
            it.predicted,
            VOICED[it.input],
            published=published,
            caveat="cannot fail",
            note=note,
        )
    yield plots.observed_predicted(
        [it.observed for it in finals],
        [it.predicted for it in finals],
        labels=[it.input for it in finals],
        sizes=[it.count for it in finals],
        title="Dutch: MaxEnt matches the lexicon",
        caption="By final obstruent. A point's area shows its number of words.",
        x_label="P(voiced) in the grammar",
        y_label="Share of voiced stems",
    )


def _vowels(setting: Setting, words: wugd.Source) -> Iterator[Figure]:
    groups = ["Obstruent", "VowelType", "ConsonantType"]
    for name, used in ("the vowel", groups[:2]), ("the preceding consonant", groups):
        found = wugd.varbrul(words, "Voice", used, application="voiced", control=setting.control)
        if test := found.groups[-1].test:
            note = f"{test.degrees_of_freedom} degrees of freedom, p = {test.p:.2g}"
            yield Figure(name=f"Dutch: χ² for adding {name}", value=test.chi_squared, note=note)
