"""The workbench's sessions, guards and pages, without a browser."""

import html
import json
import re
import shlex
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote

import httpx
import pytest
import wugd
from designs import HEAD, items, new_name
from running import command_in_process
from wugd import examples
from wugd.operations.parameters import parameters
from wugd.server.web.analyses import EXAMPLES, analyses
from wugd.server.web.ipa import LETTERS
from wugd.settings import Settings
from wugd.store import Store, sessions

DOCS = Path(__file__).parents[2] / "docs"
OWN = {"sec-fetch-site": "same-origin"}


@pytest.fixture(scope="module")
def store(server):
    return Store(Settings(home=server.home, database_url=None))


@pytest.fixture
def visitor(server):
    with httpx.Client(base_url=f"{server.url}/workbench", timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture
def member(server, visitor):
    return enter(visitor, visitor.post("/sign-in", data={"key": server.key}, headers=OWN))


def enter(visitor, reply):
    """Go on under the session's secret path."""
    visitor.base_url = reply.url.join(reply.headers["location"])
    return visitor


def test_the_printed_link_signs_in_once(server, visitor):
    link = re.search(r"\S+sign-in\S+", server.greeting)[0]
    cookie = (reply := visitor.get(link)).headers["set-cookie"].lower()
    assert all(part in cookie for part in ("httponly", "samesite=strict", "path=/workbench/~"))
    assert "hádélnak" in enter(visitor, reply).get("/").text
    assert visitor.get(link.partition("/workbench")[2]).status_code == 303
    visitor.cookies.clear()
    assert visitor.get(link).status_code == 401
    assert not visitor.cookies


@pytest.mark.parametrize("path", ["/", "/grammar", "/jobs", "/models/hungarian/file", "/nowhere"])
def test_every_page_needs_a_session(visitor, path):
    reply = visitor.get(path)
    assert reply.status_code == 401
    assert "Sign in" in reply.text
    assert "script-src 'self'" in reply.headers["content-security-policy"]


def test_neither_the_cookie_nor_its_path_opens_anything_alone(server, member):
    cookie = "; ".join(f"{name}={value}" for name, value in member.cookies.items())
    for path in "/v1/models", "/workbench/", "/workbench/~other/":
        assert server.http.get(path, headers={"cookie": cookie}).status_code == 401
    assert server.http.get(member.base_url).status_code == 401
    assert server.http.get(member.base_url, headers={"cookie": cookie}).status_code == 200


def test_signing_out_ends_the_session_on_the_server(member):
    kept = dict(member.cookies)
    member.post("/sign-out", headers=OWN)
    member.cookies = kept
    assert member.get("/").status_code == 401


def test_a_session_needs_a_key_that_may_write_and_ends_with_it(store, visitor):
    _, weak = store.keys.create("workbench-weak", "predict")
    for key in weak, "wrong", "":
        assert visitor.post("/sign-in", data={"key": key}, headers=OWN).status_code == 401
    _, secret = store.keys.create("workbench", "write")
    enter(visitor, visitor.post("/sign-in", data={"key": secret}, headers=OWN))
    assert visitor.get("/models").status_code == 200
    store.keys.revoke("workbench")
    store.keys.create("workbench", "write")
    assert visitor.get("/models").status_code == 401


def test_sessions_are_shared_through_the_database_and_expire(database, monkeypatch):
    one, other = Store(Settings()), Store(Settings())
    key, secret = one.keys.create("k", "write")
    code = one.sessions.link(secret)
    assert other.sessions.key_of(code) is None
    token = other.sessions.redeem(code)
    assert one.sessions.key_of(token).name == key.name
    assert one.sessions.redeem(code) is one.sessions.redeem(token) is None
    unused = one.sessions.link(secret)
    for lasts in "LINK_LASTS", "SESSION_LASTS":
        monkeypatch.setattr(sessions, lasts, timedelta(seconds=-1))
    assert other.sessions.redeem(one.sessions.link(secret)) is None
    assert other.sessions.key_of(one.sessions.start(secret)) is None
    one.keys.revoke("k")
    assert other.sessions.key_of(token) is other.sessions.redeem(unused) is None


@pytest.mark.parametrize(
    "headers",
    [
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "document"},
        {"sec-fetch-site": "cross-site"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {},
    ],
)
def test_a_form_from_another_origin_is_refused(server, member, headers):
    for path in "/sign-out", "/sign-in":
        assert member.post(path, data={"key": server.key}, headers=headers).status_code == 403
    assert member.post("/sign-out", headers={"origin": server.url}).status_code == 303


def test_another_origin_may_link_to_a_page_but_not_load_it(member):
    for destination, status in ("document", 200), ("image", 403), ("iframe", 403), ("empty", 403):
        headers = {"sec-fetch-site": "same-site", "sec-fetch-dest": destination}
        assert member.get("/models", headers=headers).status_code == status


def test_a_large_or_broken_form_is_refused(visitor):
    assert visitor.post("/sign-in", data={"key": "k" * (5 << 20)}, headers=OWN).status_code == 413
    broken = OWN | {"content-type": "multipart/form-data; boundary=x"}
    assert visitor.post("/sign-in", content=b"no parts", headers=broken).status_code == 422


@pytest.mark.parametrize(
    ("model", "word"),
    [("hungarian", "hádél"), ("final-devoicing", "bad"), ("lexical-stress", "tapaaˈta")],
)
def test_a_words_rows_have_the_models_probabilities_and_harmonies(member, model, word):
    page = member.get("/", params={"model": model, "words": word}).text
    rows = re.findall(r'scope="row".*?<bdi>(.*?)</bdi>(.*?)</tr>', page, re.S)
    (prediction,) = wugd.predict(model, word).predictions
    weights = wugd.load_model(model).weights
    columns = re.findall(r'class="mark"><bdi>(.*?)</bdi>', page)
    assert rows[0][0] == max(prediction.candidates, key=lambda it: it.probability).output
    for output, cells in rows:
        *marks, harmony = (float(n or 0) for n in re.findall(r'class="mark">(.*?)<', cells))
        total = sum(n * weights[name] for n, name in zip(marks, columns, strict=False))
        assert abs(harmony) == pytest.approx(total, abs=0.0051)
        for shown in re.findall(r"</progress>(.*?)<", cells):
            probability = prediction.probabilities[output]
            assert float(shown.replace("−", "-")) == pytest.approx(probability, abs=5e-4)


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/?words=h<b>", 422, "h&lt;b&gt;"),
        ("/?words=" + "hal," * 21, 422, "20 words"),
        ("/?model=none", 404, "none"),
        ("/jobs/none", 404, "none"),
        ("/experiments/none", 404, "none"),
        ("/?values=1,2", 422, "one number for each"),
        ("/?model=final-devoicing&values=1,2,3,4,5,nan", 422, "finite"),
        ("/analyses/delete_model", 404, "no such analysis"),
        ("/manual/..%2Fapp.py", 404, "no such page"),
    ],
)
def test_a_fault_is_told_on_the_page(member, path, status, message):
    reply = member.get(path)
    assert reply.status_code == status
    assert message in re.search(r'class="error".*?</p>', reply.text, re.S)[0]


