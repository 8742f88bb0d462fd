"""Dutch final devoicing, after Ernestus & Baayen (2003): speakers guess whether a new stem ends in
a voiced obstruent in line with the lexicon.

The counts are those of their 1,697 words, and the tableaux are a reconstruction. wugd does not have
their experiment's responses, so the grammar is compared with the lexicon and with their claims.
"""

from collections.abc import Iterator

import wugd
from wugd import plots
from wugd.plots import Picture
from wugd.studies import Figure, Setting, case, near

VOICED = {"P": 0.087, "T": 0.248, "S": 0.335, "F": 0.699, "X": 0.969}
PUBLISHED = {"P": "mostly voiceless", "F": "mostly voiced"}


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    data = case("dutch")
    model = wugd.Model(data, wugd.fit(data).weights)
    finals = wugd.score(model, data, target="voiced").items
    for it in finals:
        name, note = f"Dutch, MaxEnt: P(voiced) for {it.input}", f"{it.count:.0f} words"
        published = PUBLISHED.get(it.input)
        yield near(name, it.predicted, VOICED[it.input], published=published, note=note)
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
