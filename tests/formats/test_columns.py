from random import Random

import pandas as pd
import pytest
import wugd
from designs import rows
from pytest import approx
from wugd import InvalidInput, Source

SPELLINGS = {
    "input": ["input", "Input", "UR", "stem", "Underlying form", "WORD"],
    "output": ["output", "Candidate", "SR", "surface_form"],
    "frequency": ["frequency", "Freq", "count", "obs", "n", "Tokens", "token.count"],
    "choice": ["choice", "Chosen", "option_chosen", "Response", "answer"],
    "participant": ["participant", "Subject", "subject_id", "Speaker"],
    "variant": ["variant", "Variant"],
}
STEMS = ["híd", "víz", "hotel", "ablak", "haver", "kert"]


def tableaux(random):
    body = [
        [f"in{x}", f"c{y}", random.randint(1, 30), *(random.randint(0, 2) for _ in "AB")]
        for x in range(20)
        for y in range(random.randint(2, 5))
    ]
    return ["input", "output", "frequency", "A", "B"], body, {}


def trials(random):
    body = [
        [f"in{x}", f"c{y}", int(y == chosen), y * x, y % 2]
        for x in range(3)
        for chosen in random.choices(range(3), k=5)
        for y in range(3)
    ]
    return ["input", "output", "frequency", "A", "B"], body, {}


def words(random):
    body = [[it, it + end, random.randint(1, 30)] for it in STEMS for end in ("nak", "nek")]
    return ["input", "output", "frequency"], body, {"grammar": "hungarian"}


def choices(random):
    body = [
        [f"p{who}", it, end, random.randint(0, 9)]
        for who in range(6)
        for it in STEMS
        for end in ("nak", "nek")
    ]
    return ["participant", "input", "choice", "frequency"], body, {"grammar": "hungarian"}


def written(header, body, separator=","):
    return Source("\n".join(separator.join(map(str, row)) for row in [header, *body]))


@pytest.mark.parametrize("make", [tableaux, trials, words, choices])
@pytest.mark.parametrize("seed", range(10))
def test_shuffling_rows_and_respelling_headings_change_no_fit(make, seed):
    random = Random(seed)
    header, body, settings = make(random)
    expected = wugd.fit(written(header, body), sigma=10, **settings)
    random.shuffle(body)
    respelled = [random.choice(SPELLINGS.get(it, [it])) for it in header]
    foreign = [f"Spalte {it[::-1]}" if it in SPELLINGS else it for it in header]
    named = {role: it for role, it in zip(header, foreign, strict=True) if role != it}
    for found in (
        wugd.fit(written(respelled, body, random.choice(",;\t")), sigma=10, **settings),
        wugd.fit(pd.DataFrame(body, columns=respelled), sigma=10, **settings),
        wugd.fit(written(foreign, body), columns=named, sigma=10, **settings),
    ):
        assert found.weights == approx(expected.weights, abs=1e-4)
        assert found.log_likelihood == approx(expected.log_likelihood, abs=1e-4)


def test_shuffled_parses_and_tableau_frequencies():
    header = ["input", "output", "hidden", "frequency", "tab.prob", "A"]
    body = [["x", "a", "1", 3, 8, 1], ["y", "a", "1", 1, 2, 0], ["x", "b", "1", 1, 8, 0]]
    body += [["y", "b", "1", 1, 2, 1], ["x", "a", "2", 3, 8, 2]]
    found = wugd.read_tableaux(written(header, body))
    assert found == wugd.read_tableaux(written(header, sorted(body)))
    assert found.frequencies.tolist() == [6, 2, 1, 1]


def test_the_rows_of_arrays_may_stand_apart():
    found = wugd.tableaux_from_arrays([[1], [2], [3], [4]], [5, 6, 7, 8], inputs=list("xyxy"))
    assert (found.outputs_per_input, found.frequencies.tolist()) == ([2, 2], [5, 7, 6, 8])
    assert found.violations.ravel().tolist() == [1, 3, 2, 4]


