"""Reduplication: against its definition, and on patterns that the bundled cases lack."""

import random

import pytest
import wugd
from relations import check, edited, faithfulness, grammar_of, reduplicants, spelled
from samples import candidates

EDITS = {"change": "voice", "insert": "ə", "delete": "[]"}


@pytest.mark.parametrize("seed", range(60))
def test_candidates_and_marks_are_those_of_the_definition(seed):
    draw = random.Random(seed)
    keys = dict(draw.sample(sorted(EDITS.items()), draw.randint(0, 3)))
    budget = draw.randint(1, 2) if keys else 0
    keys |= {"copy": "RED"} | ({"edits": budget} if keys else {})
    stem, is_suffix = "".join(draw.choices("tdnai", k=draw.randint(2, 4))), draw.random() < 0.5
    moves = draw.random() < 0.3
    keys |= {"move": "RED"} if moves else {}
    expected = []
    for pairs, spent in edited(stem, keys, budget):
        rest = spelled(pairs)
        home = len(rest) if is_suffix else 0
        for gap in {home, *range(is_suffix, len(rest) * moves)}:
            base = rest[:gap] if is_suffix else rest[gap:]
            for copy in reduplicants(base, keys, budget - spent):
                own = spelled(copy)
                marks = faithfulness(stem, pairs, "-IO") | faithfulness(base, copy, "-BR")
                marks["*[RED C]"] = sum(it in "tdn" for it in own)
                marks["Align(RED, L, Word, L)"] = gap * bool(own)
                if own or gap == home:
                    expected.append((rest[:gap] + own + rest[gap:], marks))
    word = f"{stem}+RED" if is_suffix else f"RED+{stem}"
    check(grammar_of(keys, expected[0][1], draw), word, expected, draw)


def grammar(ranking, keys="", top=""):
    text = f"wugd = 1\nipa = '...'\n{top}\nranking = '{ranking}'\n[gen]\ncopy = 'RED'\n{keys}"
    return wugd.Grammar(text)


def winner(grammar, word):
    (prediction,) = wugd.predict(wugd.Model.of_grammar(grammar), [word]).predictions
    (only,) = [it.output for it in prediction.candidates if it.probability > 0]
    return only


@pytest.mark.parametrize(
    ("template", "output"),
    [("RED=σ", "kalkaldiŋ"), ("RED=σμ", "kakaldiŋ"), ("RED=σμμ", "kalkaldiŋ")],
)
def test_templates_of_one_syllable(template, output):
    ranking = f"{template}, Anchor-L-BR, Onset >> Max-BR"
    assert winner(grammar(ranking, "syllables = 'C? V C?'"), "RED+kaldiŋ") == output


def test_a_template_marks_an_empty_reduplicant_and_no_word_without_one():
    own = grammar("RED=σ, Anchor-L-BR", "syllables = 'C? V C?'")
    assert {it["output"]: it["violations"] for it in candidates(own, "RED+pa")}["pa"] == [1, 1]
    assert [it["violations"] for it in candidates(own, "pa")] == [[0, 0]]


def test_the_unmarked_emerges_in_the_reduplicant():
    ranking = "RED=σ, Anchor-L-BR, Max-IO >> NoCoda, *Complex >> Max-BR"
    own = grammar(ranking, "syllables = 'C? C? V C?'\ndelete = 'C'\nedits = 1")
    assert winner(own, "RED+ta") == "tata"
    assert winner(own, "RED+trak") == "tatrak"


@pytest.mark.parametrize(
    ("ranking", "output"),
    [
        ("Ident-BR[voice], *[-voice] / V _ V >> Ident-IO[voice]", "dabadaba"),
        (
            "Ident-BR[voice], *[+voice -son] / # _ >> *[-voice] / V _ V >> Ident-IO[voice]",
            "tabataba",
        ),
        ("*[-voice] / V _ V >> Ident-IO[voice], *[+voice -son] >> Ident-BR[voice]", "tabadaba"),
    ],
    ids=["overapplication", "underapplication", "normal"],
)
def test_application_follows_from_the_ranking(ranking, output):
    own = grammar(f"Max-BR >> {ranking}", "change = 'voice'", "inputs = 'bd'")
    assert winner(own, "RED+tapa") == output


def test_the_base_follows_a_reduplicant_between_morphemes():
    assert winner(grammar("Max-BR"), "ma+RED+ta+n") == "matantan"
    assert winner(grammar("Max-BR"), "ma+ta+RED") == "matamata"
    assert winner(grammar("Max-BR", "frame = 'RED+_'"), "ta") == "tata"


def test_a_reduplicant_may_be_an_infix():
    ranking = "RED=σ, Anchor-L-BR >> Onset >> NoCoda >> Align(RED, L, Word, L) >> Max-BR"
    own = grammar(ranking, "move = 'RED'\nsyllables = 'C? V C?'")
    assert (winner(own, "RED+bulud"), winner(own, "RED+abalan")) == ("bubulud", "ababalan")


def test_stress_is_compared_with_that_of_the_base_as_it_is_heard():
    own = grammar("Max-BR >> Ident-BR[stress] >> Max-BR [+stress]", "stress = 'any'")
    marks = {it["output"]: it["violations"] for it in candidates(own, "RED+pa")}
    assert marks["ˈpaˈpa"] == marks["papa"] == [0, 0, 0]
    assert marks["paˈpa"] == marks["ˈpapa"] == [0, 1, 0]
    assert (marks["pˈpa" if "pˈpa" in marks else "ˈppa"], marks["ppa"]) == ([1, 0, 1], [1, 0, 0])


def test_a_later_level_may_make_the_halves_differ():
    text = "wugd = 1\nipa = 'd ...'\n[gen]\ncopy = 'RED'\nchange = 'voice'\n[levels]\n"
    text += "stem = 'Max-BR, Ident-BR, Ident'\nword = '*t / V _ V >> Ident'"
    assert winner(wugd.Grammar(text), "RED+ta") == "tada"


def test_a_parse_shows_what_was_not_copied():
    parses = [it.get("parse") for it in candidates(grammar("Max-BR"), "RED+aa")]
    assert {"a ⟨a⟩ + a a", "⟨a⟩ a + a a"} <= set(parses)


@pytest.mark.parametrize(
    ("word", "cause"), [("RED+RED+pa", "one reduplicant, not 2"), ("RED", "no other morpheme")]
)
def test_words_that_cannot_be_copied_are_refused(word, cause):
    with pytest.raises(wugd.InvalidInput, match=cause):
        candidates(grammar("Max-BR"), word)


def test_too_many_bases_are_refused_with_the_estimate():
    with pytest.raises(wugd.TooLarge, match=r"about \d.\de\d+ arcs, from .*gen.copy"):
        candidates(grammar("Max-BR", "delete = '[]'"), "RED+" + "pataka" * 5)


@pytest.mark.parametrize(
    ("rule", "key"),
    [("Max-BR", "copy"), ("RED=σ", "copy"), ("Dep-OO", "base"), ("*Spread", "tones")],
)
def test_a_constraint_names_the_key_that_it_needs(rule, key):
    with pytest.raises(wugd.InvalidInput, match=f"needs gen.{key}"):
        wugd.Grammar(f"wugd = 1\nipa = '...'\nranking = '{rule}'")
