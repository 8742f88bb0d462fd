"""Turkish laryngeal alternations, after Becker, Ketrez & Nevins (2011): in the lexicon they depend
on place, on size and on the last vowel, but speakers extend only the first two to new words.

The authors exclude constraints on the vowel; Hayes suggests merely disfavouring them. The tableaux
are a reconstruction, which pools real nouns by final stop, size and last vowel. Both restricted
learners beat the free one, but the gap between them is too small to decide the dispute.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean

import wugd
from wugd import plots
from wugd.errors import InvalidInput
from wugd.plots import Interval, Picture
from wugd.statistics.correlation import correlations
from wugd.studies import Figure, Setting, case, near, table

WUGS = "wug/kuzum99__turkish_testing.txt"
# The reference r with speakers, and then the gaps.
TARGETS = {
    "free": (0.796, 0.203, 0.227),
    "disfavoured": (0.832, 0.064, -0.037),
    "removed": (0.829, 0.010, -0.067),
}
Cell = tuple[str, ...]


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    yield from against_speakers(setting.need(WUGS))


def against_speakers(wugs: wugd.Source) -> Iterator[Figure | Picture]:
    data, (cells, human) = case("turkish"), _items(wugs)
    vowels, free = data.constraints[13:], dict.fromkeys(data.constraints, 10.0)
    fit = partial(wugd.fit, data, predictions=True)
    learners = {
        "free": fit(sigma=free),
        "disfavoured": fit(sigma=free | dict.fromkeys(vowels, 0.1)),
        "removed": fit(sigma=free, fixed=dict.fromkeys(vowels, 0)),
    }
    gaps = {"speakers": _gaps(cells, human)}
    for (gap, value), target in zip(gaps["speakers"].items(), (0.044, -0.056), strict=True):
        yield near(f"Turkish, speakers: {gap}", value, target, 0.01, published="no vowel effect")
    for name, learned in learners.items():
        fitted, learner = table(learned.predictions), f"vowel constraints {name}"
        rates = [fitted["-".join(cell), "alternate"] for cell in cells]
        if not (r := correlations(rates, human).pearson):
            raise InvalidInput(f"{wugs.name}: its wugs or their rates are all alike")
        (target, *targets), note = TARGETS[name], f"{r.low:.2f} to {r.high:.2f}"
        yield near(f"Turkish, {learner}: r with speakers", r.value, target, 0.01, note=note)
        gaps[name] = _gaps(cells, rates)
        for (gap, value), target in zip(gaps[name].items(), targets, strict=True):
            yield near(f"Turkish, {learner}: {gap}", value, target, 0.01)
        yield plots.observed_predicted(
            human,
            rates,
            groups=[f"final {cell[0]}" for cell in cells],
            title=f"Turkish: {learner}",
            caption="A point for each of the 72 wugs.",
            x_label="P(alternation) in the grammar",
            y_label="Speakers' rate of alternation",
        )
    yield Picture(
        title="Turkish: the effect of the last vowel",
        caption="In speakers, and in learners by what becomes of their constraints on vowels.",
        x_label="Difference in the rate of alternation",
        intervals=[
            Interval(label=who, value=value, group=gap)
            for who, own in gaps.items()
            for gap, value in own.items()
        ],
    )


def _gaps(cells: Sequence[Cell], rates: Sequence[float]) -> dict[str, float]:
    def mean(*kind: str) -> float:
        found = [rate for cell, rate in zip(cells, rates, strict=True) if {*kind} <= {*cell}]
        if not found:
            raise InvalidInput(f"{WUGS}: no wug is of the kind {'-'.join(kind)}")
        return fmean(found)

    contrasts = ("t", "high", "nonhigh"), ("ch", "back", "front")
    return {f"{stop}, {a} − {b}": mean(stop, a) - mean(stop, b) for stop, a, b in contrasts}


def _items(wugs: wugd.Source) -> tuple[list[Cell], list[float]]:
    """Each wug's cell of the lexicon, and how often speakers alternated it."""
    rated, cells = wugd.read_ratings(wugs), list[Cell]()
    for line, segments in zip(rated.lines, map(str.split, rated.items), strict=True):
        try:
            vowels = [segment for segment in segments if segment in "aeiouyøɯ"]
            stop = {"p": "p", "t": "t", "k": "k", "ʧ": "ch"}[segments[-1]]
            size = "poly" if len(vowels) > 1 else "CVC" if segments[-2] in vowels else "CVCC"
            height = "high" if vowels[-1] in "iɯuy" else "nonhigh"
            cells.append((stop, size, height, "back" if vowels[-1] in "aɯuo" else "front"))
        except LookupError:
            raise InvalidInput(f"{wugs.name}: line {line} is not a Turkish wug") from None
    if len(cells) != 72:
        raise InvalidInput(f"{wugs.name}: it has {len(cells)} wugs, and the experiment had 72")
    return cells, rated.ratings or []
