import json

import pytest
import wugd
from designs import rows
from hypothesis import given
from hypothesis import strategies as st
from wugd import Source


def imported(text, **settings):
    return wugd.import_responses(Source(text), **settings)


def counts(found):
    return {c.output: c.frequency for tableau in found.tableaux for c in tableau.candidates}


def test_a_position_is_read_against_the_order_shown():
    shown = [("nak", "nek", 0), ("nek", "nak", 1), ("nek", "nak", 1)]
    lines = [f'"híd","[""{a}"",""{b}""]","{response}"' for a, b, response in shown]
    found = imported("\r\n".join(['"stimulus","choices","response"', *lines]))
    assert counts(found) == {"nak": 3, "nek": 0}
    assert [(r["position"], r["option_1"]) for r in rows(found.text)] == [
        ("1", "nak"),
        ("2", "nek"),
        ("2", "nek"),
    ]
    with pytest.raises(
        wugd.InvalidInput, match=r"line 2: .* order in which the options were shown"
    ):
        imported("stimulus,response\nhíd,0\nhíd,1\nhíd,1\n")


@pytest.mark.parametrize("heading", ["response", "button_pressed", "key_press"])
@pytest.mark.parametrize("as_json", [False, True])
def test_missed_trials_are_no_answers(heading, as_json):
    responses = [0, 0, 0, 1, -1, None, ""]
    text = json.dumps([{"stem": "híd", heading: response} for response in responses])
    if not as_json:
        text = f"stem,{heading}\n" + "".join(f"híd,{json.dumps(r)}\n" for r in responses)
    found = imported(text, options=["nak", "nek"])
    assert (counts(found), found.answered, found.unanswered) == ({"nak": 3, "nek": 1}, 4, 3)
    fitted = wugd.fit_responses(
        files=Source(text), options=["nak", "nek"], grammar="hungarian", predictions=True
    )
    assert fitted.predictions[0].probabilities["hídnak"] == pytest.approx(0.75, abs=1e-5)
    assert "Unanswered trials, left out: 3." in fitted.notes


def test_a_whole_session_with_its_instructions():
    trials = [
        {"trial_type": "preload", "success": True},
        {"stimulus": "<p>Welcome,\n<b>all</b></p>", "choices": ["Go on"], "response": 0},
        {"stimulus": "+", "response": None, "rt": None},
        {
            "trial_type": "html-slider-response",
            "stimulus": "híd",
            "choices": [1, 7],
            "response": 55,
        },
        {
            "stimulus": "<p class='wug'>h&iacute;d</p>",
            "choices": ["<i>hídnek</i>", "<i>hídnak</i>"],
            "response": 1,
            "rt": 640.5,
            "trial_index": 3,
            "subject": 7,
            "PROLIFIC_PID": "private",
        },
    ]
    found = imported(json.dumps(trials))
    assert found.skipped == 4
    assert found.text.splitlines()[1:] == ["7,3,híd,hídnak,2,640.5,hídnek,hídnak"]


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("stem,response\nhíd,J\n", {"keys": ["f", "j"], "options": ["nak", "nek"]}),
        ("stem,key_press\nhíd,74\n", {"keys": ["f", "j"], "options": ["nak", "nek"]}),
        ("stem,response\nhíd,2\n", {"keys": ["1", "2"], "options": ["nak", "nek"]}),
        ('stem,response\nhíd,"{""Q0"":""nek""}"\n', {}),
        ("Pilot\n\nSTEM;Option 1;Option 2;Choice;RT\nhíd;nak;nek;nek;1,5\n;;\n", {}),
        ("word,options,response,choice\nhíd,nek|nak,0,nek\n", {}),
        ("stimulus,task,response\n+,fix, \nhíd,test,nek\n", {"where": {"task": "test"}}),
    ],
)
def test_other_ways_to_record_a_choice(text, settings):
    assert [row["choice"] for row in rows(imported(text, **settings).text)] == ["nek"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stem,options,response\nhíd,nak|nek,2\n", "line 2: .*no position among 2"),
        ("stem,options,response\nhíd,nak|nek,-2\n", "no position"),
        ("stem,options,response\nhíd,nak|nek,f\n", "--keys"),
        ("stem,options,response,choice\nhíd,nak|nek,0,nek\n", "means 'nak', but the choice is"),
        ("stem,options,response\nhíd,nak|nek,0\nvíz,,1\n", "line 3: .*is not recorded"),
        ('stem\toptions\tresponse\nhíd\t["nak","nek"] x\t0\n', "line 2: .*should be a list"),
        ("stem,options,response\nhíd,nak,nek,0\n", "line 2: it has more cells than the header"),
        ('stimulus,options,response\n"<p>\nhíd",a|b,0\nvíz,a|b,2\n', "line 4: .*no position"),
        ("a,b\n1,2\n", "needs a column for the word"),
        ('[{"stem": "híd"', "not JSON"),
    ],
)
def test_what_cannot_be_decoded_is_refused(text, message):
    with pytest.raises(wugd.InvalidInput, match=message):
        imported(text)


def test_na_is_a_form_only_where_a_choice_needs_it():
    text = "stem,choice,option_1,option_2,option_3\nx,NA,a,NA,\ny,b,a,b,NA\nz,NA,NA,NA,NA\n"
    found = rows(imported(text).text)
    assert [(r["choice"], r["option_2"]) for r in found] == [("NA", "NA"), ("b", "b"), ("", "")]
    assert "option_3" not in found[0]


def test_an_items_number_is_not_its_word():
    assert rows(imported("item,stimulus,choice\n7,<b>híd</b>,nak\n").text)[0]["input"] == "híd"


@given(
    st.lists(st.tuples(st.permutations("abc"), st.sampled_from([0, 1, 2, -1, None])), min_size=1)
)
def test_the_tidy_table_reads_back(trials):
    found = imported(json.dumps([{"stem": "x", "options": o, "response": r} for o, r in trials]))
    chosen = ["" if r in (-1, None) else options[r] for options, r in trials]
    assert [row["choice"] for row in rows(found.text)] == chosen
    assert imported(found.text).text == found.text


def test_the_hungarian_survey_gives_grammar_w(public_data):
    survey = public_data / "hungarian" / "kuzum99__HayesZurawSiptarLonde_webSurveyData.tsv"
    assert wugd.import_responses(survey).answered == 1703
    # The forms that were shown lengthen a final e. The published violations are the bare stems'.
    note = wugd.fit(survey, grammar="hungarian").notes[0]
    assert "does not generate, evaluated as they were shown: 80 (" in note
    cells = [line.split("\t") for line in survey.read_text(encoding="utf-8").splitlines()]
    choices = Source("".join(f"{row[1]}\t{row[4]}\n" for row in cells))
    fitted = wugd.fit_responses(files=choices, grammar="hungarian")
    assert "Responses fitted: 1,703." in fitted.notes
    assert fitted.log_likelihood == pytest.approx(-695.7296, abs=1e-3)
    assert fitted.weights["Back"] == pytest.approx(3.5805, abs=0.002)
    assert fitted.standard_errors["Bilabial"] == pytest.approx(0.1930, abs=0.001)
