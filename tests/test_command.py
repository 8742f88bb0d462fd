"""What the command prints for people."""

import subprocess
import sys

import pytest
import wugd
from running import WUGD, command
from running import command_in_process as run
from samples import otsoft
from wugd import InvalidInput
from wugd.cli.commands import root
from wugd.cli.help import Command
from wugd.library.values import constraint_values
from wugd.operations import all_operations
from wugd.operations.induction.phonotactics.score import ScorePhonotacticsResult


def test_predictions_are_a_table():
    assert command("predict", "hungarian", "hádél").stdout.splitlines() == [
        "Input  Output    Probability",
        "-----  --------  -----------",
        "hádél  hádélnak       0.7595",
        "       hádélnek       0.2405",
    ]


def test_a_fit_shows_labels_whole_and_warns_on_standard_error(tmp_path):
    name = "Ident[place]/onset of a stressed syllable, " * 4 + "[bold]"
    path = tmp_path / "data.txt"
    path.write_text(otsoft({"an pa": [("am pa", 9, 0, 0), ("ampa", 1, 1, 0)]}, [name, "Idle"]))
    done = run("fit", path, "--predictions")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert {
        f"{name} 2.1972 1.0541 0.5252 to 5.1115 0.0033",
        "an pa am pa 0.9000 0.9000 9",
        "Log likelihood -3.2508",
    } <= set(lines)
    assert done.stderr.startswith("Warning: Never violated")


def test_inputs_and_tableaux_come_from_files(tmp_path):
    (tmp_path / "words.txt").write_text("híd\nbab\n")
    assert "babnek" in run("tableau", "hungarian", "--words", tmp_path / "words.txt").stdout
    (tmp_path / "seen.txt").write_text(otsoft({"x": [("a", 3, 0, 0), ("b", 1, 1, 0)]}, ["A", "B"]))
    (tmp_path / "new.txt").write_text(otsoft({"y": [("c", 0, 0, 0), ("d", 0, 0, 2)]}, ["B", "A"]))
    run("fit", tmp_path / "seen.txt", "--save", "from-files")
    assert "0.9000" in run("predict", "from-files", "--tableaux", tmp_path / "new.txt").stdout


