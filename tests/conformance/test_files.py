"""Files are read and written alike through every door."""

import base64
import json

import pytest
import wugd
from doors import Refused
from pytest import approx
from python_calamine import CalamineWorkbook
from running import command_in_process
from samples import PLURALS, data, otsoft

TABLEAUX = {"x": [("a", 9, 0, 1), ("-b", 1, 1, 1)]}
SMALL = data(TABLEAUX, ["A", "B"])


def converted(door, to, **request):
    result = door.call("convert", to=to, **{"data": SMALL} | request)
    content = result.get("content")
    # A door that speaks JSON gives bytes in base64.
    if text := result.get("text"):
        return text
    return content if content[:2] == b"PK" else base64.b64decode(content, validate=True)


def test_inspect(door):
    found = door.call("inspect", data=SMALL)
    assert (found["kind"], found["layout"], found["constraints"]) == (
        "tableaux",
        "OTSoft",
        ["A", "B"],
    )
    assert (found["inputs"], found["candidates"], found["total_frequency"]) == (1, 2, 10)
    words = door.call(
        "inspect", data={"text": "stem,s,z\nbat,2,0\nbad,0,0\n"}, grammar_text=PLURALS
    )
    assert (words["inputs"], words["candidates"], words["total_frequency"]) == (2, 4, 2)


@pytest.mark.parametrize(
    ("text", "options", "kind", "key", "value"),
    [
        (",voice\np,-\nb,+\n", {}, "chart", "segments", {"p": "-", "b": "+"}),
        ("A\tM\n", {}, "classes", "classes", {"A": "markedness"}),
        ("\tA\tB\nA\t\t1\nB\n", {}, "rankings", "rankings", ["A >> B"]),
        ("name,weight\nA,2\n", {}, "weights", "weights", {"A": 2}),
        ("A\t1\t4\n", {"prior_spread": "variance"}, "prior", "sigma", {"A": 2}),
        ("a b\t3\nb\n", {"kind": "words"}, "words", "total_frequency", 4),
        (PLURALS, {}, "grammar", "weights", {"AgreeVoiced": 2, "AgreeVoiceless": 1}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_other_kinds_of_file(door, text, options, kind, key, value):
    found = door.call("inspect", data={"text": text}, **options)
    assert (found["kind"], found[key]) == (kind, value)


def test_a_workbook_goes_out_and_comes_back(door):
    content = converted(door, "xlsx", weights={"A": 0.1, "B": 2})
    found = door.call("inspect", data={"content": content, "sheet": "wugd", "range": "A1:D4"})
    assert (found["range"], found["weights"], found["total_frequency"]) == ("A1:D4", {"A": 0.1}, 10)
    with pytest.raises(Refused, match="no sheet is named 'S'"):
        door.call("inspect", data={"content": content, "sheet": "S"})


def test_a_praat_grammar_with_its_distribution(door):
    pair = {
        "text": converted(door, "praat"),
        "distribution": {"text": converted(door, "praat-distribution")},
    }
    assert (
        converted(door, "csv", data=pair) == "Input,Output,Frequency,A,B\nx,a,9,0,1\nx, -b,1,1,1\n"
    )
    assert "no frequencies" in door.call("convert", data=SMALL, to="praat")["warnings"][0]


def test_typesetting(door):
    text = converted(door, "markdown", weights_file={"text": "A\t2.196\nB\t0\n"}, digits=2)
    assert "| ☞ | a |  | 1 | 0.00 | 0.90 | 9 |" in text
    with pytest.raises(Refused, match="weights: hg needs one for each constraint"):
        door.call("convert", data=SMALL, to="latex", framework="hg")


def test_a_decimal_mark_and_an_encoding(door):
    content = "input;output;count;A\nx;ñ;1,234;1\n".encode("mac-roman")
    with pytest.raises(Refused, match=r"could be 1234 or 1.234"):
        door.call("inspect", data={"content": content})
    file = {"content": content, "decimal": "comma", "encoding": "mac-roman"}
    assert "x,ñ,1.2340,1" in converted(door, "csv", data=file)


def test_a_prior_file(door):
    prior = {"text": "B\t3\t2\nA\t0\t2\n", "name": "p.txt"}
    fit = door.call("fit", data=SMALL, prior=prior, prior_spread="maxent-grammar-tool")
    assert fit["weights"] == approx({"A": 1.24159, "B": 3}, abs=1e-5)
    with pytest.raises(Refused, match=r"p\.txt: nothing says what its third column is"):
        door.call("fit", data=SMALL, prior=prior)
    with pytest.raises(Refused, match=r"p\.txt: no constraint is named 'Z'"):
        door.call("fit", data=SMALL, prior=prior | {"text": "Z\t0\t1\n"}, prior_spread="sigma")
    partial = {"text": "name,mu,sigma\nB,3,1\n"}
    assert "does not list A" in door.call("fit", data=SMALL, prior=partial)["warnings"][-1]
    filled = door.call("fit", data=SMALL, prior=partial, sigma=1)
    assert filled["weights"] == approx(fit["weights"], abs=1e-5)


def test_a_weights_file(door):
    by_file = door.call("evaluate", data=SMALL, weights_file={"text": "B\t1\nA\t2\n"})
    assert by_file == door.call("evaluate", data=SMALL, weights=[2, 1])


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(otsoft(TABLEAUX, ["A", "B"]))
    (tmp_path / "g.toml").write_text(PLURALS)
    return tmp_path


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "xlsx", "OTGrammar"])
def test_fitted_weights_are_written_in_full(files, ending):
    done = command_in_process("fit", "in.txt", "--sigma=1", "--json", f"--output=w.{ending}")
    assert wugd.read_weights(f"w.{ending}") == json.loads(done.stdout)["weights"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("evaluate in.txt --weights 0,0 -o o.csv", "input,output,probability,frequency\nx,a,0.5,9"),
        ("evaluate in.txt --weights 2,1 --framework ot -o o.md", r"|  | -b | \*! | \* |"),
        ("fit in.txt --sigma 1 -o o.tex", r"\wugdwinner & a"),
        ("predict g.toml bad -o o.html", "0.8808"),
        ("tableau g.toml bad -o o.txt", "bad\tbads\t0\t1\t0"),
        ("rank in.txt --most-frequent -o o.csv", "constraint,stratum\nA,1"),
        ("rank in.txt --most-frequent -o o.md", "| ☞ | a |"),
        ("learn in.txt --trials 10 -o o.tsv", "weight\nA\t"),
        ("typology in.txt -o o.csv", "language,input,winner\n1,x,a"),
        ("typology in.txt -o o.md", "| Never win |\n| :-- |\n| /x/ → -b |"),
        ("bounding in.txt -o o.csv", "x, -b,"),
        ("convert in.txt o.tsv", "Input\tOutput"),
    ],
)
def test_results_as_files(files, command, expected):
    done = command_in_process(*command.split())
    assert done.returncode == 0, done.stderr
    assert expected in (files / command.split()[-1]).read_text("utf-8")