def test_totals_under_tableaux_are_known_by_their_sum():
    text = "input,output,frequency,A\nx,a,3,1\nx,b,4,0\nÖsszesen,,{}\n"
    assert wugd.read_tableaux(Source(text.format(7))).total_frequency == 7
    with pytest.raises(InvalidInput, match=r"line 4.*no candidate"):
        wugd.read_tableaux(Source(text.format(8)))


@pytest.mark.parametrize(
    "text",
    [
        '"","stem","choice","Freq"\n"1","híd","nak",3\n"2","híd","nek",1\n',
        '"";"stem";"choice";"Freq"\n"1";"híd";"nak";3\n"2";"híd";"nek";1\n',
        '"stem"\t"choice"\t"n"\n"1"\t"híd"\t"nak"\t3\n"2"\t"híd"\t"nek"\t1\n',
        '"stem" "choice" "n"\n"1" "híd" "nak" 3\n"2" "híd" "nek" 1\n',
        '"","nak","nek"\n"híd",3,1\n',
        '"","nak","nek","Sum"\n"híd",3,1,4\n"Sum",3,1,4\n',
        '"","Var1","Var2","Freq"\n"1","híd","nak",3\n"2","híd","nek",1\n',
        '"nak"\t"nek"\n"híd"\t3\t1\n"víz"\t0\t0\n',
    ],
)
def test_what_r_writes(text):
    found = wugd.fit(Source(text), grammar="hungarian", predictions=True)
    assert found.predictions[0].probabilities["hídnak"] == approx(0.75, abs=1e-4)


def test_a_words_own_frequency_counts_no_trials():
    text = "participant,stem,choice,frequency\n1,híd,nak,90\n2,híd,nek,90\n1,víz,nek,7\n"
    assert wugd.read_choices(Source(text)).counts is None
    with pytest.raises(InvalidInput, match="--column 'frequency=frequency'"):
        wugd.read_choices(Source(text.replace("2,híd", "2,ház")))


def test_numbers_that_may_be_counts_are_asked_about():
    table = Source("participant,stem,choice,Anzahl\n1,híd,nak,9\n1,híd,nek,2\n")
    with pytest.raises(InvalidInput, match="--column 'frequency=Anzahl'"):
        wugd.read_choices(table)
    assert wugd.read_choices(table, columns={"frequency": "Anzahl"}).counts == [9, 2]
    assert wugd.read_choices(table, columns={"frequency": ""}).counts is None
    with pytest.raises(InvalidInput, match="--column frequency=HEADING"):
        wugd.fit(Source("input,output,A,Anzahl\nx,a,1,10\nx,b,0,30\n"))
    tokens = Source("variant,style,Anzahl\nin,a,9\ning,a,1\nin,b,2\ning,b,8\n")
    with pytest.raises(InvalidInput, match="--column 'frequency=Anzahl'"):
        wugd.varbrul(tokens, "variant", ["style"])


def imported(text, **settings):
    found = rows(wugd.import_responses(Source(text), **settings).text)
    return [" ".join(filter(None, row.values())) for row in found]


def test_psychopy_with_instructions_and_a_missed_trial():
    text = """word,left,right,loop.thisN,go.keys,go.rt,key_resp.keys,key_resp.rt,participant,
,,,,space,2.5,,,s1,
híd,nak,nek,0,,,j,0.812,s1,
víz,nek,nak,1,,,None,,s1,
"""
    assert imported(text, keys=["f", "j"]) == ["s1 1 híd nek 2 812.0 nak nek", "s1 2 víz nek nak"]
    with pytest.raises(InvalidInput, match=r"line 3: .*--keys"):
        imported(text)
    assert imported("word,slider.response,slider.rt\nhídnak,6,1.5\n") == [
        "data 1 hídnak 6.0 1500.0"
    ]
    with pytest.raises(InvalidInput, match="--column response=HEADING"):
        imported("word,a.keys,b.keys\nhíd,f,j\n")