def test_an_export_does_not_overwrite(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("precious")
    done = run("models", "export", "hungarian", path)
    assert (done.returncode, path.read_text()) == (2, "precious")


def test_a_missing_file_is_named():
    done = command("fit", "no/such.txt", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("wugd: no/such.txt: ")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("predict Hungarain bab", "did you mean 'hungarian'?"),
        ("predict versioned@9 bab", "the versions of versioned are 1"),
        ("predict absent.json bab", "and no file"),
        ("predict hungarian words.txt", "write --words words.txt"),
        ("predict hungarian h\udce1d", "'h?d' is not in UTF-8"),
        ("predict hungarian bab -o folder.csv", "it is a folder"),
        (f"predict hungarian bab -o {'x' * 300}.csv", "cannot write the file"),
        ("rank words.txt --hasse absent/a.svg", "no such folder"),
    ],
)
def test_wrong_usage_is_explained(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WUGD_HOME", str(tmp_path))
    monkeypatch.delenv("WUGD_DATABASE_URL", raising=False)
    (tmp_path / "words.txt").write_text("bab\n")
    (tmp_path / "folder.csv").mkdir()
    if "@" in words:
        wugd.save_model("versioned", "hungarian")
    done = run(*words.split())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_a_closed_pipe_ends_the_command_quietly(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    words = [*WUGD, "predict", "hungarian", "bab", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_help_names_values_and_not_types():
    lines = [line.split("  ")[1] for line in run("fit", "-h").stdout.splitlines() if "  -" in line]
    assert {"--per-input", "--seed N", "--method lbfgs|cg|newton", "--save NAME"} <= set(lines)


def test_values_for_constraints():
    given = ["10", "Agree(back,local)=2,Max=−1", "ta=Heavy=1e3"]
    by_name = {"Agree(back,local)": 2, "Max": -1, "ta=Heavy": 1000}
    assert constraint_values("--mu", given) == {"default": 10, "by_name": by_name}
    for text in ("1,x", "Max=0,5", "Max="):
        with pytest.raises(InvalidInput, match="--mu"):
            constraint_values("--mu", [text])


def test_a_command_loads_only_what_it_runs(tmp_path):
    run("models", "import", "hungarian", "lean")
    words = "predict", "lean", "bab", "-o", tmp_path / "predicted.csv"
    listed = command(*words, PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = {line.rpartition("| ")[2].strip() for line in listed.splitlines()}
    assert "sqlalchemy" in loaded
    assert (
        not {
            "alembic",
            "numpy",
            "pydantic_settings",
            "rich.console",
            "wugd.operations.learning.learn",
        }
        & loaded
    )


def test_a_command_leaves_the_store_in_one_file(tmp_path):
    done = command(
        "models", "import", "hungarian", "L", WUGD_HOME=str(tmp_path), WUGD_DATABASE_URL=""
    )
    assert (done.returncode, [it.name for it in tmp_path.iterdir()]) == (0, ["wugd.sqlite"])


def test_every_command_is_reached_and_has_our_help():
    def leaves(command):
        below = getattr(command, "commands", None)
        return [leaf for it in below.values() for leaf in leaves(it)] if below else [command]

    reached = leaves(root)
    assert len(reached) == sum(bool(it.command) for it in all_operations()) + 6
    assert {type(leaf) for leaf in reached} == {Command}
    for leaf in reached:
        describe = leaf.describe or (lambda _: None)
        silent = [it.name for it in leaf.params if not (it.help or describe(it.name))]
        assert silent in ([], ["attached"]), leaf.name


def test_the_library_loads_no_server():
    program = "import sys, wugd; wugd.predict('hungarian', 'bab'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"fastapi", "grpc", "sqlalchemy", "numpy", "matplotlib"} & set(loaded)


@pytest.mark.parametrize(("analysis", "heading"), [("drop-one", "χ²"), ("stepwise", "Weight")])
def test_an_analysis_writes_its_own_table_in_any_format(analysis, heading, tmp_path):
    path, output = tmp_path / "data.txt", tmp_path / "result.md"
    path.write_text(otsoft({"x": [("a", 90, 0, 0), ("b", 10, 1, 0)]}, ["Needed", "Idle"]))
    assert run(analysis, path, "-o", output).returncode == 0
    header, _, *rows = output.read_text().splitlines()
    assert heading in header and any("Needed |" in row for row in rows[:2])


def test_a_gap_does_not_cost_a_table_its_column(tmp_path):
    scores = [{"form": "a", "penalty": 1}, {"form": "b", "penalty": 2, "label": "odd"}]
    scores[0]["log_probability"] = -3
    wugd.write(ScorePhonotacticsResult(scores=scores), tmp_path / "scores.csv")
    assert (tmp_path / "scores.csv").read_text().splitlines() == [
        "form,label,penalty,log_probability",
        "a,,1,-3",
        "b,odd,2,",
    ]
    with pytest.raises(InvalidInput, match="no table"):
        wugd.write(ScorePhonotacticsResult(scores=[]), tmp_path / "scores.csv")


def test_a_name_too_long_for_a_path_is_refused():
    done = run("predict", "m" * 300, "bab")
    assert done.returncode == 2 and "is not a name" in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_is_utf_8_whatever_the_locale(encoding):
    done = command("predict", "hungarian", "fűző", PYTHONIOENCODING=encoding)
    assert done.returncode == 0 and "fűzőnek" in done.stdout


@pytest.mark.parametrize("flag", ["-o", "--output="])
def test_data_are_not_overwritten_however_the_output_is_named(flag, tmp_path):
    text = otsoft({"x": [("a", 3, 0), ("b", 1, 1)]})
    (path := tmp_path / "data.txt").write_text(text)
    assert (run("fit", path, f"{flag}{path}").returncode, path.read_text()) == (2, text)


def test_a_result_that_cannot_be_written_is_still_shown(tmp_path):
    (path := tmp_path / "data.txt").write_text(otsoft({"x": [("a", 3, 0), ("b", 1, 0.5)]}))
    done = run("fit", path, "-o", tmp_path / "fitted.OTGrammar")
    assert done.returncode == 2 and "whole numbers" in done.stderr
    assert "2.1972" in done.stdout


def test_a_ranking_is_written_as_tableaux(tmp_path):
    (path := tmp_path / "data.txt").write_text(otsoft({"x": [("a", 1, 1, 0), ("b", 0, 0, 1)]}))
    run("rank", path, "-o", output := tmp_path / "ranked.md")
    header, _, winner, loser = output.read_text("utf-8").splitlines()
    assert header.endswith("| C2 | C1 |") and "☞" in winner and "!" in loser