@pytest.mark.parametrize("name", examples.NAMES)
def test_every_bundled_grammar_opens_in_the_editor(member, name):
    page = member.get("/grammar", params={"model": name}).text
    text = html.unescape(re.search(r"<textarea.*?>\n(.*)</textarea>", page, re.S)[1])
    assert text == examples.grammar(name).text
    assert "The grammar is sound" in page
    assert 'class="error"' not in page


def test_an_uploaded_experiment_is_named_exported_and_fitted(member):
    name = new_name()
    file = {"files": (f"{name}.toml", HEAD + items(["híd"]))}
    assert member.post("/experiments", files=file, headers=OWN).headers["location"].endswith(name)
    for choice in "hídnak", "hídnak", "hídnek":
        wugd.respond(wugd.join_experiment(name, consent=True).participant, 1, choice)
    exported = member.get(f"/experiments/{name}/responses.csv").content
    assert exported == wugd.export_experiment(name).encode("utf-8-sig")
    place = member.post(
        "/analyses/fit_responses", data={"experiment": name, "sigma": 1}, headers=OWN
    )
    job = re.search(r"/jobs/(\w+)", place.headers["location"])
    *_, status = wugd.watch_job(job[1])
    assert status.state == "succeeded"
    weights = wugd.fit_responses(name, sigma=1).weights
    assert member.get(f"{job[0]}/result.json").json()["weights"] == weights
    assert f"{weights['LongI']:.4f}" in member.get(job[0]).text


