"""The UCLA learner's files, in and out."""

import pytest
import wugd
from toy_language import CHART, HARMONIC, UCLA_GRAMMAR, UCLA_PROJECTIONS
from wugd import InvalidInput, Source
from wugd.formats.words import read_counted, read_labelled

WORDS = ["m u", "p e", "p u t i", "p t", "i"]
PENALTIES = [2, 0.25, 3.5, 7.25, 0]


def score(grammar, words=WORDS, projections=UCLA_PROJECTIONS, chart=CHART):
    files = {"features": Source(chart), "projections": Source(projections, "tiers.txt")}
    return wugd.score_phonotactics(Source(grammar, "grammar.txt"), words, **files).scores


def penalties(*arguments, **options):
    return [it.penalty for it in score(*arguments, **options)]


@pytest.mark.parametrize(
    "grammar",
    [
        UCLA_GRAMMAR,
        UCLA_GRAMMAR.replace("\t", "  "),
        UCLA_GRAMMAR.replace("\n", "\r\n\r\n").replace("-", "−").replace(".", ","),
        "My grammar\n\n" + UCLA_GRAMMAR.replace("\t", ";").replace("nasal", "Nasal"),
    ],
)
def test_a_grammar_scores_words_and_a_complement_never_has_the_edge(grammar):
    assert penalties(grammar) == PENALTIES


def test_the_gain_based_dialect_has_wildcards_that_match_edges_too():
    grammar = (
        "projection\tconstraint\tweight\tobserved\theldoutPlog\n"
        "default\t[+labial][]\t1\t40,131\tnull\n"
        "default\t[][][+high]\t10\t1,113\tnull\n"
        "+syllabic\t[+wb][][+wb]\t100\t355\tnull\n"
        "+syllabic\t[+wb][]\t1000\t355\tnull\n"
    )
    tiers = "default\tany\tall\t3\n+syllabic\t+syllabic\twb,back,high\t2\t3\n"
    assert penalties(grammar, ["p", "i", "t i", "e m e"], tiers) == [1001, 1100, 1110, 1001]


def test_boundaries_are_supplied_and_segments_may_have_several_letters():
    chart = "\tvoice\tnasal\np\t-\t-\nts\t-\t-\nm\t+\t+\n"
    grammar = UCLA_GRAMMAR.splitlines()[0]
    assert penalties(grammar, ["m p", "p m", "mts"], "", chart) == [2, 0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "form\nm u\ni\n",
        "Forms,type\nm u,bad\ni,good\n",
        "onset\tdata\nmu\t28\ni\t33\n",
        "Ratings\n\nid;stimulus;mean\n1;m u;2,5\n2;i;6,5\n",
    ],
)
def test_a_list_may_head_its_words_otherwise(text):
    found = score(UCLA_GRAMMAR, Source(text))
    assert [(it.form.replace(" ", ""), it.penalty) for it in found] == [("mu", 2), ("i", 0)]


def test_a_heading_is_a_word_unless_the_rows_under_it_show_otherwise():
    for text in "wug\nblick\n", "wug\tgood\nbnick\tbad\n", "wug\t3\nblick\t2\n":
        assert read_labelled(Source(text)).forms[0] == "wug"
    found = read_counted(Source("Onset\tdata\nP L\t28\nK\t3\n"))
    assert (found.lines, found.forms, found.counts) == ([2, 3], ["P L", "K"], [28, 3])
    assert read_counted(Source("form\nP L\n")).forms == ["P L"]


def test_labels_are_text_even_where_they_look_like_numbers():
    found = score(UCLA_GRAMMAR, Source("m u\tgood\t\t\np e \t1\ni\n"))
    assert [(it.form, it.label) for it in found] == [("m u", "good"), ("p e", "1"), ("i", None)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("*[+voice]\t(tier=default)\t1", "line 5: the chart has no feature 'voice'"),
        ("*[+nasal]\t(tier=Vowel)\t1", r"no segment on the tier 'Vowel' is \[\+nasal\]"),
        ("*[+nasal]\t(tier=Nose)\t1", "the tier 'Nose' is not defined"),
        ("*[+nasal]\t(tier=default)\theavy", "a row has a constraint, its tier and its weight"),
        ("*[+nasal][+word_boundary][+nasal]\t(tier=default)\t1", "boundaries only at its ends"),
    ],
)
def test_a_faulty_row_is_named(row, message):
    with pytest.raises(InvalidInput, match=f"grammar.txt: .*{message}"):
        score(UCLA_GRAMMAR + row)


def test_a_faulty_first_row_is_not_taken_for_a_title():
    with pytest.raises(InvalidInput, match="line 1: a row has a constraint"):
        score("NoCoda\t(tier=default)\t2\n" + UCLA_GRAMMAR)


def test_a_faulty_tier_is_named():
    with pytest.raises(InvalidInput, match=r"tiers\.txt: line 2: write a tier as"):
        score(UCLA_GRAMMAR, projections=UCLA_PROJECTIONS + "Nose\n")


def test_a_chart_that_a_model_does_not_use_is_pointed_out():
    [warning] = wugd.score_phonotactics("hungarian", ["ház"], features=Source(CHART)).warnings
    assert "has its own chart and tiers" in warning
    assert not wugd.score_phonotactics("hungarian", ["ház"]).warnings


def test_a_tier_keeps_only_its_own_features_and_its_name():
    tiers = Source("Vowel +syllabic : high, word_boundary  Grams: 4\n")
    learned = wugd.learn_phonotactics(HARMONIC, Source(CHART), projections=tiers)
    assert not any("back" in it.name for it in learned.details if it.tier == "Vowel")
    assert learned.warnings == ["Constraints have at most 3 classes, on the tier Vowel too."]


def test_a_learned_grammar_goes_to_the_ucla_files_and_back():
    learned = wugd.learn_phonotactics(HARMONIC, Source(CHART))
    grammar, tiers, chart = (
        wugd.export_phonotactics(learned.model, to).text
        for to in ("grammar", "projections", "features")
    )
    assert chart == CHART
    own = wugd.score_phonotactics(learned.model, WORDS).scores
    assert penalties(grammar, WORDS, tiers, chart) == [it.penalty for it in own]
    assert wugd.export_phonotactics(learned.model, "wugd").text == learned.grammar
    with pytest.raises(InvalidInput, match=r"constraint FinalVoice: .* only rows of feature"):
        wugd.export_phonotactics("final-devoicing")
