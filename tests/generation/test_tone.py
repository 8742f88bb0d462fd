"""Autosegmental tone: against its definition, and in the ways that it is written."""

import random
import re
import unicodedata
from itertools import groupby, pairwise

import pytest
import wugd
from relations import associations, check, edited, grammar_of
from samples import candidates
from wugd.formats.writing import markup
from wugd.formats.writing.drawing import Grid

MARKS = {"": "", "H": "\u0301", "L": "\u0300", "HL": "\u0302", "LH": "\u030c"}
MARKS |= {"LHL": "\u1dc8", "HLH": "\u1dc9"}


def nfc(text):
    return unicodedata.normalize("NFC", text)


def tier_of(melodies, floating):
    """Each tone of the input, with the places of its segments."""
    tier = []
    for place, melody in melodies.items():
        for tone in melody:
            before = max((it for it in melodies if it < place), default=None)
            if tier and tier[-1][0] == tone and tier[-1][1][-1] == before:
                tier[-1][1].append(place)
            else:
                tier.append((tone, [place]))
    return tier + [(tone, []) for tone in floating]


def edited_tiers(count, keys, budget, at=0, follows_insertion=False):
    """Each list of the tones that are kept, by place, and of those inserted, by name."""
    if at == count:
        yield []
    else:
        yield from ([at, *it] for it in edited_tiers(count, keys, budget, at + 1))
        if "T" in keys.get("delete", "") and not follows_insertion:
            yield from edited_tiers(count, keys, budget, at + 1)
    if "H" in keys.get("insert", "") and budget > 0:
        yield from (["H", *it] for it in edited_tiers(count, keys, budget - 1, at, True))


def candidate(tier, pairs, kept, runs):
    vowels = [at for at, (_, output) in enumerate(pairs) if output and output in "aiə"]
    names = [it if it == "H" else tier[it][0] for it in kept]
    sounds = [
        "".join(k for k, _ in groupby(it for it, run in zip(names, runs, strict=True) if at in run))
        for at in range(len(vowels))
    ]
    before = {(at, place) for at, (_, places) in enumerate(tier) for place in places}
    after = [(it, pairs[vowels[at]][0]) for it, run in zip(kept, runs, strict=True) for at in run]
    marks = {
        "Max T": len(tier) - len(kept) + kept.count("H"),
        "Max L": sum(it[0] == "L" and at not in kept for at, it in enumerate(tier)),
        "Dep T": kept.count("H"),
        "Max": sum(not output for _, output in pairs),
        "Dep": sum(place is None for place, _ in pairs),
        "Max-Link": len(before.difference(after)),
        "Dep-Link": sum(it not in before for it in after),
        "*Float": sum(not run for run in runs),
        "Specify": sounds.count(""),
        "*Contour": sum(len(it) > 1 for it in sounds),
        "*Spread": sum(len(run[1:]) for run in runs),
        "*H H": list(pairwise(names)).count(("H", "H")),
        "*L / _ #": int(names[-1:] == ["L"]),
        "*[+H] / _ #": int(
            bool(vowels) and "H" in sounds[-1] and not any(it for _, it in pairs[vowels[-1] + 1 :])
        ),
        "Align(T, L, Word, L)": sum(run[0] for run in runs if run),
        "Align(H, R, Word, R)": sum(
            len(vowels) - 1 - run[-1]
            for it, run in zip(names, runs, strict=True)
            if run and it == "H"
        ),
        "Align(L, L, Word, R)": sum(
            len(vowels) - run[0] for it, run in zip(names, runs, strict=True) if run and it == "L"
        ),
    }
    marked = dict(zip(vowels, sounds, strict=True))
    return nfc("".join(it + MARKS[marked.get(at, "")] for at, (_, it) in enumerate(pairs))), marks


@pytest.mark.parametrize("seed", range(60))
def test_candidates_and_marks_are_those_of_the_definition(seed):
    draw = random.Random(seed)
    stem = draw.choice(["ta", "tani", "ain", "nadi", "taina"])
    keys = {"tones": "H L", "delete": draw.choice(["T", "T", "T []", "[]"]), "edits": 1}
    if insert := draw.choice(["", "H", "ə", "H ə"] if len(stem) < 5 else [""]):
        keys["insert"] = insert
    choices = ["", "H", "H", "L", "HL"] if len(stem) < 4 else ["", "H", "H", "L"]
    melodies = {at: draw.choice(choices) for at, it in enumerate(stem) if it in "ai"}
    floating = draw.choice(["", "", "H", "L", "LH" * (len(stem) < 3)])
    tier = tier_of(melodies, floating)
    expected = [
        candidate(tier, pairs, kept, runs)
        for pairs, spent in edited(stem, keys, 1)
        for kept in edited_tiers(len(tier), keys, 1 - spent)
        for runs in associations(len(kept), sum(it in tuple("aiə") for _, it in pairs))
    ]
    word = "".join(it + MARKS[melodies.get(at, "")] for at, it in enumerate(stem))
    word += f"^{floating}" * bool(floating)
    check(grammar_of(keys, expected[0][1], draw), nfc(word), expected, draw)