def test_pcibex_with_columns_that_change():
    def comments(*names):
        first = ["Results reception time", "MD5 hash of participant's IP address"]
        names = [*first, "PennElementType", "Parameter", "Value", *names]
        return "".join(f"# {k}. {name}.\n" for k, name in enumerate(names, 1))

    text = (
        "# Results on Sunday\n# Columns below this comment are as follows:\n"
        + comments("Comments")
        + "17,ab,PennController,_Trial_,Start,NULL\n"
        + comments("word", "Comments")
        + "17,ab,PennController,_Trial_,Start,híd,NULL\n17,ab,Selector,Selection,a%2Cb,híd,NULL\n"
        + "17,cd,Selector,Selection,NA,víz,No selection\n"
    )
    assert imported(text) == ["17 ab 1 híd a,b", "17 cd 2 víz"]
    rated = text.replace("Selector,Selection", "Scale,Choice").replace("a%2Cb", "6")
    assert wugd.read_ratings(Source(rated)).ratings == [6]
    assert imported(rated)[0] == "17 ab 1 híd 6.0"


def test_gorillas_second_task_builder():
    text = """Participant Private ID,Trial Number,Response Type,Response,Reaction Time,Spreadsheet: word,Spreadsheet: answer
7,1,info,audio started,3,híd,nak
7,1,response,nek,640,híd,nak
7,2,response,,,víz,nek
END OF FILE
"""  # noqa: E501
    assert imported(text) == ["7 1 híd nek 640.0", "7 2 víz"]
    chosen = wugd.read_choices(Source(text), group="participant")
    assert (chosen.outputs, chosen.groups) == (["nek"], ["7"])


def test_qualtrics_with_previews_timing_and_other_questions():
    ids = ["status", "ipAddress", "_recordId", "QID1", "QID2", "QID3", "QID4_PAGE_SUBMIT"]
    texts = ["Response Type", "IP", "Response ID", "How old are you today?"]
    table = [
        ["Status", "IPAddress", "ResponseId", "Q1", "Q2", "Q3", "Q4_Page Submit"],
        [*texts, "Choose the dative of híd.", "Choose the dative of víz.", "Timing"],
        [f'"{{""ImportId"":""{it}""}}"' for it in ids],
        ["Survey Preview", "", "R_0", "20", "hídnek", "víznak", "1"],
        ["IP Address", "private", "R_1", "31", "hídnak", "-99", "2"],
        ["IP Address", "private", "R_2", "45", "", "víznek", "2"],
    ]
    text = "\n".join(map(",".join, table))
    assert imported(text) == ["R_1 1 híd hídnak", "R_1 2 víz", "R_2 3 víz víznek"]
    assert wugd.read_choices(Source(text)).items == ["híd", "víz"]
    coded = text.replace("hídnak", "1").replace("víznek", "2")
    with pytest.raises(InvalidInput, match="--keys"):
        imported(coded, options=["nak", "nek"])


def test_columns_and_questions_are_named_for_an_import():
    named = {
        "input": "Wort",
        "choice": "Taste",
        "participant": "VP",
        "option1": "A",
        "option2": "B",
    }
    found = imported("VP,Wort,A,B,Taste\n3,híd,nek,nak,j\n", columns=named, keys=["f", "j"])
    assert found == ["3 1 híd nak 2 nek nak"]
    survey = 'word,response\nvíz,"{""form"":""víznek"",""sure"":""yes""}"\n'
    assert imported(survey, question="form") == ["data 1 víz víznek"]


@pytest.mark.parametrize("totals", ["Gesamt,Gesamt,200", "Sum,a,100\nSum,b,100\nin,Sum,110"])
def test_totals_are_no_tokens(totals):
    table = Source(f"variant,style,n\nin,a,90\ning,a,10\nin,b,20\ning,b,80\n{totals}\n")
    assert wugd.varbrul(table, "variant", application="in").input.tokens == 200
