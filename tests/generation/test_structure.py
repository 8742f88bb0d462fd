"""Syllables and feet as they are written, and constraints that are indexed to morphemes."""

import pytest
import wugd
from samples import candidates
from wugd.operations.induction.induced import weighted

SYLLABLES = "wugd = 1\nipa = '...'\nranking = 'Onset, NoCoda, *Complex'\n[gen]\nsyllables = true\n"


def winners(text, *words):
    predicted = wugd.predict(wugd.Model.of_grammar(wugd.Grammar(text)), list(words), top=1)
    return [it.candidates[0].output for it in predicted.predictions]


@pytest.mark.parametrize(
    ("heard", "outputs"),
    [
        ("", ["reˈfektus", "ˈdominus", "paˈtriːa"]),
        ("feet", ["re(ˈfek)tus", "(ˈdomi)nus", "pa(ˈtriː)a"]),
        ("syllables feet", ["re.(ˈfek).tus", "(ˈdo.mi).nus", "pa.(ˈtriː).a"]),
    ],
)
def test_outputs_show_what_is_heard_and_read_back(heard, outputs):
    text = wugd.load_grammar("textbook-latin").text.replace('"syllables"', f'"{heard}"')
    words = ["refektus", "dominus", "patriːa"]
    assert winners(text, *words) == outputs
    for word, output in zip(words, outputs, strict=True):
        generated = [it for it in candidates(wugd.Grammar(text), word) if it["output"] == output]
        supplied = candidates(wugd.Grammar(text), word, [output])
        assert sorted(it["violations"] for it in supplied) == sorted(
            it["violations"] for it in generated
        )


def test_stress_falls_on_vowels_where_there_are_no_syllables():
    text = "wugd = 1\nipa = '...'\nranking = 'Trochee, FtBin-σ >> Parse >> AllFeetLeft >> MainLeft'"
    generator = "\n[gen]\nstress = 'secondary'\nfeet = true"
    assert winners(text + generator, "pratakatapa") == ["ˈprataˌkatapa"]


def test_an_underlying_stress_belongs_to_the_next_nucleus():
    text = "wugd = 1\nipa = '...'\nranking = 'Ident[stress]'\n[gen]\nsyllables = 'C? V C?'\n"
    listed = candidates(wugd.Grammar(text + "stress = 'main'"), "paˈtak")
    assert {(it["output"], *it["violations"]) for it in listed} == {("paˈtak", 0), ("ˈpatak", 2)}


@pytest.mark.parametrize("heard", ["", "heard = 'syllables'"])
def test_dots_in_an_observed_output_choose_among_its_parses(heard):
    def probability(output):
        data = {"words": [{"input": "patra", "output": output}]}
        found = wugd.evaluate(data, grammar=wugd.Grammar(SYLLABLES + heard), framework="strata")
        return [it.probability for it in found.predictions[0].candidates if it.frequency]

    assert probability("pat.ra") == [0.5] and probability("patra") == [1]


def test_a_candidate_that_has_no_syllables_is_refused():
    with pytest.raises(wugd.InvalidInput, match=r"candidate 'p\.ata'"):
        candidates(wugd.Grammar(SYLLABLES), "pata", ["pa.ta", "p.ata"])


def test_an_optional_mora_gives_a_light_and_a_heavy_parse():
    text = SYLLABLES.replace("Onset, NoCoda, *Complex", "WeightByPosition, *[σ +heavy]")
    listed = candidates(wugd.Grammar(text + "moras = '[+nucleus] [+coda]?'"), "pat")
    assert sorted(it["violations"] for it in listed) == [[0, 1], [1, 0]]


def test_a_class_of_the_file_hides_a_name_from_the_library():
    text = "wugd = 1\n[segments]\nHiatus = 'a'\n[constraints]\nK = '*Hiatus'"
    assert candidates(wugd.Grammar(text), "aaa")[0]["violations"] == [3]


def test_a_copy_takes_the_marks_whose_focus_touches_its_morpheme():
    text = "wugd = 1\nipa = '...'\ninputs = 'pai+i+ta'\n[constraints]\n'*V V' = {indexed = true}"
    grammar = wugd.Grammar(text)
    assert grammar.constraints == ["*V V", "*V V<pai>", "*V V<i>", "*V V<ta>"]
    assert candidates(grammar, "pai+i+ta")[0]["violations"] == [2, 2, 1, 0]
    assert candidates(grammar, "ku+i+i")[0]["violations"] == [2, 0, 2, 0]


def test_a_ranking_places_a_morphemes_copy():
    text = SYLLABLES.replace("Onset, NoCoda, *Complex", "Max<tak> >> NoCoda >> Dep >> Max")
    text += "insert = 'ə'\ndelete = 'C'\nedits = 1"
    assert winners(text, "tak", "pat") == ["takə", "pa"]


def test_indexed_weights_equal_those_of_a_tag_for_each_word():
    start = "wugd = 1\nipa = 'b d t p a i'\ntags = 'x y'\n[gen]\nchange = 'voice'\n[constraints]\n"
    start += "'*[-son +voice] / _ #' = {}\n"
    counts = {("bad", "bat"): 9, ("bad", "bad"): 1, ("bid", "bit"): 2, ("bid", "bid"): 8}

    def fit(lines, tags):
        words = [
            {"input": a + tags.get(a, ""), "output": b, "frequency": n}
            for (a, b), n in counts.items()
        ]
        return wugd.fit({"words": words}, grammar=wugd.Grammar(start + lines), sigma=2)

    tagged = fit("Ident = {}\n'Ident x' = {}\n'Ident y' = {}", {"bad": "<x>", "bid": "<y>"})
    indexed = fit("Ident = {indexed = true}", {})
    assert list(indexed.weights)[1:] == ["Ident", "Ident<bad>", "Ident<bid>"]
    assert list(indexed.weights.values()) == pytest.approx(list(tagged.weights.values()), abs=1e-5)
    assert wugd.Model.parse(indexed.model.export(), "saved").weights == indexed.weights


@pytest.mark.parametrize("name", ["textbook-berber", "textbook-rendaku", None])
def test_a_learner_can_write_weights_into_any_grammar(name):
    own = "wugd = 1\nipa = '...'\nranking = 'Max<ta> >> *t >> Max'"
    grammar = wugd.load_grammar(name) if name else wugd.Grammar(own)
    weights = {it: float(at) for at, it in enumerate(grammar.constraints)}
    assert weighted(grammar, weights).weights == weights


def test_samples_are_drawn_for_the_inputs_of_the_file():
    grammar = wugd.Grammar("wugd = 1\nipa = '...'\ninputs = 'pa ti'\nconstraints.'*Hiatus' = 1")
    drawn = wugd.sample(wugd.Model.of_grammar(grammar)).samples
    assert [it.outputs for it in drawn] == [["pa"], ["ti"]]
