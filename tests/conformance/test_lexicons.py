"""Pronouncing dictionaries, other programs' charts and token counts, through every door."""

import io
import random
from itertools import product
from pathlib import Path

import pytest
import wugd
import xlsxwriter
from doors import Library, Refused

FOLDER = Path(__file__).parents[1] / "faults"


def file(name):
    return {"text": (FOLDER / name).read_text("utf-8")}


CHART = file("lexicons/chart.csv")


def scores(door, data, features=CHART):
    grammar = file("lexicons/grammar.txt")
    request = {"ucla_grammar": grammar, "features": features, "data": data, "explain": True}
    return door.call("score_phonotactics", **request)["scores"]


def test_a_dictionary_is_scored_by_its_sounds_and_labelled_by_its_spelling(door):
    found = scores(door, file("lexicons/wikipron.tsv"))
    assert [(it["label"], it["penalty"]) for it in found] == [("papa", 2), ("pipi", 1)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("one.csv", "baba pipi"),
        ("cldf.csv", "papa pipi"),
        ("wikipron.tsv", "baba bipi"),
        ("cmu.dict", "papa biba pipi"),
        ("plus.txt", "pabi"),
        ("slash.txt", "pabi"),
        ("dots.txt", "pabi"),
    ],
)
def test_lexicons_give_their_transcriptions(door, name, words):
    data = file(f"lexicons/{name}")
    assert [it["segments"] for it in scores(door, data)] == list(map(list, words.split()))
    assert door.call("learn_phonotactics", data=data, features=CHART)["words"] == len(words.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ab\t/ˈpa.pi/, /babi/\nc d\t/pi ba/\n", "papi babi piba"),
        ("ab /ˈpapi/, /babi/\ncd /piba/\n", "papi babi piba"),
        ("abba a b a\npippi\u00a0p\u00a0i \n", "aba pi"),
        ("ab,p a\ncd,b i\nef,a\n", "pa bi a"),
        ("1\tab\t[pa]\n2\tcd\t[bi]\n", "pa bi"),
        (";;; # notes, of a kind\nABBA  a b a\r\nABBA(1)  a p a\r\nPIPPI  p i p i", "aba apa pipi"),
        ("abba\t0.99\t0.5\t1.0\t1.0\ta b a\npippi\t1\t0.5\t1\t1\tp i\n", "aba pi"),
        ("ID,Form,Segments\n1,x,p/b a + p i\n2,y,p a _ b i\n", "bapi pabi"),
        ("papa\till formed\npipi\twell formed\n", "papa pipi"),
        ("papa\tC V C V\npip\tC V C\n", "papa pip"),
        ("p a\tC V\np i p\tC V C\n", "pa pip"),
    ],
)
def test_other_dictionaries_and_labels(text, words):
    grammar, chart = wugd.Source(file("lexicons/grammar.txt")["text"]), wugd.Source(CHART["text"])
    found = wugd.score_phonotactics(grammar, wugd.Source(text), features=chart, explain=True)
    assert ["".join(it.segments) for it in found.scores] == words.split()


def test_a_word_list_of_several_languages_says_so():
    text = "ID,Local_ID,Language_ID,Parameter_ID,Value,Form,Segments,Cognacy\n"
    text += "x-1,7,x,12,papa,papa,p a p a,3\ny-1,9,y,12,pipi,pipi,p i p i,3\n"
    found = wugd.learn_phonotactics(wugd.Source(text), wugd.Source(CHART["text"]))
    assert found.words == 2
    assert "several languages are taken together: x and y" in found.notes[0]


def test_arpabet_loses_its_stress_digits_unless_the_chart_has_them():
    words = wugd.Source("cat K AE1 T\nat AE0 T\n")
    for vowels, count in ("AE + +\n", 3), ("AE1 + +\nAE0 + -\n", 4):
        chart = wugd.Source("segment syl back\nK - +\nT - -\n" + vowels)
        found = wugd.learn_phonotactics(words, chart)
        assert (found.words, len(found.model.grammar.compiled.segments)) == (2, count)


def test_a_first_segment_that_the_chart_lacks_is_not_taken_for_a_spelling():
    with pytest.raises(wugd.InvalidInput, match="line 1: 'tsh a'"):
        wugd.learn_phonotactics(wugd.Source("tsh a\nndz i\n"), wugd.Source(CHART["text"]))


def test_a_chart_for_many_languages_is_cut_down(door):
    big = file("charts/big.csv")["text"]
    unusable = "ɐ,+,+,+,+,+,+,+,+\nt|d,+,+,+,+,+,+,+,-\n"
    request = {"data": file("charts/words.txt"), "features": {"text": big + unusable}}
    found = door.call("learn_phonotactics", **request)
    request["features"] = {"text": "\n".join(big.splitlines()[:3])}
    assert found["grammar"] == door.call("learn_phonotactics", **request)["grammar"]
    assert "The chart is cut down to the segments that occur: p a" in found["notes"]
    assert found["warnings"] == door.call("learn_phonotactics", **request)["warnings"]


