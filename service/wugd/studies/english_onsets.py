"""English onsets, after Hayes and Wilson (2008): can constraints be learned rather than supplied?

Grammars learned from 55 onsets are compared with people's judgements of new ones (Scholes 1966;
Daland and others 2011). The selection by accuracy is the paper's. Its exact expectations, its
tie-breaks and its limit on length are a reconstruction, as is the demonstration of projections.
The recorded grammar is one user's run of the UCLA learner, not the published one. Knowing only
whether an onset is attested predicts Scholes's ratings about as well as the best grammar's raw
penalty, but not Daland's. How the default learner shares weight was chosen with both sets in view.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any

import wugd
from wugd.formats.responses import read_ratings
from wugd.plots import Picture, observed_predicted
from wugd.statistics.bigram import Bigram
from wugd.statistics.correlation import Coefficient, correlations
from wugd.studies import Figure, Setting, above, exactly, near, within

_FOLDER = "phonotactics-english/"
_LEFT_OUT = ("T L", "D L", "N L", "V ZH")
_TEMPERATURE = 7.4
_SCALE = ["B L", "B W", "B N", "L B"]
_CHART = """segment syllabic labial back high
p - + 0 0
t - - 0 0
i + 0 - +
e + 0 - -
u + 0 + +
o + 0 + -
"""


@dataclass
class Ratings:
    onsets: list[str]
    values: list[float]

    def means(self) -> "Ratings":
        pairs = list(zip(self.onsets, self.values, strict=True))
        onsets = list(dict.fromkeys(self.onsets))
        return Ratings(onsets, [fmean(v for it, v in pairs if it == onset) for onset in onsets])

    def r(self, costs: Sequence[float]) -> float:
        return _value(correlations(costs, self.values).pearson)

    def transformed_r(self, costs: Sequence[float]) -> float:
        return self.r([math.exp(-cost / _TEMPERATURE) for cost in costs])

    def tau(self, costs: Sequence[float]) -> float:
        """Positive for agreement. Sums of the same weights in another order are ties."""
        return _value(correlations([-round(cost, 9) for cost in costs], self.values).kendall)


def _value(coefficient: Coefficient | None) -> float:
    return coefficient.value if coefficient else 0.0


def _penalties(model: wugd.Model, words: list[str]) -> list[float]:
    return [score.penalty for score in wugd.score_phonotactics(model, words).scores]


def english(setting: Setting) -> tuple[wugd.Source, wugd.Source, Ratings, Ratings]:
    """The onsets, their chart, Scholes's ratings, and those of Daland's items."""
    onsets, chart, scholes_file, daland_file = (
        setting.need(_FOLDER + name)
        for name in (
            "GBS-Skile__EnglishLearningData.txt",
            "GBS-Skile__EnglishFeatures.txt",
            "GBS-Skile__scholes.tsv",
            "hutengdai__Daland_etal_2011__AverageScores.csv",
        )
    )
    table = read_ratings(scholes_file)
    rows = [
        it for it in zip(table.items, table.ratings or [], strict=True) if it[0] not in _LEFT_OUT
    ]
    scholes = Ratings([onset for onset, _ in rows], [rating for _, rating in rows])
    table = read_ratings(daland_file, item="phono_cmu", rating="likert_rating")
    items = Ratings([" ".join(word.split()[:2]) for word in table.items], table.ratings or [])
    return onsets, chart, scholes, items


def figures(setting: Setting) -> Iterator[Figure | Picture]:
    onsets, chart, scholes, items = english(setting)
    recorded = setting.need(_FOLDER + "GBS-Skile__grammar.txt")
    daland = items.means()

    def agreement(name: str, model: wugd.Model) -> tuple[list[str], list[float]]:
        costs = _penalties(model, scholes.onsets)
        names = ["Scholes, r of penalty", "Scholes, transformed r", "Daland, r of penalty"]
        values = scholes.r(costs), scholes.transformed_r(costs)
        return [f"{name}: {it}" for it in names], [
            *values,
            daland.r(_penalties(model, daland.onsets)),
        ]

    words = wugd.read_words(onsets)
    bigram = Bigram(words.inputs, words.frequencies or [], list(wugd.read_chart(chart).segments))
    for name, ratings, target in ("Scholes", scholes, -0.892), ("Daland", daland, -0.834):
        is_new = [float(onset not in words.inputs) for onset in ratings.onsets]
        yield near(f"Unattested or not: {name}, r", ratings.r(is_new), target)
        costs = [-bigram.log_probability(onset) for onset in ratings.onsets]
        yield Figure(name=f"Smoothed bigram: {name}, r of −log P", value=ratings.r(costs))
    tau = items.tau([-bigram.log_probability(onset) for onset in items.onsets])
    yield Figure(name="Smoothed bigram: Daland's 96 items, τ", value=tau)

    text = wugd.export_phonotactics(recorded, "wugd", features=chart).text
    names, values = agreement("Recorded grammar", wugd.Model.parse(text, recorded.name))
    yield near(names[0], values[0], -0.843, published=-0.859)
    yield near(names[1], values[1], 0.946, published=0.946)
    yield near(names[2], values[2], -0.820)

    paper: dict[str, Any] = {"selection": "accuracy", "grams": 2, "control": setting.control}
    learned = wugd.learn_phonotactics(onsets, chart, **paper)
    yield within("By accuracy: constraints", len(learned.constraints), 20, 35, published=23)
    names, values = agreement("By accuracy", learned.model)
    yield Figure(name=names[0], value=values[0], published=-0.859)
    yield above(names[1], values[1], 0.92, published=0.946)
    yield Figure(name=names[2], value=values[2])
    tau = items.tau(_penalties(learned.model, items.onsets))
    yield Figure(name="By accuracy: Daland's 96 items, τ", value=tau, published=0.740)
    scale = dict(zip(_SCALE, _penalties(learned.model, _SCALE), strict=True))
    # A tie is listed backwards, so that it does not pass for the right order.
    order = " < ".join(sorted(_SCALE, key=lambda it: (scale[it], -_SCALE.index(it))))
    note = ", ".join(f"{cost:.1f}" for cost in scale.values())
    yield exactly("By accuracy: order of penalties", order, " < ".join(_SCALE), note=note)

    yield observed_predicted(
        scholes.values,
        [math.exp(-cost / _TEMPERATURE) for cost in _penalties(learned.model, scholes.onsets)],
        labels=scholes.onsets,
        groups=["attested" if it in words.inputs else "unattested" for it in scholes.onsets],
        diagonal=False,
        title="Scholes's onsets under the grammar learned by accuracy",
        x_label=f"exp(−penalty / {_TEMPERATURE})",
        y_label="Acceptances, of 33",
    )

    plain = wugd.learn_phonotactics(onsets, chart, complements=False, **paper)
    yield Figure(name="Without complements: constraints", value=len(plain.constraints))
    for name, value in zip(*agreement("Without complements", plain.model), strict=True):
        yield Figure(name=name, value=value)

    default = wugd.learn_phonotactics(onsets, chart, control=setting.control)
    yield Figure(name="By gain, the default: constraints", value=len(default.constraints))
    names, values = agreement("By gain, the default", default.model)
    yield Figure(name=names[0], value=values[0], caveat="tuned")
    yield above(names[1], values[1], 0.92, published=0.946, caveat="tuned")
    yield Figure(name=names[2], value=values[2], caveat="tuned")
    tau = items.tau(_penalties(default.model, items.onsets))
    yield above(
        "By gain, the default: Daland's 96 items, τ",
        tau,
        0.70,
        published=0.740,
        caveat="own threshold",
    )
    yield from projection(setting)


def projection(setting: Setting) -> Iterator[Figure]:
    """Harmony across a consonant, which bigrams see only on the tier of vowels."""
    rows = (
        f"{' '.join(word)}\t100\n"
        for vowels in ("ie", "uo")
        for word in product("pt", vowels, "pt", vowels)
    )
    words, chart = wugd.Source("".join(rows)), wugd.Source(_CHART)
    paper: dict[str, Any] = {"selection": "accuracy", "grams": 2, "control": setting.control}

    def cost(model: wugd.Model) -> float:
        mixed, harmonic = _penalties(model, ["p i t u", "p i t i"])
        return mixed - harmonic

    flat = wugd.learn_phonotactics(words, chart, **paper)
    yield near("No projection: what pitu costs more than piti", cost(flat.model), 0)
    tiered = wugd.learn_phonotactics(words, chart, tiers=["+syllabic"], **paper)
    yield above("Vowel projection: what pitu costs more than piti", cost(tiered.model), 4)
    found = " and ".join(sorted(it.name for it in tiered.details if "back" in it.name))
    expected = "*[+back][-back] on +syllabic and *[-back][+back] on +syllabic"
    yield exactly("Vowel projection: constraints on backness", found, expected)
