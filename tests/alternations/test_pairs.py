"""Learning alternations from pairs: what is found, how pairs are read, and the model's uses."""

import math
import random

import pytest
import wugd
from invented_languages import LANGUAGES, harmony, pairs, stems, voicing
from wugd import InvalidInput, Source
from wugd.studies import table


def learn(text, **settings):
    return wugd.learn_alternations(Source(text, "pairs.tsv"), **settings)


def best(model, words):
    return [it.candidates[0].output for it in wugd.predict(model, words, top=1).predictions]


@pytest.fixture(scope="module")
def learned():
    return learn(pairs(voicing) + "pat\tsolo\nlamap\tlamapu\n")


@pytest.mark.parametrize("name", LANGUAGES)
def test_new_words_are_inflected_as_the_language_would(name):
    language, new = LANGUAGES[name], stems(800)[600:]
    found = learn(pairs(language))
    right = sum(map(str.__eq__, best(found.model, new), map(language, new)))
    assert right >= 0.97 * len(new)
    assert found.accuracy >= 0.9 and found.held_out == 60


@pytest.mark.parametrize("seed", range(4))
def test_the_grammar_file_gives_the_likelihood_that_the_learner_found(seed):
    """The file's rules are matched by other code than the learner's own tables."""
    rng = random.Random(seed)
    languages = rng.sample(list(LANGUAGES.values()), 4)
    rows = [(it, rng.choice(languages)(it)) for it in stems(300, seed)]
    found = learn("".join(f"{word}\t{form}\n" for word, form in rows), sigma=1)
    chances = table(wugd.predict(found.model, [word for word, _ in rows]).predictions)
    expected = sum(math.log(chances[row]) for row in rows if row in chances)
    assert found.log_likelihood == pytest.approx(expected, abs=0.02)
    assert sum(row not in chances for row in rows) <= len(found.unaligned)


def test_stress_marks_are_part_of_the_context():
    def stressed(stem, is_final):
        at = len(stem) - (3 if is_final else 5)
        return f"{stem[:at]}ˈ{stem[at:]}"

    long = [it for it in stems(400) if len(it) > 3]
    rows = (f"{(word := stressed(it, k % 2))}\t{word}{'ai'[k % 2]}\n" for k, it in enumerate(long))
    assert best(learn("".join(rows)).model, ["ˈsolom", "soˈlom"]) == ["ˈsoloma", "soˈlomi"]


def test_variation_is_matched():
    rows = (f"{it}\t{it}a\t30\n{it}\t{it}i\t10\n" for it in stems(400))
    found = learn("input\toutput\tfrequency\n" + "".join(rows))
    chances = table(wugd.predict(found.model, ["nomusat"]).predictions)
    assert chances["nomusat", "nomusata"] == pytest.approx(0.75, abs=0.02)
    assert [it.share for it in found.changes] == pytest.approx([0.75, 0.25])


def test_the_report(learned):
    assert {it.rule for it in learned.changes[:2]} == {"∅ > u / _ #", "∅ > i / _ #"}
    assert "p > b / _ # ; ∅ > u / _ #" in [it.rule for it in learned.changes]
    assert [(it.input, it.line) for it in learned.unaligned] == [("pat", 602)]
    assert {"solo", "lamapu"} <= {it.output for it in learned.exceptions}
    island = next(it for it in learned.islands if it.edit == "∅ > u")
    assert island.hits == island.scope > 100 and island.confidence > 0.98
    assert "held-out" in learned.summary()


def test_the_limit_on_constraints():
    assert len(learn(pairs(voicing), max_constraints=20).constraints) <= 20


def test_stored_forms_keep_their_exceptions(learned):
    stored = learn(pairs(voicing) + "lamap\tlamapu\n", listed=True).model
    assert best(stored, ["lamap", "samalap"]) == ["lamapu", "samalabu"]
    assert best(learned.model, ["lamap"]) == ["lamabu"]