def test_a_large_chart_serves_every_list_of_a_request():
    big = wugd.Source(file("charts/big.csv")["text"] + "ɐ,+,+,+,+,+,+,+,+\n")
    grammar, unseen = (
        wugd.Source("*[+f5][+word_boundary]\t(tier=default)\t2\n"),
        wugd.Source("p ɐ\n"),
    )
    found = wugd.evaluate_phonotactics(grammar, ["p a"], features=big, held_out=unseen)
    assert found.held_out.words == 1
    assert found.warnings == ["Listed twice, and read from the first row: ɐ."]


@pytest.mark.parametrize(
    ("name", "segments", "note"),
    [
        ("contour.tsv", {"b": "-+", "m": "++", "mb": "0+"}, "'+,-' is read as unspecified, in mb"),
        ("glyph.csv", {"b": "-+", "m": "++", "p": "--"}, "no feature: GlyphID"),
        ("pct.tsv", {"a": "++-", "i": "+++", "p": "--0"}, "'n' is read as unspecified, in p"),
        ("r.csv", {"p": "--", "b": "-+", "a": "++"}, ""),
    ],
)
def test_other_programs_charts(door, name, segments, note):
    found = door.call("inspect", data=file(f"charts/{name}"))
    assert (found["kind"], found["segments"]) == ("chart", segments)
    assert note in " ".join(found["notes"])


def test_a_chart_of_numbers(door):
    found = door.call("inspect", data={"text": ",voice,high\np,-1,0\nb,1,0\ni,1,1\n"})
    assert (found["kind"], found["segments"]) == ("chart", {"p": "-0", "b": "+0", "i": "++"})


@pytest.mark.parametrize(
    "text",
    [
        ",voice,high\np,-1.0,0.0\nb,1.0,0.0\ni,1.0,1.0\n",
        ";voice;high\np;-1,00;0,00\nb;1,00;0,00\ni;1,00;1,00\n",
        ",voice,high\np,-1.00E+00,0\nb,1.00E+00,0\ni,1.00E+00,1\n",
        "voice,high,phoneme,\n-,0,p,1\n+,0,b,2\n+,+,i,3\n",
        "voice\thigh\np\t-\tn\nb\t+\tn\ni\t+\t+\n",
    ],
)
def test_a_chart_as_other_programs_save_it(text):
    assert wugd.read_chart(wugd.Source(text)).segments == {"p": "-0", "b": "+0", "i": "++"}


def test_a_chart_without_its_segments_is_refused():
    with pytest.raises(wugd.InvalidInput, match="a column that names its rows"):
        wugd.read_chart(wugd.Source("nasal,voice\n-,+\n+,+\n"))


def test_a_chart_on_one_sheet_of_a_workbook(door):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, text in (
            ("Old", CHART["text"].replace("p,-,0,-", "p,-,0,+")),
            ("New", CHART["text"]),
        ):
            sheet = book.add_worksheet(name)
            for line, row in enumerate(text.splitlines()):
                sheet.write_row(line, 0, row.split(","))
    features, data = {"content": content.getvalue()}, {"text": "b a p a\n"}
    with pytest.raises(Refused, match="several sheets"):
        scores(door, data, features)
    for sheet, penalty in ("New", 1), ("Old", 2):
        if isinstance(door, Library):
            found = scores(door, data, wugd.Source(content.getvalue(), sheet=sheet))
        else:
            found = scores(door, data | {"sheet": sheet}, features)
        assert found[0]["penalty"] == penalty
    path = door.file(content.getvalue(), "book.xlsx")
    assert wugd.read_chart(f"{path}#Old").segments["p"] == "-0+"


def test_frequent_words_are_not_more_evidence(door):
    request = {"data": file("numbers/zipf.txt"), "features": file("numbers/chart17.csv")}
    found = door.call("learn_phonotactics", **request)
    assert found["grammar"] == door.call("learn_phonotactics", types=True, **request)["grammar"]
    assert len(found["constraints"]) < 30
    assert "look like token frequencies" in " ".join(found["notes"])


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_kept_only_where_sounds_explain_them(seed):
    draw, chart = random.Random(seed), wugd.Source(file("numbers/chart17.csv")["text"])

    def words(rows, **settings):
        text = "".join(f"{' '.join(form)}\t{count}\n" for form, count in rows)
        return wugd.learn_phonotactics(
            wugd.Source(text), chart, max_constraints=0, **settings
        ).words

    share = {segment: draw.randint(2, 20) for segment in "ptkbdglr"}
    onsets = [(it, 30 * share[it]) for it in share]
    onsets += [(a + b, share[a] * share[b]) for a, b in product("ptkbg", "lr")]
    assert words(onsets) == sum(count for _, count in onsets)
    lexicon = draw.sample(list(product("ptkbdg", "aeiou", "ptkbdg", "aeiou")), 100)
    tokens = [(word, 10_000 // rank) for rank, word in enumerate(lexicon, 1)]
    assert words(tokens) == 100
    assert words([(word, 50) for word in lexicon]) == 5000
    assert words(tokens, by_frequency=True) == sum(count for _, count in tokens)
