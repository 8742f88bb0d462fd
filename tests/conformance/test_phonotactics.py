"""The phonotactic learner, through every door."""

import math

import pytest
import wugd
from doors import Refused
from scipy.stats import kendalltau, pearsonr
from toy_language import CHART, HARMONIC, UCLA_GRAMMAR, UCLA_PROJECTIONS

WORDS = {"text": "\n".join(HARMONIC)}
UCLA = {
    "ucla_grammar": {"text": UCLA_GRAMMAR},
    "features": {"text": CHART},
    "projections": {"text": UCLA_PROJECTIONS},
}


def test_a_learned_grammar_is_saved_scored_sampled_and_exported(door):
    name = f"harmony-{type(door).__name__}"
    learned = door.call("learn_phonotactics", data=WORDS, features={"text": CHART}, save=name)
    local = wugd.learn_phonotactics(HARMONIC, wugd.Source(CHART))
    assert (learned["constraints"], learned["grammar"]) == (local.constraints, local.grammar)
    assert learned["saved"] == f"{name}@1"
    assert door.call("show_model", model=name)["training"]["stopped"] == "exhausted"

    words = {"text": "p i t e\tgood\np i t o\tbad\n"}
    good, bad = door.call("score_phonotactics", model=name, data=words, probabilities=True)[
        "scores"
    ]
    assert (bad["form"], bad["label"]) == ("p i t o", "bad")
    assert bad["penalty"] - good["penalty"] > 4
    assert bad["penalty"] - good["penalty"] == pytest.approx(
        good["log_probability"] - bad["log_probability"]
    )
    predicted = door.call("predict", model=name, inputs=["pite", "p i t o"])["predictions"]
    assert [it["candidates"][0]["probability"] for it in predicted] == pytest.approx(
        [math.exp(it["log_probability"]) for it in (good, bad)]
    )
    explained = door.call("tableau", grammar=name, inputs=["pito"], explain=True)
    [marks], weights = explained["explanations"], local.model.weights
    assert marks["positions"] == list("#pito#")
    assert sum(weights[it["constraint"]] for it in marks["marks"]) == pytest.approx(
        bad["penalty"] + weights["Length[4]"]
    )
    [general] = door.call("sample", model=name, count=20, seed=3)["samples"]
    drawn = door.call("sample_phonotactics", model=name, count=20, seed=3)["words"]
    assert drawn == wugd.sample_phonotactics(local.model, 20, seed=3).words
    assert general["outputs"] == [word.replace(" ", "") for word in drawn]
    assert not any(set(word) & set("ie") and set(word) & set("uo") for word in drawn)
    exported = door.call("export_phonotactics", model=name, to="projections")["text"]
    assert exported.startswith("+syllabic +syllabic : ")


def test_a_ucla_grammar_explains_its_scores(door):
    found = door.call("score_phonotactics", data={"text": "muti"}, explain=True, **UCLA)
    [score] = found["scores"]
    assert found["constraints"][::2] == ["*#[+nasal]", "*[+back][-back] on Vowel"]
    assert (score["penalty"], score["violations"]) == (5.5, [1, 0, 1, 0])
    assert score["segments"] == list("muti")
    assert [(mark["segment"], mark["penalty"]) for mark in score["marks"]] == [(0, 2), (1, 3.5)]


def test_ratings_are_compared_with_the_grammar_and_the_baselines(door):
    ratings = "word,rating\np i t i,7\np i t i,5\nm u t u,5\np u t i,3\nm u t i,1\np t,2\n"
    files = {"ratings": {"text": ratings}, "held_out": {"text": "p i t i\np u\n"}}
    found = door.call("evaluate_phonotactics", data=WORDS, **files, **UCLA)
    grammar, attested, _, bigram = found["agreements"]
    means, harmonies = [6, 5, 3, 1, 2], [0, -2, -3.5, -5.5, -7.25]
    assert grammar["pearson"]["value"] == pytest.approx(pearsonr(harmonies, means).statistic)
    assert grammar["kendall"]["value"] == pytest.approx(kendalltau(harmonies, means).statistic)
    assert attested["pearson"]["value"] == pytest.approx(pearsonr([1, 1, 0, 0, 0], means).statistic)
    assert (bigram["predictor"], found["items"], found["held_out"]["words"]) == (
        "smoothed bigram",
        5,
        2,
    )


def test_an_unknown_segment_is_refused_with_its_line(door):
    with pytest.raises(Refused, match=r"line 2: 'p x': unknown segment 'x'"):
        door.call("learn_phonotactics", data={"text": "p i\np x\n"}, features={"text": CHART})


def test_scoring_warns_of_segments_that_a_chart_cannot_tell_apart(door):
    found = door.call(
        "score_phonotactics",
        ucla_grammar={"text": "*[+word_boundary][+nasal]\t(tier=default)\t2\n"},
        features={"text": "\tvoice\tnasal\np\t-\t-\nt\t-\t-\nm\t+\t+\n"},
        data={"text": "m p\np m\n"},
    )
    assert [it["penalty"] for it in found["scores"]] == [2, 0]
    assert found["warnings"] == ["p and t have the same features, so they cannot be told apart."]