def test_a_rated_form_that_no_change_makes_gets_a_score(learned):
    rows = "input,output,rating\nmonap,monabu,7\nmonap,monapu,4\nmonap,minabsu,1\n"
    items = wugd.score(learned.model, Source(rows, "r.csv")).items
    scores = {it.output: it.predicted for it in items}
    assert scores["monabu"] > scores["monapu"] > scores["minabsu"] > 0


ROWS = [(it, harmony(it)) for it in stems(40)]
LAYOUTS = {
    "bare": ("", "{0}\t{1}\n", {}),
    "semicolons": ("My nouns\n\nOutput;Input\n", "{1};{0}\n", {}),
    "unimorph": ("", "{0}\t{0}\tN;SG\n{0}\t{1}\tN;PL\n\n", {"tag": "pl;n"}),
    "one tag": ("", "{0}\t{1}\tN;PL\n", {}),
    "headed triples": ("lemma,form,tag\n", "{0},{0},SG\n{0},{1},PL\n", {"tag": "PL"}),
    "form first": ("form,lemma,tag\n", "{1},{0},PL\n", {"tag": "PL"}),
    "two tags": ("", "x{0}\t{0}\tN;SG\nx{0}\t{1}\tN;PL\n", {"base": "N;SG", "derived": "N;PL"}),
    "paradigm": ("gloss,pl,sg\nmilk,-,sut\n", "x,{1},{0}\n", {"base": "SG", "derived": "pl"}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_grammar(layout):
    head, row, settings = LAYOUTS[layout]
    found = learn(head + "".join(row.format(*it) for it in ROWS), **settings)
    assert found.grammar == learn(pairs(harmony, 40)).grammar
    assert any("line 2" in note for note in found.notes) == (layout == "paradigm")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("a\tas\tN;PL\na\ta\tN;SG\n", {}, "choose a tag with --tag; its tags are 'N;PL'"),
        ("a\tas\tN;PL\n", {"tag": "V;PST"}, "no row has the tag 'V;PST'"),
        ("kat\nsut\n", {}, "a base and a derived form"),
        ("input\toutput\nkat\tkat9\n", {}, "line 2, 'kat9': unknown segment '9'"),
        ("sg,pl\nkat,kats\n", {"base": "sg", "derived": "du"}, "no column is headed 'du'"),
        ("input\toutput\nɡo\twɛnt\n", {}, "no pair shows a change"),
    ],
)
def test_faults_are_named(text, settings, message):
    with pytest.raises(InvalidInput, match=message):
        learn(text, **settings)


def test_a_chart_and_spaced_words():
    chart = Source("segment,syll,back\nA,+,+\nE,+,-\nC,-,0\nsz,-,0\n", "chart.csv")
    rows = "C A\tC A sz A\nsz A C\tsz A C sz A\nC E\tC E sz E\nsz E C\tsz E C sz E\n"
    found = learn(rows, features=chart)
    assert best(found.model, ["C C A", "C C E"]) == ["C C A sz A", "C C E sz E"]
    assert found.accuracy is None


def test_every_door_learns_and_then_predicts(door):
    name = f"plural-{type(door).__name__.lower()}"
    found = door.call("learn_alternations", data={"text": pairs(harmony, 100)}, save=name)
    assert found["accuracy"] == 1 and len(found["changes"]) == 2 and found["constraints"]
    (prediction,) = door.call("predict", model=name, inputs=["monop"], top=1)["predictions"]
    assert prediction["candidates"][0]["output"] == "monoplar"


def test_english_past_tenses(public_data):
    files = [public_data / f"pairs/english.{it}.tsv" for it in ("pairs", "features", "wugs")]
    found = wugd.learn_alternations(files[0], features=files[1])
    words = ["b l e f", "g l ɪ d ɪ t", "d ɹ o m"]
    assert best(found.model, words) == ["b l e f t", "g l ɪ d ɪ t ɪ d", "d ɹ o m d"]
    assert wugd.score(found.model, files[2], rating="human").by_item.spearman.value > 0.78
