"""Every command takes the same table of trials, and means the same by it."""

import math

import pytest
import wugd
from designs import HEAD, create, items
from wugd import Source
from wugd.formats.forms import form_meant

# Three choose -nak and one -nek.
TABLES = {
    "affixes": "participant,stem,choice\n1,híd,nak\n2,híd,-nak\n3,híd,NAK\n4,híd,nek\n",
    "forms": "subject,wug,response\n1,híd,Hídnak\n2,híd,híd nak\n3,híd,híd+nak\n4,híd,hídnek\n",
    "timed": "stem,choice,rt\nhíd,nak,812\nhíd,nak,640\nhíd,nak,702\nhíd,nek,9000\n",
    "positions": "run_id,stem,options,response\n"
    "1,híd,nak|nek,0\n2,híd,nek|nak,1\n3,híd,nek|nak,1\n4,híd,nek|nak,0\n5,híd,nek|nak,-1\n",
    "pasted": "stem,options,response\nhíd,nak|nek,0\nhíd,nak|nek,0\n"
    "response,stem,options\n1,híd,nek|nak\n0,híd,nek|nak\n",
    "reordered": "stem,options,response,rt,age,block\nhíd,nak|nek,0,1,1,1\nhíd,nak|nek,0,1,1,1\n"
    "rt,age,block,response,stem,options\n1,1,1,1,híd,nek|nak\n1,1,1,0,híd,nek|nak\n",
    "a frame's": "subject,input,choice,kind,task,passed_checks\n1,híd,nek,item,typed,0\n"
    + "".join(f"2,híd,{it},item,typed,1\n" for it in ["nak", "nak", "nak", "nek"]),
    "typed": "input,choice,kind,task,passed_checks\n"
    + "".join(f"híd,{it},item,typed,TRUE\n" for it in ["nak", "hídnak.", "Nak", "nek", "dunno"]),
}
ONLY = {"grammar": "hungarian", "fixed": {"FrontLocal": 0}}
THREE = wugd.Grammar("""wugd = 1
[segments]
All = "p t a i u"
[gen]
frame = "_+X"
allomorphs.X = "a i u"
[constraints]
I = "*i #"
""")


@pytest.mark.parametrize("name", TABLES)
def test_fit_score_and_experiment_fit_count_alike(name):
    table = Source(TABLES[name])
    for fitted in wugd.fit(table, **ONLY), wugd.fit_responses(files=table, **ONLY):
        assert fitted.weights["LongI"] == pytest.approx(math.log(3), abs=1e-5)
    (item,) = wugd.score("hungarian", table).items
    assert (item.count, item.observed) == (4, 0.75)


@pytest.mark.parametrize("header", ["input,output,frequency", "subject,stem,choice,count"])
def test_counted_allomorphs(header):
    who = "1," * header.startswith("subject")
    table = Source(f"{header}\n{who}híd,nak,3\n{who}híd,nek,1\n")
    assert wugd.fit(table, **ONLY).weights["LongI"] == pytest.approx(math.log(3), abs=1e-5)
    assert wugd.score("hungarian", table).items[0].observed == 0.75


def test_a_candidate_that_was_not_offered_takes_no_probability():
    rows = "".join(f"{k},pat,a|i,{choice}\n" for k, choice in enumerate("aaai"))
    table = Source(f"participant,stem,options,choice\n{rows}")
    (drawn,) = wugd.bootstrap(table, THREE, unit="participant", replicates=10).constraints
    fits = wugd.fit(table, THREE), wugd.fit_responses(files=table, grammar=THREE)
    weights = [drawn.weight, *(fit.weights["I"] for fit in fits)]
    assert weights == pytest.approx([math.log(3)] * 3, abs=1e-5)
    with pytest.raises(wugd.InvalidInput, match="'pat' was offered with different options"):
        wugd.fit(Source(f"{table.content}5,pat,u|i,i\n"), THREE)


@pytest.mark.parametrize(
    ("answer", "is_typed", "meant"),
    [
        ("bi", False, "sabi"),
        ("bi", True, None),
        ("\u200fSabi ", True, "sabi"),
        ("-i", False, "sapi"),
        ("sap", False, None),
        ("sapʰi", False, None),
        ("sa:pi", False, None),
    ],
)
def test_an_answer_is_not_stretched_to_a_form(answer, is_typed, meant):
    assert form_meant(answer, "sap", ["sapi", "sabi"], is_typed) == meant


def test_exported_ratings_keep_to_their_forms(tmp_path):
    name = create(tmp_path, HEAD + 'task = "rating"\n' + items(["híd", "hádél"]))
    for _ in range(6):
        own = wugd.join_experiment(name, consent=True)
        for trial in own.trials:
            ratings = {f"{trial.input}nak": len(trial.input), f"{trial.input}nek": 7}
            wugd.respond(own.participant, trial.trial, ratings=ratings)
    rated = Source(wugd.export_experiment(name, table="ratings"))
    scored = wugd.score("hungarian", rated, target="nak")
    assert {it.input: it.observed for it in scored.items} == {"híd": 3, "hádél": 5}
    for column in {}, {"rating": "rating_1"}:
        with pytest.raises(wugd.InvalidInput, match="--table ratings"):
            wugd.score("hungarian", Source(wugd.export_experiment(name)), **column)


def test_an_option_that_is_no_candidate_is_scored_as_it_is():
    rows = "".join(f"{k},pat,pata|pati|pat,{it}\n" for k, it in enumerate(["pata", "pat", "pati"]))
    model = wugd.Model(THREE, {"I": math.log(2)})
    items = wugd.score(model, Source(f"participant,stem,options,choice\n{rows}")).items
    found = {item.output: item.predicted for item in items}
    assert found == pytest.approx({"pata": 0.4, "pati": 0.2, "pat": 0.4})


def test_the_choices_of_several_languages_are_matched_alike():
    def curves(*choices):
        rows = "".join(f"{name},1,híd,{it}\n" for name, it in zip("ab", choices, strict=True))
        table = Source(f"language,participant,stem,choice\n{rows}")
        return wugd.learnability(table, grammar="hungarian", trials=10, runs=2).languages

    assert curves("nak", "Hídnek.") == curves("hídnak", "hídnek")


def test_notes_on_several_languages_are_kept():
    table = Source("language,participant,stem,choice\na,1,híd,nak\na,2,híd,\nb,1,híd,nek\n")
    found = wugd.learnability(table, grammar="hungarian", trials=10, runs=2)
    assert any("Left out 1 row" in note for note in found.notes)
    assert found.data == table.name


@pytest.mark.parametrize("operation", ["learn", "rank", "evaluate"])
def test_every_analysis_tells_what_it_left_out(door, operation):
    data = {"text": "participant,stem,choice\n1,híd,hídnak\n2,híd,\n"}
    found = door.call(operation, data=data, grammar="hungarian")
    assert any("Left out 1 row" in note for note in found["notes"])