def grammar(ranking, keys="", tones="H L", top=""):
    text = f"wugd = 1\nipa = '...'\n{top}\nranking = '{ranking}'\n[gen]\ntones = '{tones}'\n{keys}"
    return wugd.Grammar(text)


def winner(grammar, word):
    (prediction,) = wugd.predict(wugd.Model.of_grammar(grammar), [word]).predictions
    (only,) = [it.output for it in prediction.candidates if it.probability > 0]
    return only


@pytest.mark.parametrize("word", ["bábà", "mbâː", "tã́kǎ", "ka᷄ma᷆nā", "pá̄̀", "tá͡ut͡sà", "ba᷈"])
def test_a_faithful_output_is_written_as_its_input(word):
    assert winner(grammar("Max-Link, Dep-Link", tones="H M L"), word) == nfc(word)


def test_tones_go_with_syllables_stress_and_a_syllabic_nasal():
    keys = "syllables = 'C? {V n} C?'\nheard = 'syllables'\nstress = 'main'"
    own = grammar("Max-Link, Dep-Link, Onset >> *[σ +main -H]", keys)
    assert winner(own, "tàpá") == "tà.ˈpá"
    assert winner(own, "tńpà") == nfc("ˈtń̩.pà")


def test_like_tones_of_two_morphemes_are_two_and_the_second_may_delete():
    own = grammar("*H H, Dep-Link >> Max [T stem] >> Max-Link", "delete = 'T'", top="tags = 'stem'")
    assert winner(own, "bángá<stem>") == "bángá"
    assert winner(own, "í+bángá<stem>") == "ibángá"


def test_a_morpheme_may_be_a_floating_tone():
    ranking = "*Float, *Contour, *Spread >> Align(H, R, Word, R) >> Max-Link, Dep-Link"
    own = grammar(ranking, "allomorphs.GEN = '^H'")
    assert winner(own, "bàlà+^H") == winner(own, "bàlà+GEN") == "bàlá"


def test_a_tone_outlives_its_vowel():
    ranking = "*Hiatus, *Float, Max V / _ C >> Max >> Dep-Link, Max-Link"
    assert winner(grammar(ranking, "delete = 'V'"), "bá+ìn") == "bîn"


def test_a_merged_vowel_keeps_the_links_of_both():
    own = grammar("*Hiatus >> Max-Link, Dep-Link >> *i", "merge = 'V'")
    assert winner(own, "bá+ìn") == "bân"
    assert [0, 0, 0, 0] in [it["violations"] for it in candidates(own, "bá+ìn")]


def test_a_default_tone_is_inserted():
    own = grammar("Specify, *Spread, Max-Link >> Dep T", "insert = 'L'\nedits = 3")
    assert winner(own, "tabáka") == "tàbákà"


def test_a_tone_meets_the_edge_of_a_morpheme_at_its_first_bearer():
    own = grammar("*Float, *Spread, Align(H, L, stem, L)", top="tags = 'stem'")
    assert winner(own, "ku^H+bala<stem>") == "kubála"


def test_a_reduplicant_may_copy_tone():
    own = grammar("Max-BR, Max-Link, Dep-Link >> Ident-BR[H] >> *Spread", "copy = 'RED'")
    assert (winner(own, "RED+bá"), winner(own, "RED+ba")) == ("bábá", "baba")


def test_a_long_word_needs_no_list():
    word = "ta" * 30 + "^LHLHL"
    assert winner(wugd.load_grammar("textbook-mende"), word) == "tàtátàtá" + "tà" * 26


def steps(grammar, word):
    """The candidates of each step of a derivation."""
    found = wugd.show_tableau(wugd.Model.of_grammar(grammar), [word])
    return [{it.parse for it in tableau.candidates} for tableau in found.tableaux]


