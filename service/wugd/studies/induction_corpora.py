"""Two of the learners of constraints, on real words. Each is tested on a half that it never saw."""

import csv
import random
import re
from collections.abc import Iterator
from statistics import fmean

import wugd
from wugd.studies import Figure, Setting

TURKISH = "induction/presleyp__TurkishInput4.csv"
TURKISH_CHART = "induction/presleyp__Turkish-chart.csv"
ROOTS = "induction/linuxscout__roots.txt"
_RUNS = 3
# The letters that have each feature. Model-labelled, from the usual descriptions of Arabic.
_ARABIC = {
    "labial": "بفمو",
    "coronal": "تدطضثذظسزصشجلرن",
    "dorsal": "كقخغوي",
    "pharyngeal": "حعخغقطضظص",
    "laryngeal": "هء",
    "sonorant": "ملرنوي",
    "continuant": "فثذظسزصشخغحعهلروي",
    "voiced": "بمودضذظزجلرنغعي",
    "nasal": "من",
    "strident": "سزصشج",
}


def figures(setting: Setting) -> Iterator[Figure]:
    yield from setting.extension("Pizzo, Turkish", _turkish, TURKISH, TURKISH_CHART)
    yield from setting.extension("Alderete et al., Arabic", _arabic, ROOTS)


def _turkish(setting: Setting, words: wugd.Source, chart: wugd.Source) -> Iterator[Figure]:
    """Pizzo's words, with her windows of up to three segments."""
    segments = wugd.read_chart(chart)
    rows = [[name, *own] for name, own in segments.segments.items() if name != "|"]
    text = "\n".join(map(" ".join, [segments.features, *rows]))
    generator = '[gen]\nchange = "voi back round"\nedits = 2\n'
    grammar = wugd.Grammar(f'wugd = 1\ntags = "stem"\nchart = """\n{text}\n"""\n{generator}')
    pairs = [
        {"input": re.sub(r"\+(.*)\+", r"\1<stem>+", row[1]).rstrip("+"), "output": row[2]}
        for row in csv.reader(words.text().splitlines())
        if len(row) > 2
    ]
    for tiers, on_tier in ("with", 0.5), ("without", 0):
        errors = []
        for seed in setting.seeds(_RUNS):
            random.Random(seed).shuffle(pairs)
            seen, unseen = pairs[::2], pairs[1::2]
            learned = wugd.induce_from_templates(
                {"words": seen}, grammar, width=3, tiers="[+voc]", on_tier=on_tier, passes=3,
                seed=seed, control=setting.control,
            )  # fmt: skip
            inputs = [it["input"] for it in unseen]
            found = wugd.predict(learned, inputs, top=1, control=setting.control).predictions
            best = (it.candidates[0].output for it in found)
            errors.append(fmean(it["output"] != own for it, own in zip(unseen, best, strict=True)))
        note = f"{_RUNS} runs of 3 passes: {min(errors):.3f} to {max(errors):.3f}"
        name = f"Pizzo, Turkish, {tiers} the vowel tier: errors on held-out words"
        yield Figure(name=name, value=fmean(errors), note=note)


def _arabic(setting: Setting, source: wugd.Source) -> Iterator[Figure]:
    """Real roots against unattested ones. The frequencies of letters alone can tell some apart."""
    letters = sorted(set("".join(_ARABIC.values())))
    rows = ([it, *("+" if it in own else "-" for own in _ARABIC.values())] for it in letters)
    chart = wugd.Source("\n".join(map("\t".join, [["segment", *_ARABIC], *rows])))
    real = {it for it in source.text().split() if len(it) == 3 and set(it) <= set(letters)}
    # A doubled last letter is one consonant, spread over two positions.
    roots = sorted(it for it in real if it[1] != it[2])
    areas: dict[str, list[float]] = {}
    for seed in setting.seeds(_RUNS):
        (draw := random.Random(seed)).shuffle(roots)
        seen, unseen = roots[::2], roots[1::2]
        kinds = {
            "random letters": ["".join(draw.choices(letters, k=3)) for _ in unseen * 2],
            "letters as frequent as in real roots": [
                "".join(draw.choice(unseen)[at] for at in range(3)) for _ in unseen * 3
            ],
        }
        gaps = {kind: {it for it in own if it[1] != it[2]} - real for kind, own in kinds.items()}
        tests = sorted(set(unseen).union(*gaps.values()))
        heard, asked = ([*map(" ".join, it)] for it in (seen, tests))
        trained = wugd.train_network(heard, chart, asked, seed=seed, control=setting.control)
        scores = dict(zip(tests, (it.score for it in trained.scores), strict=True))
        for kind, own in gaps.items():
            good, bad = ([scores[it] for it in some] for some in (unseen, own))
            areas.setdefault(kind, []).append(area_under_curve(good, bad))
    for kind, runs in areas.items():
        name = f"Alderete et al., Arabic: AUC of held-out roots against gaps of {kind}"
        yield Figure(name=name, value=fmean(runs), note=f"{min(runs):.2f} to {max(runs):.2f}")


def area_under_curve(good: list[float], bad: list[float]) -> float:
    """The chance that a good score is above a bad one."""
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(good, bad).statistic) / (len(good) * len(bad))
