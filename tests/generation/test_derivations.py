"""Serial and stratal grammars and underlying forms, against an independent enumeration's table."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
import wugd
from doors import Refused
from wugd.operations import Context
from wugd.operations.grammars.tableau import TableauRequest, tableau

CASES = Path(__file__).parent / "cases"
with (CASES / "derivations.tsv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

SERIAL, STRATAL = "textbook-coda-onset", "textbook-canadian-raising"
PARADIGMS = "input,output\nCAT,bet\nCAT+a,beda\nDOG,mot\nDOG+a,mota\n"
DEVOICING = """wugd = 1
ipa = "..."
[gen]
change = "voice"
[constraints]
"*[-son +voice] / _ #" = {}
"*[-son -voice] / V _ V" = {}
"Ident[voice]" = {}
"""


def rows(pattern):
    chosen = [row for row in ROWS if re.match(pattern, row["result"])]
    ids = [f"{it['input']}-{it['output']}-{it['result'][:16]}" for it in chosen]
    return pytest.mark.parametrize("row", chosen, ids=ids)


def grammar(text):
    return wugd.Grammar(text)


def words(pairs):
    return {"words": [{"input": a, "output": b, "frequency": n} for a, b, n in pairs]}


def probabilities(row):
    name = f"textbook-{row['case']}"
    if not row["options"]:
        return wugd.predict(name, [row["input"]]).predictions[0].probabilities
    _, framework, _, weights = row["options"].split()
    found = wugd.evaluate(
        words([(row["input"], row["output"], 1)]),
        [float(it) for it in weights.split(",")],
        grammar=name,
        framework=framework,
    )
    return found.predictions[0].probabilities


def marks_of(row):
    pairs = (it.rsplit("=", 1) for it in row["marks"].split("; ") if it != "none")
    return {name: int(count) for name, count in pairs}


def shown(name, word):
    asked = TableauRequest(grammar=name, inputs=[word])
    return json.loads(tableau.run(asked, Context()).to_json())


def nonzero(constraints, candidate, prefix=""):
    pairs = zip(constraints, candidate["violations"], strict=True)
    return {name.removeprefix(prefix): count for name, count in pairs if count}


def test_every_row_is_tested():
    tested = r"wins( \(|$)|(wins|loses) at|probability|is a parse|objective|\d+ languages"
    assert all(re.match(tested, row["result"]) for row in ROWS)


@rows(r"wins( \(|$)")
def test_winners(row):
    assert probabilities(row) == {row["output"]: pytest.approx(1)}


@rows("probability")
def test_probabilities(row):
    expected = float(row["result"].split()[1])
    assert probabilities(row)[row["output"]] == pytest.approx(expected, abs=5e-7)


@rows("(wins|loses) at")
def test_each_step_has_its_tableau(row):
    verdict, name = row["result"].split(" at ")
    found = shown(f"textbook-{row['case']}", row["input"])
    pairs = zip(found["steps"], found["tableaux"], strict=True)
    ((step, own),) = [pair for pair in pairs if pair[0]["name"] == name]
    assert (row["output"] in [it["output"] for it in step["winners"]]) == (verdict == "wins")
    if row["outputs"]:
        assert len({it["output"] for it in own["candidates"]}) == int(row["outputs"])
    parses = [it for it in own["candidates"] if it["output"] == row["output"]]
    assert marks_of(row) in [nonzero(found["constraints"], it, f"{name}:") for it in parses]


@rows("is a parse")
def test_use_marks_the_other_form(row):
    found = shown("textbook-underlying-forms", row["input"])
    parses = [it for it in found["tableaux"][0]["candidates"] if it["output"] == row["output"]]
    assert marks_of(row) in [nonzero(found["constraints"], it) for it in parses]


@rows("objective")
def test_use_is_fitted_with_the_phonology(row):
    pairs = zip(row["input"].split(), row["output"].split(), strict=True)
    found = wugd.fit(words((a, b, 1) for a, b in pairs), "textbook-underlying-forms", sigma=10)
    objective, *weights = map(float, re.findall(r"\d\.\d+", row["result"]))
    assert found.objective == pytest.approx(objective, abs=5e-5)
    assert list(found.weights.values()) == pytest.approx(weights, abs=0.005)


@rows("3 languages")
def test_no_ranking_deletes_the_onset(row):
    found = wugd.typology(grammar=SERIAL, inputs=[row["input"]])
    ends = [it.winners[0].split(" → ")[-1].replace(".", "") for it in found.languages]
    assert sorted(ends) == sorted(row["output"].split(" / "))


@rows("265 languages")
def test_serial_footing_has_the_languages_of_its_peer(row):
    found = wugd.typology(grammar=CASES / "peer-serial-feet.toml")
    footings = {tuple(w.split(" → ")[-1] for w in it.winners) for it in found.languages}
    counts = [int(it) for it in re.findall(r"\d+", row["result"])]
    assert [found.count, len(footings), found.output_sets] == counts
    assert sum(it.r_volume for it in found.languages) == pytest.approx(1)


def test_predictions_have_their_derivations(door):
    found = door.call("predict", model=SERIAL, inputs=["patka"])
    assert found["predictions"][0]["candidates"] == [{"output": "paka", "probability": 1}]
    assert [it["form"] for it in found["derivations"][0]["steps"]] == ["paʔka", "paka", "paka"]
    found = door.call("predict", model=STRATAL, inputs=["ɹajt+əɹ<word>"])
    assert [tuple(it.values()) for it in found["derivations"][0]["steps"]] == [
        ("stem", "ɹʌjt"),
        ("word", "ɹʌjtəɹ"),
        ("phrase", "ɹʌjɾəɹ"),
    ]


def test_tableaux_and_typologies_reach_every_door(door):
    found = door.call("tableau", grammar=SERIAL, inputs=["patka"])
    assert [it["input"] for it in found["tableaux"]] == ["patka", "paʔka", "paka"]
    data = {"text": "input,output\npatka,paka\n"}
    found = door.call("typology", data=data, grammar=SERIAL, framework="hg")
    assert (found["count"], found["output_sets"]) == (3, 3)


def test_a_serial_fit_is_saved_and_predicts(door):
    data = {"text": "input,output,frequency\npatka,paka,60\npatka,paʔka,25\npatka,patka,15\n"}
    fitted = door.call("fit", data=data, grammar=SERIAL, sigma=100, save="gradual")
    assert fitted["converged"]
    (found,) = door.call("predict", model="gradual", inputs=["patka"])["predictions"]
    assert found["candidates"][0] == {"output": "paka", "probability": pytest.approx(0.6, abs=0.05)}


def test_underlying_forms_are_proposed_from_paradigms(door):
    data = {"text": PARADIGMS.replace("+a", "+PL")}
    found = door.call("fit", data=data, grammar_text=DEVOICING, underlying_forms=True, save="nouns")
    forms = [(it["morpheme"], it["form"]) for it in found["underlying_forms"]]
    assert forms == [("CAT", "bed"), ("CAT", "bet"), ("PL", "a"), ("DOG", "mot")]
    (plural,) = door.call("predict", model="nouns", inputs=["CAT+PL"], top=1)["predictions"]
    assert plural["candidates"][0]["output"] == "beda"


def test_other_learners_refuse_derivations(door):
    for operation in ("rank", "learn"):
        with pytest.raises(Refused, match="has derivations"):
            door.call(operation, data={"text": "input,output\npatka,paka\n"}, grammar=SERIAL)


@pytest.mark.parametrize(
    ("paradigms", "expected"),
    [
        # No stem stands alone, and the suffixes harmonise.
        (
            "HOUSE+PL evler HOUSE+LOC evde HORSE+PL atlar HORSE+LOC atta ARM+PL kollar "
            "ARM+LOC kolda HAND+PL eller HAND+LOC elde HAND+PL+LOC ellerde",
            {"HOUSE": "ev", "HORSE": "at", "ARM": "kol", "PL": "lar ler", "LOC": "da de ta"},
        ),
        # A prefix, and a suffix that is null.
        (
            "NEG+A+SG impak A+SG pak NEG+B+SG intol B+SG tol B+PL tolu A+PL pagu C+PL simu",
            {"NEG": "im in", "A": "pag pak", "B": "tol", "SG": "∅", "PL": "u"},
        ),
        ("A+X be+da A bet", {"A": "be bet", "X": "da"}),
    ],
)
def test_words_are_cut_into_their_morphemes(paradigms, expected):
    items = paradigms.split()
    data = words((a, b, 1) for a, b in zip(items[::2], items[1::2], strict=True))
    found = wugd.fit(data, grammar(DEVOICING), underlying_forms=True, restarts=0).underlying_forms
    for name, forms in expected.items():
        assert sorted(it.form for it in found if it.morpheme == name) == forms.split()


def test_use_ranks_allomorphs_and_is_summed_on_lattices():
    head = 'wugd = 1\nipa = "..."\n'
    ranked = head + 'ranking = "*V V >> Use[X a]"\ngen.allomorphs.X = "ta a"'
    found = wugd.predict(wugd.Model.of_grammar(grammar(ranked)), ["pat+X", "pa+X"], top=1)
    assert [it.candidates[0].output for it in found.predictions] == ["pata", "pata"]
    text = head + '[gen]\nallomorphs.X = "a i"\nchange = "t > d"\n[constraints]\n'
    model = wugd.Model.of_grammar(grammar(text + '"Ident[voice]" = 40\n"Use[X i]" = 1'))
    (found,) = wugd.predict(model, ["t" * 24 + "+X"], top=1).predictions
    assert found.probabilities == {"t" * 24 + "i": pytest.approx(0.7310585786)}


@pytest.mark.parametrize("word", ["X+RED", "RED+X", "X+RED+a", "a+X+RED"])
def test_use_marks_beside_a_reduplicant(word):
    text = 'wugd = 1\nipa = "..."\ngen = { copy = "RED", allomorphs.X = "ta ki" }\n'
    found = grammar(text + 'constraints."Use[X ta]" = 1').tableaux([word])
    outputs = np.repeat(found.outputs, found.columns()["parses_per_output"])
    assert found.violations[:, 0].tolist() == ["ki" in it for it in outputs]


def test_a_level_has_its_own_edits_structure_and_allomorphs():
    text = """wugd = 1
    ipa = "..."
    gen.allomorphs.PL = "ta a"
    levels.stem = { ranking = "*C / _ # >> Max", delete = "k" }
    [levels.word]
    ranking = "Onset, NoCoda >> NonFinalStress >> Dep, *[-stress +nucleus] / # C _"
    gen = { insert = "i", edits = 1, syllables = "C? V C?", stress = "main" }
    """
    model = wugd.Model.of_grammar(grammar(text))
    found = wugd.predict(model, ["pak+PL<word>", "pat+PL<word>", "pak+u<word>+tak", "pt"])
    assert [[step.form for step in it.steps] for it in found.derivations] == [
        ["pa", "ˈpata"],
        ["pat", "ˈpata"],
        ["pa", "ta", "ˈpauta"],
        ["pt", "ˈpit"],
    ]


def test_feet_persist_while_segments_change():
    text = """wugd = 1
    ipa = "..."
    ranking = "FtBin-σ, Trochee >> Parse >> AllFeetLeft >> *[V -stress] / _ C V >> Max"
    gen = { serial = true, delete = "V", syllables = "C? V C?", stress = "any", feet = true }
    """
    (found,) = wugd.predict(wugd.Model.of_grammar(grammar(text)), ["patakamina"]).derivations
    assert [step.form for step in found.steps][:2] == ["(ˈpata)kamina", "(ˈpata)(ˈkami)na"]
    # Deleting a weak vowel would leave a foot of one syllable.
    assert found.steps[-1].form == "(ˈpata)(ˈkamin)"


def test_what_does_not_end_is_the_remainder():
    text = 'wugd = 1\nipa = "..."\n[gen]\nserial = true\nsteps = 2\ndelete = "t"\n[constraints]\n'
    model = wugd.Model.of_grammar(grammar(text + "Max = 0"))
    (found,) = wugd.predict(model, ["atta"]).predictions
    assert found.probabilities == pytest.approx({"atta": 1 / 3, "ata": 1 / 3})
    assert found.remainder == pytest.approx(1 / 3)


def test_too_many_forms_are_refused_with_the_key():
    text = 'wugd = 1\nipa = "p t k a i u"\n[gen]\nserial = true\ninsert = "[]"\n[constraints]\n'
    with pytest.raises(wugd.TooLarge, match=r"at least \d+ forms.*gen\.serial"):
        wugd.predict(wugd.Model.of_grammar(grammar(text + "Dep = 0")), ["patakapitu"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('gen.steps = 3\nranking = "*a"', "steps needs serial"),
        ('ranking = "*a"\nlevels.stem = "*a"', "each level has its own ranking"),
        ('gen.serial = true\nlevels.stem = "*a"', "do not go with gen.serial"),
        ('levels.stem = "*a >> Nope"', "level stem: constraint Nope"),
        ('levels.stem = "*a"\nconstraints.B = "*t"', "no level names this constraint"),
        ('levels = { stem = "*a", word.weights = { "*a" = 1 } }', "to every level, or to none"),
        ("levels.stem = {}", "needs a ranking or weights"),
        ("\n".join(f'levels.l{n} = "*a"' for n in range(9)), "at most 8 levels"),
        (
            'levels.stem = "Both"\n[constraints]\n'
            'A = "*a"\nAT = "*a t"\nT = "*t"\nBoth.both = "AT T"',
            "no level names this constraint",
        ),
        ('ranking = "Use[X a]"', "Use needs gen.allomorphs"),
        ('ranking = "Use[X t]"\ngen.allomorphs.X = "a at"', "the forms of X are a at"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        grammar(f'wugd = 1\nipa = "a t"\n{keys}')


def test_an_output_that_no_derivation_gives_is_named():
    with pytest.raises(wugd.InvalidInput, match="'patka': no derivation ends in 'patak'"):
        wugd.fit(words([("patka", "patak", 1)]), SERIAL)


def test_derivations_are_drawn_and_typeset(tmp_path):
    (picture, *_) = wugd.predict(STRATAL, ["ɹajt+əɹ<word>"]).all_pictures()
    assert [it.label for it in picture.graph.nodes][1:] == ["ɹʌjt", "ɹʌjtəɹ", "[ɹʌjɾəɹ]"]
    assert [it.label for it in picture.graph.links] == ["stem", "word", "phrase"]
    found = wugd.show_tableau(SERIAL, ["paktapka"])
    assert [it.y for it in found.all_pictures()[0].graph.nodes][:3] == [0, 1, 1]
    wugd.write(wugd.show_tableau(STRATAL, ["ɹajt"]), tmp_path / "levels.tex")
    text = (tmp_path / "levels.tex").read_text(encoding="utf-8")
    assert text.count(r"\begin{tabular}") == 3
    assert "phrase: ɹʌjt" in text
    assert "stem:Raise" not in text


def test_a_level_with_too_many_candidates_to_list_finds_its_winner():
    text = """wugd = 1
    ipa = "p t k b d g a"
    gen.change = "voice"
    levels.stem = "*[-son +voice] / _ # >> Ident[voice]"
    levels.word = "*[-son -voice] / V _ V >> Ident[voice]"
    """
    found = wugd.predict(wugd.Model.of_grammar(grammar(text)), ["pa" * 30 + "d"])
    assert [it.form for it in found.derivations[0].steps] == [
        "pa" * 30 + "t",
        "pa" + "ba" * 29 + "t",
    ]


def test_participants_are_pooled_in_a_fit_through_steps():
    text = "participant,input,output\n1,patka,paka\n2,patka,paʔka\n2,patka,paka\n"
    found = wugd.fit({"text": text}, SERIAL, sigma=3)
    pooled = wugd.fit(words([("patka", "paka", 2), ("patka", "paʔka", 1)]), SERIAL, sigma=3)
    assert found.weights == pytest.approx(pooled.weights)
    assert "The participants were pooled." in found.notes