def test_a_serial_step_changes_one_link_or_deletes_one_tone():
    own = grammar("Max T, Max-Link, Dep-Link", "serial = true\ndelete = 'T'")
    assert steps(own, "ááa^L") == [
        {
            "á₁ á₁ a ‖ H₁ (L)",
            "á₁ á₁ á₁ ‖ H₁ (L)",
            "á₁ a a ‖ H₁ (L)",
            "a á₁ a ‖ H₁ (L)",
            "á₁ á₁ à₂ ‖ H₁ L₂",
            "á₁ â₁,₂ a ‖ H₁ L₂",
            "a a a ‖ H→∅ (L)",
            "á₁ á₁ a ‖ H₁ L→∅",
        }
    ]


def test_a_tone_spreads_step_by_step_and_stays_one_across_morphemes():
    own = grammar("*H H, Max-Link >> Specify >> Dep-Link", "serial = true")
    assert winner(own, "bá+na+la+ma") == "bánálámá"
    derivation = steps(own, "bá+na+la+ma")
    assert len(derivation) == 4
    assert "b á₁ + n á₁ + l á₁ + m á₁ ‖ H₁" in derivation[-1]


def test_a_tone_shifts_only_where_each_step_improves():
    ranking = "*Float, *Spread, Max T >> Align(H, R, Word, R) >> Max-Link, Dep-Link"
    assert winner(grammar(ranking), "bánala") == "banalá"
    assert winner(grammar(ranking, "serial = true"), "bánala") == "bánala"


def test_the_result_has_the_association_lines(door):
    result = door.call("tableau", grammar="textbook-mende", inputs=["mba^LH"], show_all=True)
    found = {it["parse"]: it for it in result["associations"]}
    own = found["m b ǎ₁,₂ ‖ L₁ H₂"]
    assert (own["segments"], own["tones"]) == (["m", "b", "ǎ"], ["L", "H"])
    assert [(it.get("tone", 0), it["segment"]) for it in own["lines"]] == [(0, 2), (1, 2)]
    assert found["m b à₁ ‖ L₁ (H)"]["tones"] == ["L", "(H)"]


def test_typeset_tableaux_draw_a_line_for_each_link():
    grid = Grid([["input"]], [["t→d â₁,₂ ∅→<b> i→∅ à₂ ‖ H₁ L→∅ ∅→L₂ (H)"]], 1)
    assert markup.latex([grid]).count(r"\qbezier") == 3
    page = markup.page([grid])
    assert page.count("<line ") == 3
    labels = re.findall(r">([^<]*)</text>", page)
    assert labels == ["d", "â", "&lt;b&gt;", "à", "H", "L", "(H)"]


def test_a_fit_recovers_the_weights_of_links(tmp_path):
    text = "wugd = 1\nipa = '...'\n[gen]\ntones = 'H'\n[constraints]\n"
    weights = {"*Float": 1.5, "*Spread": 0.7, "Max-Link": 2.0, "Align(H, R, Word, R)": 0.4}
    own = wugd.Grammar(text + "\n".join(f"'{name}' = {it}" for name, it in weights.items()))
    predicted = wugd.predict(wugd.Model.of_grammar(own), ["bánala", "bana^H", "bánalá"]).predictions
    rows = [
        f"{p.input}\t{c.output}\t{1e7 * c.probability}" for p in predicted for c in p.candidates
    ]
    (path := tmp_path / "words.tsv").write_text(
        "\n".join(["input\toutput\tfrequency", *rows]), "utf-8"
    )
    saved = wugd.Model.parse(wugd.fit(path, grammar=own).model.export(), "saved")
    assert saved.weights == pytest.approx(weights, abs=1e-3)


def test_a_parse_numbers_the_links():
    own = grammar("Max T", "delete = 'T'\ninsert = 'L'\nedits = 1")
    parses = {it["parse"] for it in candidates(own, "tana^HL")}
    assert {"t â₁,₂ n à₂ ‖ H₁ L₂", "t a n à₁ ‖ (H) L→∅ ∅→L₁"} <= parses


@pytest.mark.parametrize(
    ("ranking", "tones", "cause"),
    [
        ("*Float", "H X", "some of H, M and L"),
        ("*H / V _", "H L", "reads their tier alone"),
        ("*M", "H L", "declared in gen.tones"),
    ],
)
def test_mistakes_are_named(ranking, tones, cause):
    with pytest.raises(wugd.InvalidInput, match=cause):
        grammar(ranking, tones=tones)
