"""Hidden structure, lattices and listed forms, through every door."""

import math

import pytest
from doors import Refused
from pytest import approx

LATIN = ["paaˈpaapaa", "paaˈpaata", "ˈpaatapaa", "ˈpaatata"]
LATIN += ["taˈpaapaa", "taˈpaata", "ˈtatapaa", "ˈtatata"]
LONG = "badtapdab" * 8 + "ad"


def words(pairs):
    return {"text": "input\toutput\n" + "".join(f"{a}\t{b}\n" for a, b in pairs)}


def probabilities(prediction):
    return {c["output"]: c["probability"] for c in prediction["candidates"]}


def test_explain_puts_each_mark_in_its_place(door):
    own = [{"input": "bad+ab", "candidates": ["batab", "baab"]}]
    result = door.call("tableau", grammar="final-devoicing", tableaux=own, explain=True)
    changed, deleted = result["explanations"]
    assert changed["positions"] == ["#", "b", "a", "d→t", "+", "a", "b", "#"]
    places = [(mark["constraint"], mark["position"]) for mark in changed["marks"]]
    assert places == [("Ident", 3), ("IdentOnset", 3), ("FinalVoice", 6)]
    assert deleted["positions"][3] == "d→∅" and deleted["marks"][0]["constraint"] == "Max"


def test_a_long_word_gets_its_top_outputs_and_the_remainder(door):
    short, long = door.call("predict", model="final-devoicing", inputs=["bad", LONG])["predictions"]
    assert "remainder" not in short and sum(probabilities(short).values()) == approx(1)
    assert len(long["candidates"]) == 10 and long["candidates"][0]["output"] == LONG[:-1] + "t"
    assert long["remainder"] == approx(1 - sum(probabilities(long).values()))
    assert 0.001 < long["remainder"] < 0.5


def test_top_shortens_any_prediction(door):
    (word,) = door.call("predict", model="hungarian", inputs=["híd"], top=1)["predictions"]
    assert probabilities(word) == {"hídnak": approx(0.675, abs=1e-3)}
    assert word["remainder"] == approx(0.325, abs=1e-3)


def test_the_posterior_over_parses_follows_the_tableau(door):
    asked = {"model": "lexical-stress", "input": "tapaata", "temperature": 10}
    result = door.call("parse", **asked, output="taˈpaata", top=3)
    by_name = door.call("show_model", model="lexical-stress")["weights"]
    weights = [by_name[name] for name in result["constraints"]]
    (tableau,) = door.call("tableau", grammar="lexical-stress", inputs=["tapaata"])["tableaux"]
    odds = {
        (c["output"], c["parse"]): math.exp(-math.fsum(map(math.prod, pairs)) / 10)
        for c in tableau["candidates"]
        for pairs in [zip(c["violations"], weights, strict=True)]
    }
    heard = {parse: it for (output, parse), it in odds.items() if output == "taˈpaata"}
    assert result["log_z"] == approx(math.log(sum(odds.values())))
    assert result["probability"] == approx(sum(heard.values()) / sum(odds.values()))
    best = sorted(heard, key=heard.get, reverse=True)[:3]
    assert {p["parse"]: p["probability"] for p in result["parses"]} == approx(
        {parse: heard[parse] / sum(heard.values()) for parse in best}
    )
    assert result["remainder"] == approx(1 - sum(p["probability"] for p in result["parses"]))
    with pytest.raises(Refused, match="'ˈtaˈpaata' is not among the candidates"):
        door.call("parse", **asked, output="ˈtaˈpaata")


def test_samples_repeat_from_their_seed(door):
    def drawn(seed):
        result = door.call("sample", model="hungarian", inputs=["híd"], count=2000, seed=seed)
        return result["samples"][0]["outputs"]

    assert drawn(1) == drawn(1) != drawn(2)
    assert drawn(1).count("hídnak") / 2000 == approx(0.675, abs=0.04)


def test_a_biased_fit_with_restarts_prefers_markedness(door):
    data = {"data": words((form, form) for form in LATIN), "grammar": "lexical-stress"}
    fit = door.call("fit", **data, sigma=100_000**0.5, start=10, bias=0.035, restarts=3, seed=4)
    assert fit["objective"] == approx(0.0123, abs=1e-4) and fit["weights"]["IdentStress"] == 0
    assert len(fit["objectives"]) == 4 and min(fit["objectives"]) == approx(fit["objective"])
    assert door.call("fit", **data, sigma=100_000**0.5, start=10)["weights"]["IdentStress"] > 5


def test_listed_forms_are_reliable_and_new_words_match_the_lexicon(door):
    stems = [f"{onset}{vowel}t" for onset in "bdfgh" for vowel in ("ali", "oli")]
    lexicon = words((stem, stem + ("nak" if at < 8 else "nek")) for at, stem in enumerate(stems))
    fit = door.call("fit", data=lexicon, grammar="hungarian", listed="two-stage", save="listed")
    assert fit["weights"]["UseListed"] > 4
    exported = door.call("export_model", model="listed")["text"]
    door.call("save_model", model="listed-copy", text=exported)
    result = door.call("predict", model="listed-copy", inputs=["balit", "HALIT", "malit"])
    regular, exception, new = (p["candidates"][0]["probability"] for p in result["predictions"])
    assert regular > 0.99 and exception < 0.03 and new == approx(0.8, abs=1e-6)


def test_what_is_too_large_is_refused_with_its_setting(door):
    with pytest.raises(Refused, match=r"candidates.* from gen\.feet, gen\.stress"):
        door.call("tableau", grammar="metrical-stress", inputs=["L" * 30])
