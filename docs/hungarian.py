"""Draws hungarian.svg, from the bundled model and the weights that Hayes et al. (2009) give."""

from pathlib import Path

import wugd
from wugd import plots

WUG_TEST = {
    "Back": 3.58, "LowLocal": 1.05, "NonhighLocal": 0.95, "FrontLocal": 2.22, "DoubleFront": 1.94,
    "Bilabial": 1.04, "CoronalSonorant": 0.43, "Sibilant": 0.37, "Cluster": 0.69, "LongI": 0.80,
}  # fmt: skip
UNNATURAL = ["Bilabial", "CoronalSonorant", "Sibilant", "Cluster", "LongI"]
STEMS = ["hádo", "hádi", "hádé", "hí", "hádidi", "háde", "hede"]
ENDINGS = {"k": "k", "l": "l, a coronal sonorant", "m": "m, a bilabial"}

rows = []
for stem in STEMS:
    for consonant, name in ENDINGS.items():
        (prediction,) = wugd.predict("hungarian", stem + consonant).predictions
        back = prediction.probabilities[f"{stem}{consonant}nak"]
        rows.append(plots.Interval(label=f"{stem}C", value=back, group=f"C = {name}"))
suffixes = plots.Picture(title="Does a new stem take -nak?", x_label="P(-nak)", intervals=rows)

weights = plots.versus(
    wugd.load_grammar("hungarian").weights,
    WUG_TEST,
    groups={name: "Unnatural" if name in UNNATURAL else "Natural" for name in WUG_TEST},
    title="Speakers learn the lexicon's constraints",
    x_label="Weight in the lexicon",
    y_label="Weight in the wug test",
)
wugd.draw([suffixes, weights], Path(__file__).with_suffix(".svg"), width=11, height=4.8)
