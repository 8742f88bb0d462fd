"""Recorded grammars and real languages."""

from statistics import fmean

import pytest
import wugd
from scipy.stats import mannwhitneyu

ENGLISH = "phonotactics-english/GBS-Skile__"
STRESS = "stress/GBS-Skile__"


def rows(text):
    return [[cell.strip() for cell in line.split("\t")] for line in text.splitlines()]


@pytest.mark.parametrize(
    ("start", "chart", "tiers", "count"),
    [
        (ENGLISH, f"{ENGLISH}EnglishFeatures.txt", None, 314),
        (f"{STRESS}stress_", f"{STRESS}StressFeatures.txt", f"{STRESS}StressProjections.txt", 62),
    ],
)
def test_recorded_grammars_rescore_exactly(public_data, start, chart, tiers, count):
    scored = public_data / f"{start}blickTestResults.txt"
    files = {"features": public_data / chart, "projections": tiers and public_data / tiers}
    written = wugd.export_phonotactics(
        public_data / f"{start}grammar.txt", "scores", scored, **files
    )
    ours, theirs = rows(written.text), rows(scored.read_text())
    assert len(ours) == 3 + count
    assert [[row[0], *row[2:]] for row in ours] == [[row[0], *row[2:]] for row in theirs]
    scores = [[float(row[1]) for row in table[3:]] for table in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1], abs=0.005)


def test_the_natural_classes_are_the_recorded_ones(public_data):
    chart = public_data / f"{ENGLISH}EnglishFeatures.txt"
    ours = wugd.export_phonotactics(
        public_data / f"{ENGLISH}grammar.txt", "classes", features=chart
    )
    theirs = (public_data / f"{ENGLISH}NatClassesFile.txt").read_text()
    sets = [sorted(sorted(row[1].split(",")) for row in rows(it)) for it in (ours.text, theirs)]
    assert sets[0] == sets[1]


def test_english_onsets(public_data):
    figures = {it.name: it for it in wugd.study("english-onsets", data=public_data).figures}
    assert [name for name, figure in figures.items() if figure.holds is False] == []
    # An independent implementation's figures.
    assert figures["By accuracy: constraints"].value == 26
    assert figures["By accuracy: order of penalties"].note == "0.0, 7.9, 14.5, 23.6"
    assert figures["Without complements: constraints"].value == 31


def learn(public_data, name):
    start = f"{public_data}/phonotactics-other/{name}_"
    files = f"{start}LearningData.txt", f"{start}Features.txt"
    return wugd.learn_phonotactics(*files, max_constraints=40), f"{start}TestingData.txt"


def separation(good, bad):
    """The chance that a bad word scores worse than a good one."""
    return mannwhitneyu(bad, good).statistic / (len(good) * len(bad))


def test_shona_has_height_harmony(public_data):
    learned, _ = learn(public_data, "GBS-Skile__shona")
    assert learned.tiers[0].segments == list("ieaou")

    def penalty(vowels):
        words = [f"{a} {vowels[0]} {b} {vowels[1]} r a" for a in "ptk" for b in ("t", "m b", "n d")]
        return fmean(it.penalty for it in wugd.score_phonotactics(learned.model, words).scores)

    for good, bad in [("ii", "ie"), ("ai", "ae"), ("ui", "ue"), ("ee", "ei"), ("uu", "uo")]:
        assert penalty(bad) > penalty(good) + 2, bad


def test_quechua_has_laryngeal_restrictions(public_data):
    learned, test_words = learn(public_data, "gouskova__quechua")
    assert learned.tiers[0].name == "-sonorant-continuant"
    by_label = {}
    for score in wugd.score_phonotactics(learned.model, test_words).scores:
        by_label.setdefault(score.label, []).append(score.penalty)
    for kind in ("illegal-ejective", "illegal-aspirate"):
        assert separation(by_label["legal"], by_label[kind]) > 0.85