def test_a_word_list_is_ranked_as_a_job_whose_files_can_be_downloaded(member, tmp_path):
    form = {"grammar": "final-devoicing"}
    words = {"data-file": ("words.csv", "input,output\nbad,bat\nbad+a,bada\n")}
    place = member.post("/analyses/rank", data=form, files=words, headers=OWN).headers["location"]
    job = re.fullmatch(r"/workbench/~[^/]+(/jobs/(\w+))", place)
    *_, status = wugd.watch_job(job[2])
    assert status.state == "succeeded"
    strata = wugd.job_result(job[2]).strata
    shown = member.get(job[1]).text
    assert all(f"<td>{', '.join(stratum)}</td>" in shown for stratum in strata)
    assert member.get(f"{job[1]}/table-1.csv").text.splitlines()[1] == f"{strata[0][0]},1"
    assert member.get(f"{job[1]}/table-1.xlsx").content.startswith(b"PK")
    command_in_process("jobs", "show", job[2], "--report", page := tmp_path / "job.html")
    assert member.get(f"{job[1]}/report.html").content == page.read_bytes()
    assert member.get(f"{job[1]}/pictures.gif").status_code == 422
    assert member.get(f"{job[1]}/other.txt").status_code == 404


def test_an_address_outlasts_signing_in(server, visitor):
    asked = visitor.get("/models/hungarian", params={"a": "í"}).text
    place = html.unescape(re.search(r'name="next" value="(.*?)"', asked)[1])
    for own in place, "//elsewhere/":
        reply = visitor.post("/sign-in", data={"key": server.key, "next": own}, headers=OWN)
        assert re.fullmatch(rf"/workbench/~[^/]+/{re.escape(own)}", reply.headers["location"])
    assert place == "models/hungarian?a=%C3%AD"


def test_every_analysis_has_a_form_with_all_its_options_and_a_page_of_the_manual(member):
    listed = member.get("/analyses").text
    assert analyses().keys() >= {"fit", "typology", "compare", "learn_phonotactics", "wugs"}
    for name, operation in analyses().items():
        assert f'/analyses/{name}"' in listed
        page = member.get(f"/analyses/{name}").text
        shown = {it.removesuffix("-file") for it in re.findall(r' name="(.*?)"', page)}
        own = parameters(operation.request)
        assert shown >= {field for field, it in own.items() if not it.option.hidden}
        assert (DOCS / re.search(r'class="help" href=".*?/manual/([^"#]*)', page)[1]).exists()


CASES = Path(examples.__file__).with_name("cases")
COUNTED = "form,made,times,A,B\nx,a,3,1,0\nx,b,1,0,1\n"
SPOKEN = "speaker,input,output,frequency\n" + "".join(
    f"s{n},híd,hídnak,{n}\ns{n},híd,hídnek,{9 - n}\n" for n in range(1, 7)
)
RANKED = "wugd = 1\nipa = 'p a t'\n[gen]\ndelete = 'C'\n[constraints]\nMax = 'Max'\nEnd = '*C #'"


@pytest.mark.parametrize(
    ("analysis", "form", "files"),
    [
        (
            "fit",
            {"sigma": "2; A=0.5", "allow_negative": "yes", "decimal": "point"}
            | {"columns": "input=form\noutput=made\nfrequency=times"},
            {"data": ("-my data.csv", COUNTED)},
        ),
        (
            "rank",
            {"algorithm": "bcd", "classes": "Max=F\nEnd=M", "a_priori": "End >> Max"},
            {"data": ("words.csv", "input,output\npat,pa\n"), "grammar": ("own.toml", RANKED)},
        ),
        ("learn", {"plasticity": "2,0.2", "trials": "50"}, {"data": "sashi-variable.txt"}),
        ("compare", {"models": "maxent\nhg", "trials": "50"}, {"data": "sashi.txt"}),
        ("learnability", {"trials": "20", "runs": "2"}, {"languages": "sashi.txt"}),
        (
            "evaluate",
            {},
            {"data": ("d.csv", "input,output,frequency,A,B\nx,a,3,1,0\nx,b,1,0,1\n")}
            | {"weights": ("w.csv", "A,1\nB,2\n")},
        ),
        ("typology", {"grammar": "textbook-cv-typology"}, {}),
        (
            "wugs",
            {"count": "3", "must": "p", "longest": "5"},
            {"lexicon": ("words.txt", "pata\ntapa\nkapi\npika\nkita\ntipu\n")},
        ),
        (
            "learn_phonotactics",
            {"max_constraints": "2"},
            {"data": ("words.txt", "p a t a\nt a p a\nk a p i\np i k a\n")},
        ),
        (
            "fit",
            {"grammar": "hungarian", "slope": "speaker=LongI", "sigma": "5"},
            {"data": ("spoken.csv", SPOKEN)},
        ),
        ("wugs", {"grammar": "hungarian", "design": "hungarian", "seed": "3"}, {}),
    ],
)
def test_a_jobs_command_repeats_it(member, tmp_path, monkeypatch, analysis, form, files):
    sent = {
        f"{field}-file": (it, (CASES / it).read_text("utf-8")) if isinstance(it, str) else it
        for field, it in files.items()
    }
    reply = member.post(f"/analyses/{analysis}", data=form, files=sent, headers=OWN)
    assert reply.status_code == 303, re.findall(r'class="error".*', reply.text)
    job = reply.headers["location"].rpartition("/")[2]
    found = json.loads(wugd.job_result(job).to_json())
    assert 'class="error"' not in member.get(f"/jobs/{job}").text
    monkeypatch.chdir(tmp_path)
    for name, text in sent.values():
        Path(name).write_text(text, "utf-8")
    words = shlex.split(wugd.show_job(job).command)[1:]
    words.insert(len(analyses()[analysis].words), "--json")
    repeated = command_in_process(*words)
    assert repeated.returncode == 0, repeated.stderr
    repeated = json.loads(repeated.stdout)
    # The page also asks for what its pictures need.
    same = repeated.keys() - {"predictions", "runs"}
    assert {key: found[key] for key in same} == {key: repeated[key] for key in same}


