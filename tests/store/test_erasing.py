"""A deleted participant is gone from SQLite's files, on any build, and nobody waits for it."""

import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import wugd
from designs import HEAD, create, items
from running import Server, command
from workers import until
from wugd.settings import Settings
from wugd.store import Store, purging, sqlite


@pytest.fixture
def name(tmp_path, monkeypatch):
    monkeypatch.setenv("WUGD_HOME", str(tmp_path))
    return create(tmp_path, HEAD + 'recruiter_id = "PID"\n' + items())


def join(name, number):
    return wugd.join_experiment(name, consent=True, recruiter_id=f"recruit-{number:04}")


def recruits_on_disk(home):
    # In another process, since closing a file would drop this one's locks on it.
    search = (
        "import pathlib, re, sys; files = pathlib.Path(sys.argv[1]).glob('wugd.sqlite*');"
        "content = b''.join(it.read_bytes() for it in files if not it.name.endswith('-shm'));"
        r"print(*map(int, re.findall(rb'recruit-(\d{4})', content)))"
    )
    return set(map(int, subprocess.check_output([sys.executable, "-c", search, home]).split()))


def plain_connection(home):
    """As a build without secure deletion makes it."""
    connection = sqlite3.connect(home / "wugd.sqlite", isolation_level=None)
    connection.execute("PRAGMA secure_delete = OFF")
    return closing(connection)


def test_every_connection_erases_and_waits_for_the_drive(name):
    with Store(Settings()).database.reading() as connection:
        settings = ("secure_delete", "synchronous", "fullfsync")
        assert [connection.exec_driver_sql(f"PRAGMA {it}").scalar() for it in settings] == [1, 2, 1]


def test_copies_of_rows_that_had_moved_are_erased_too(name, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "_PRAGMAS", ["secure_delete = OFF", "synchronous = OFF"])
    people = {number: join(name, number) for number in range(60)}
    for own in people.values():
        for trial in own.trials[:3]:
            wugd.respond(own.participant, trial.trial, trial.options[0])
    for number in random.Random(0).sample(sorted(people), 50):
        wugd.delete_participant(people.pop(number).participant)
    assert recruits_on_disk(tmp_path) == set(people)


def test_an_older_store_is_rebuilt_once(name, tmp_path):
    for number in range(20):
        join(name, number)
    with plain_connection(tmp_path) as old:
        old.execute("DELETE FROM participants WHERE arrival > 1")
        old.execute("PRAGMA user_version = 0")
        assert len(recruits_on_disk(tmp_path)) > 1
        Store(Settings())
        assert recruits_on_disk(tmp_path) == {0}
        rebuilds = old.execute("PRAGMA schema_version").fetchone()
        Store(Settings())
        assert old.execute("PRAGMA schema_version").fetchone() == rebuilds


def test_a_large_store_is_rebuilt_only_when_no_participant_is_at_work(name, tmp_path, monkeypatch):
    monkeypatch.setattr(purging, "_SMALL_BYTES", 0)
    _, leaver = join(name, 0), join(name, 1)
    with plain_connection(tmp_path) as other:
        rebuilds = other.execute("PRAGMA schema_version").fetchone()
        wugd.delete_participant(leaver.participant)
        assert recruits_on_disk(tmp_path) == {0}
        assert other.execute("PRAGMA schema_version").fetchone() == rebuilds
        other.execute("UPDATE participants SET active = '2000-01-01 00:00:00.000000'")
        until(lambda: other.execute("PRAGMA schema_version").fetchone() != rebuilds)


def test_deleting_during_a_backup_stalls_nobody_and_a_server_finishes_it(name, tmp_path):
    with Server(tmp_path, "--no-worker") as server, plain_connection(tmp_path) as backup:
        stayer, leaver = join(name, 0), join(name, 1)
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM participants").fetchall()
        assert command("participant", "delete", leaver.participant).returncode == 0
        for trial in stayer.trials:
            response = {"trial": trial.trial, "choice": trial.options[0]}
            path = f"/v1/participants/{stayer.participant}/responses"
            assert server.http.post(path, json=response, timeout=20).status_code == 200
        assert recruits_on_disk(tmp_path) == {0, 1}
        backup.execute("COMMIT")
        until(lambda: recruits_on_disk(tmp_path) == {0})
