"""Listed forms, after Zuraw (2000): can known words be reliable while new ones match frequencies?

A known word has a stored form, and any other output violates UseListed. Hayes reports failing to
get both results from one MaxEnt fit. Zuraw's own GLA does learn the trends of the lexicon. The
tableaux, in which 80% of the known words alternate, and the two-stage fit are reconstructions. Her
listener and her speech community are not modelled.
"""

from collections.abc import Iterator
from statistics import fmean

import wugd
from wugd import plots
from wugd.plots import Picture
from wugd.studies import Figure, Setting, above, case, near, table, within

NOVEL = "novel", "alternate"
KNOWN = ("listed-alternating", "alternate"), ("listed-plain", "keep")


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    data = case("uselisted")

    one = table(wugd.fit(data, sigma=10, listed="one-stage", predictions=True).predictions)
    yield above("One MaxEnt fit: least P of a known word", min(one[word] for word in KNOWN), 0.998)
    name = "One MaxEnt fit: P(a new word alternates)"
    yield near(name, one[NOVEL], 0.647, published="fails to match", note="the lexicon has 0.8")

    learned = wugd.learn(
        data, plasticity=[0.1], trials=40_000, runs=20, seed=setting.seed, control=setting.control
    )
    grammars = (
        wugd.evaluate(data, run.weights, framework="stochastic-ot", seed=setting.seed)
        for run in learned.runs
    )
    rate = fmean(table(grammar.predictions)[NOVEL] for grammar in grammars)
    yield within(
        "GLA: P(a new word alternates)",
        rate,
        0.58,
        0.74,
        note="above chance, but short of the lexicon",
    )

    two = table(wugd.fit(data, listed="two-stage", predictions=True).predictions)
    yield above("Two stages: least P of a known word", min(two[word] for word in KNOWN), 0.99)
    yield near("Two stages: P(a new word alternates)", two[NOVEL], 0.8, caveat="cannot fail")

    rates = {"The lexicon": 0.8, "Two stages": two[NOVEL], "GLA": rate, "One fit": one[NOVEL]}
    yield plots.weights(rates, title="How often a new word alternates", x_label="Probability")