@pytest.mark.parametrize(
    ("analysis", "form", "files", "message"),
    [
        ("fit", {"sigma": ";"}, {"data-file": ("d.csv", COUNTED)}, "give a value"),
        (
            "wugs",
            {"grammar": "hungarian"},
            {"design-file": ("d.toml", 'bundled = "hungarian"\nlexicon = "real.txt"')},
            "choose that file too",
        ),
    ],
)
def test_an_incomplete_form_is_refused(member, analysis, form, files, message):
    reply = member.post(f"/analyses/{analysis}", data=form, files=files, headers=OWN)
    assert reply.status_code == 422 and message in reply.text


def test_a_converted_file_is_downloaded_from_its_job(member, tmp_path):
    files = {"data-file": ("dutch.txt", (CASES / "dutch.txt").read_bytes())}
    reply = member.post("/analyses/convert", data={"to": "xlsx"}, files=files, headers=OWN)
    wugd.job_result(job := reply.headers["location"].rpartition("/")[2])
    assert f"{job}/file.xlsx" in member.get(f"/jobs/{job}").text
    (path := tmp_path / "dutch.xlsx").write_bytes(member.get(f"/jobs/{job}/file.xlsx").content)
    assert wugd.inspect(path).total_frequency == wugd.inspect(CASES / "dutch.txt").total_frequency


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_runs(member, name):
    place = member.post(f"/analyses/{name}/example", headers=OWN).headers["location"]
    assert wugd.job_result(place.rpartition("/")[2]).summary()


@pytest.mark.parametrize("field", ["grammar", "weights", "a_priori", "data"])
def test_typed_text_is_never_a_path(member, tmp_path, field):
    (path := tmp_path / "own.txt").write_text("A\t1\n")
    files = {} if field == "data" else {"data-file": ("d.csv", COUNTED)}
    reply = member.post("/analyses/evaluate", data={field: str(path)}, files=files, headers=OWN)
    assert reply.status_code == 422
    assert f'data-field="{field}"' in reply.text or "is not a name" in reply.text


def test_every_link_of_the_manual_leads_to_its_place(member):
    pages = {it.name: member.get(f"/manual/{it.name}").text for it in DOCS.glob("*.md")}
    pages |= {path: member.get(path).text for path in ("/", "/tableau", "/analyses", "/grammar")}
    for text in pages.values():
        assert " style=" not in text
        for name, anchor in re.findall(r'(?:href|src)="[^"]*/manual/([^"#]+)#?([^"]*)"', text):
            assert (DOCS / name).exists()
            assert not anchor or f'id="{unquote(anchor)}"' in pages[name]
        for source in re.findall(r'<img src="(?![^"]*/static/)([^"]*)"', text):
            assert member.get("/manual/" + source.rpartition("/manual/")[2]).status_code == 200


def test_the_editors_standard_constraints_exist(member):
    listed = re.search(r'id="standard".*?</p>', member.get("/grammar").text, re.S)[0]
    names = re.findall(r"<code>(.*?)</code>", listed)
    text = f'wugd = 1\nipa = "p a n"\nranking = "{", ".join(names)}"\n'
    text += '[gen]\nsyllables = true\nstress = "main"\nfeet = true\n'
    assert sorted(wugd.Grammar(text).constraints) == sorted(names)


def test_the_codes_for_ipa_are_praats():
    from parselmouth import praat

    letters = [it for group in LETTERS.values() for it in group]
    script = "\n".join(
        f'appendInfoLine: backslashTrigraphsToUnicode$("\\{it.code}")' for it in letters
    )
    _, printed = praat.run(script, capture_output=True)
    assert printed.split("\n")[:-1] == [it.letter for it in letters]
