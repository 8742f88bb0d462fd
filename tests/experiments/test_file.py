"""Experiment files: what they pin, and what is refused."""

import math

import pytest
import wugd
from designs import HEAD, create, items, new_name, rows, silence

ONE = items(["hádél"])
CHECK = '[[checks]]\ninput = "x"\noptions = ["a", "b"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = ", r"\.toml: this is not TOML"),
        (HEAD, "no items"),
        ('model = "hungarian"\n' + ONE, "consent: Field required"),
        (HEAD + "shufle = false\n" + ONE, "shufle: there is no such field"),
        (HEAD + items(["hádél", "ha7"]), r"items\[1\], 'ha7': .*unknown segment"),
        (HEAD + ONE + 'options = ["a", "a"]', r"items\[0\].options: 'a' is listed twice"),
        (HEAD + ONE + 'options = ["hádélnak"]', "at least two options"),
        (HEAD + ONE + 'audio = "gone.wav"', "gone.wav: cannot read"),
        (HEAD + ONE + 'audio = "page.wav"', "page.wav: it is not audio"),
        (HEAD + ONE + 'option_audio = { "hádélnak" = "a.wav" }', "a recording for each"),
        (HEAD + ONE + CHECK + 'answer = "c"', r"checks\[0\].* one of a and b"),
        (HEAD + "shares = 2\n" + ONE, "share 2 of 2 would have no items"),
        (HEAD + ONE + "share = 2", r"items\[0\].share"),
        (HEAD + items(["hádél"] * 1001), "1,001 trials"),
        (HEAD + 'completion.redirect = "javascript:alert(1)"\n' + ONE, "completion.redirect"),
        (HEAD + 'origins = ["https://lab.example/page"]\n' + ONE, "not an origin"),
        (HEAD + "x = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_name_their_place(tmp_path, text, message):
    (tmp_path / "a.wav").write_bytes(silence())
    (tmp_path / "page.wav").write_text("<html><script>alert(1)</script>")
    with pytest.raises(wugd.InvalidInput, match=message):
        create(tmp_path, text)


def test_a_request_never_names_a_file_of_the_server(doors, tmp_path):
    (tmp_path / "a.wav").write_bytes(silence())
    text = HEAD + ONE + f'audio = "{tmp_path / "a.wav"}"'
    with pytest.raises(Exception, match="was not sent with it"):
        doors["rest"].call("create_experiment", text=text, name=new_name())


def test_it_keeps_its_model_when_that_is_replaced_or_deleted(tmp_path):
    model = new_name()

    def fit(a, b):
        data = f"input,output,frequency,A,B\nx,a,{a},0,0\nx,b,{b},1,0\nx,c,0,0,1\n"
        wugd.fit(wugd.Source(data), fixed={"B": 1}, save=model)

    fit(3, 1)
    expected = wugd.predict(model, "x").predictions[0].probabilities
    text = HEAD.replace("hungarian", model) + items(["x"]) + 'options = ["b", "a"]'
    name = create(tmp_path, text)
    fit(1, 1)
    wugd.delete_model(model)
    for choice in "aaaab":
        wugd.respond(wugd.join_experiment(name, consent=True).participant, 1, choice)
    row = rows(wugd.export_experiment(name))[0]
    # The choice was between two of the three candidates.
    share = expected["a"] / (expected["a"] + expected["b"])
    assert (row["model"], float(row["probability"])) == (f"{model}@1", pytest.approx(share))
    assert wugd.fit_responses(name).weights["A"] == pytest.approx(math.log(4), abs=1e-5)


def test_creating_again_never_replaces_an_experiment(tmp_path):
    name = create(tmp_path, HEAD + ONE)
    wugd.join_experiment(name, consent=True)
    assert create(tmp_path, HEAD + ONE, name=name) == name
    with pytest.raises(wugd.InvalidInput, match="already named"):
        create(tmp_path, HEAD + items(), name=name)
    copy = wugd.create_experiment(name, name=new_name())
    assert (wugd.show_experiment(name).running, copy.arrivals) == (1, 0)
    wugd.delete_experiment(name, with_participants=True)
    create(tmp_path, HEAD + items(), name=name)
    assert wugd.join_experiment(name, consent=True).total == 6
