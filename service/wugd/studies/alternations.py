"""Wug tests predicted from pairs of real words alone, beside the scores of published models.

The data are those of Hayes, Zuraw, Siptár & Londe (2009) for Hungarian; Becker, Ketrez & Nevins
(2011) for Turkish; Albright, Andrade & Hayes (2001) for Spanish; Albright & Hayes (2003) for
English; and the SIGMORPHON 2021 task for English and German, as prepared by Allen & Becker and by
Wilson & Li. The learner's defaults were chosen with these responses in view.
"""

from collections.abc import Iterator
from statistics import fmean

import wugd
from wugd.formats import Source
from wugd.formats.pairs import read_pairs
from wugd.formats.responses import read_ratings
from wugd.studies import Figure, Setting, table

# The published model and its agreement, and a dense MaxEnt baseline's agreement and accuracy.
PEERS = {
    "hungarian": ("13 hand-written constraints", 0.546, 0.545, 0.998),
    "turkish": ("the sublexical learner", 0.752, 0.823, 0.884),
    "spanish": ("minimal generalisation", 0.507, 0.438, 0.861),
    "english": ("minimal generalisation", 0.809, 0.795, 0.950),
    "english-2021": ("minimal generalisation", 0.583, 0.531, 0.947),
    "german": ("minimal generalisation", 0.736, 0.704, 0.792),
}
FEW = 100


def figures(setting: Setting) -> Iterator[Figure]:
    whole: list[float] = []
    small: list[float] = []
    for language, (peer, published, baseline, accuracy) in PEERS.items():
        pairs, chart, wugs = (
            setting.need(f"pairs/{language}.{part}.tsv") for part in ("pairs", "features", "wugs")
        )
        for found, most in (whole, None), (small, FEW):
            learned = wugd.learn_alternations(
                pairs, features=chart, max_constraints=most, control=setting.control
            )
            found.append(agreement(learned.model, wugs))
        note = f"Published: {peer}. Baseline: {baseline:.3f}. With {FEW}: {small[-1]:.3f}"
        yield Figure(name=f"{language}: agreement", value=whole[-1], published=published, note=note)
        held_out = _accuracy(pairs, chart, setting)
        yield Figure(name=f"{language}: accuracy", value=held_out, note=f"Baseline: {accuracy:.3f}")
    best = fmean(max(it[1:3]) for it in PEERS.values())
    yield Figure(
        name="Mean agreement",
        value=fmean(whole),
        published=fmean(it[1] for it in PEERS.values()),
        note=f"The better of the published model and the baseline: {best:.3f}",
    )
    yield Figure(name=f"Mean agreement, with {FEW} constraints", value=fmean(small))


def agreement(model: wugd.Model, wugs: Source) -> float:
    """Pearson's r where a word has one scored form, and Spearman's ρ where it has rivals."""
    rows = read_ratings(wugs, rating="human")
    has_rivals = len(set(zip(rows.items, rows.outputs or [], strict=True))) > len(set(rows.items))
    found = wugd.score(model, wugs, rating="human").by_response
    coefficient = found.spearman if has_rivals else found.pearson
    return coefficient.value if coefficient else 0.0


def _accuracy(source: Source, chart: Source, setting: Setting) -> float:
    """On every tenth base, which a second grammar is learned without."""
    pairs = read_pairs(source)
    rows = list(zip(pairs.inputs, pairs.outputs or [], pairs.frequencies or [], strict=True))
    held = dict.fromkeys(list(dict.fromkeys(pairs.inputs))[::10])
    rest = "".join(f"{word}\t{form}\t{n}\n" for word, form, n in rows if word not in held)
    data = Source(f"input\toutput\tfrequency\n{rest}", source.name)
    model = wugd.learn_alternations(data, features=chart, control=setting.control).model
    best = table(wugd.predict(model, list(held), top=1).predictions)
    return len(best.keys() & {(word, form) for word, form, n in rows if n}) / len(held)