def test_a_typologys_workbook_lists_what_never_wins(files):
    command_in_process("typology", "in.txt", "-o", "o.xlsx")
    book = CalamineWorkbook.from_path(files / "o.xlsx")
    sheet = book.get_sheet_by_index(1, load_merged_cells=False)
    assert sheet.to_python() == [["input", "never wins"], ["x", "-b"]]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit in.txt -o ./in.txt", "also reads that file"),
        ("convert in.txt in.txt", "also reads that file"),
        ("fit in.txt -o o.doc", "its ending names no format"),
        ("fit in.txt -o nowhere/o.csv", "no such folder"),
        ("evaluate in.txt --weights none.txt", "none.txt: cannot read the file"),
    ],
)
def test_a_bad_path_changes_nothing(files, command, message):
    done = command_in_process(*command.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert (files / "in.txt").read_text() == otsoft(TABLEAUX, ["A", "B"])


def test_convert_replaces_a_file_of_the_same_kind_only_when_told_to(files):
    (other := files / "other.txt").write_text("a month's work")
    done = command_in_process("convert", "in.txt", "other.txt")
    assert (done.returncode, other.read_text()) == (2, "a month's work")
    done = command_in_process("convert", "in.txt", "-o", "other.txt", "--weights=1,2")
    assert wugd.read_tableaux(other).constraints == ["A", "B"]
    assert "no place for the weights" in done.stderr
    for _ in range(2):
        assert command_in_process("convert", "in.txt", "paper.tex").returncode == 0


def test_inspect_prints_what_it_assumed(files):
    (files / "signs.csv").write_text("input,output,count,A\nx,a,1,-1\nx,b,0,0\n")
    assert "−1 is read as one violation" in command_in_process("inspect", "signs.csv").stdout


def test_a_bundled_grammar_without_weights_converts_its_tableaux(door):
    words = {"text": "input\toutput\nL L\tL1 L\n"}
    result = door.call("convert", data=words, grammar="metrical-stress", to="csv")
    assert len(result["text"].splitlines()) == 1 + 6
