"""Experiment files: what they pin, and what is refused."""

import hashlib
import math

import pytest
import wugd
from designs import HEAD, create, items, new_name, rows, silence
from wugd.library.calls import call
from wugd.operations.experiments.experiments import create_experiment

ONE = items(["hádél"])
CHECK = '[[checks]]\ninput = "x"\noptions = ["a", "b"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = ", r"\.toml: this is not TOML"),
        (HEAD, "no items"),
        ('model = "hungarian"\n' + ONE, "consent: Field required"),
        (HEAD + "shufle = false\n" + ONE, "shufle: .* did you mean shuffle"),
        (HEAD + ONE + "shares = 2", r"items\[0\].shares: .* move it above"),
        (HEAD + "ratings = 7\n" + ONE, "ratings: it should be a table, with keys among scale"),
        (HEAD + 'language = "Hebrew"\n' + ONE, "language: it should be a tag"),
        (HEAD + 'frames = "A {word}"\n' + ONE, r"frames\[0\]: {word} stands for nothing"),
        (HEAD + 'task = "typed"\nframes = "Two ___"\n' + ONE, "neither shown nor heard"),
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


@pytest.mark.parametrize(
    "table",
    [
        "input,cell,batch\nhádél,BN,1\nhíd,N,1\n",
        "Items\n\nWord;Condition;Options;Notes\nhádél;BN;;a, b\n;;;\nhíd;N;hídnak | hídnek;\n",
        "stem\tcondition\toption 1\toption 2\nhádél\tBN\nhíd\tN\thídnak\thídnek\n",
    ],
)
def test_items_may_come_from_a_table(tmp_path, table):
    (tmp_path / "items.csv").write_text(table, encoding="utf-8")
    name = create(tmp_path, HEAD + 'shuffle = false\nitems = "items.csv"')
    own = wugd.join_experiment(wugd.create_experiment(name, name=new_name()).name, consent=True)
    assert [sorted(trial.options) for trial in own.trials] == [
        ["hádélnak", "hádélnek"],
        ["hídnak", "hídnek"],
    ]


def test_files_sent_without_their_folders_are_found_unless_they_clash():
    def made(*names):
        listed = "".join(f'{ONE}audio = "{name}"\n' for name in names)
        files = [{"name": "a.wav", "content": silence()}]
        return call(
            create_experiment, text=wugd.Source(HEAD + listed), name=new_name(), files=files
        )

    (trial,) = wugd.join_experiment(made("back/a.wav").name, consent=True).trials
    assert trial.audio == hashlib.sha256(silence()).hexdigest()
    with pytest.raises(wugd.InvalidInput, match=r"both sent as 'a\.wav'"):
        made("back/a.wav", "front/a.wav")


def test_an_option_of_another_word_is_pointed_out(tmp_path):
    text = HEAD + ONE + 'options = ["hádélnak", "kolénnek"]'
    (path := tmp_path / f"{new_name()}.toml").write_text(text, encoding="utf-8")
    (warning,) = wugd.create_experiment(path).warnings
    assert "does not generate 'kolénnek' for 'hádél';" in warning


def test_an_answer_in_another_spelling_is_taken_and_predicted(tmp_path):
    """A Korean suffix joins the stem's last syllable, which composes it anew."""
    grammar = 'wugd = 1\nsegments.All = "\u1100 \u1161 \u11ab \u11af"\ngen.frame = "_+X"\n'
    grammar += 'gen.allomorphs.X = "\u11ab \u11af"\nspelling.n = "\u11ab"\n'
    grammar += 'constraints.L = { rule = "*\u11af", weight = 1 }'
    (tmp_path / "g.toml").write_text(grammar, encoding="utf-8")
    listed = 'shuffle = false\nitems = ["가", { input = "가", task = "typed" }]'
    name = create(tmp_path, HEAD.replace("hungarian", "g.toml") + listed)
    own = wugd.join_experiment(name, consent=True)
    assert sorted(own.trials[0].options) == ["간", "갈"]
    for trial, choice in enumerate(["간", "가n"], 1):
        wugd.respond(own.participant, trial, choice)
    predicted = [float(row["probability"]) for row in rows(wugd.export_experiment(name))]
    assert predicted == pytest.approx([1 / (1 + math.exp(-1))] * 2)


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
