"""Paths on the command line, where the shell expands no patterns and garbles what it redirects."""

import json

import pytest
from running import command_in_process as run
from samples import otsoft
from wugd.cli import patterns

TRIAL = 'run_id,stimulus,choices,response\n{},kolén,"[""kolénnak"",""kolénnek""]",0\n'


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch, tmp_path):
    monkeypatch.setattr(patterns, "SHELL_EXPANDS", False)
    monkeypatch.chdir(tmp_path)


def test_a_constraint_is_not_a_file_pattern(tmp_path):
    tableaux = {"x": [("a", 9, 0, 0), ("b", 1, 1, 0), ("c", 3, 0, 1)]}
    (tmp_path / "DATA.TSV").write_text(otsoft(tableaux, ["*V", "Max"]))
    done = run("stepwise", "DATA.TSV", "--always", "*V", "--json")
    assert "*V" in json.loads(done.stdout)["weights"]


def test_a_pattern_for_files_is_expanded(tmp_path):
    for person in ("ann", "bo", "[b]o"):
        (tmp_path / f"{person}.csv").write_text(TRIAL.format(person), "utf-8")
    assert json.loads(run("experiment", "import", "*.csv", "--json").stdout)["answered"] == 3
    assert "[b]o" in run("experiment", "import", "[b]o.csv").stdout
    assert "*.tsv" in run("experiment", "import", "*.tsv").stderr


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    run("models", "export", "hungarian", "-o", "~/model.json")
    assert "hádélnak" in run("predict", "~/model.json", "hádél").stdout


@pytest.mark.parametrize(
    "words",
    [
        "experiment import ann.csv",
        "experiment export written",
        "models export hungarian",
        "phonotactics export grammar.txt --features chart.csv --to wugd",
    ],
)
def test_a_file_that_is_printed_can_be_written(words, tmp_path):
    (tmp_path / "ann.csv").write_text(TRIAL.format("ann"), "utf-8")
    (tmp_path / "chart.csv").write_text("segment,voice,high\nʃ,-,+\nb,+,-\n", "utf-8")
    (tmp_path / "grammar.txt").write_text("*[+voice][+high]\t(tier=default)\t2\n")
    run("experiment", "create", "hungarian", "--name", "written")
    printed, written = run(*words.split()), run(*words.split(), "-o", "out")
    assert (printed.returncode, written.returncode, written.stdout) == (0, 0, "")
    assert (tmp_path / "out").read_bytes().decode() == printed.stdout != ""
