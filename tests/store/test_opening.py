"""A database either works, or is refused on opening with the cause."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest
import sqlalchemy as sa
import wugd
from designs import HEAD, create, items
from postgres import free_ports
from workers import Workers, drawn_directly, submit_draws, until
from wugd.errors import InvalidInput, Unavailable
from wugd.settings import Settings
from wugd.store import Store, backups


def runs_a_job(folder):
    job, workers = submit_draws(folder / "steps.log"), Workers()
    worker = workers.start()
    try:
        until(lambda: wugd.show_job(job).finished or not worker.is_alive())
    finally:
        workers.kill_all()
    return wugd.show_job(job).result["numbers"] == drawn_directly()


def test_an_old_sqlite_is_refused_with_the_version_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(Unavailable, match=r"has SQLite 3\.34\.1, and the store needs 3\.35"):
        Store(Settings(home=tmp_path))


@pytest.mark.parametrize(
    "url",
    [
        "mysql://wugd:secret@127.0.0.1/wugd",
        "postgresql://wugd:secret@127.0.0.1:x/wugd",
        "postgresql://wugd:secret@127.0.0.1:1,127.0.0.1:x/wugd",
        "postgresql://wugd:secret/wugd",
        "host=127.0.0.1 password=secret",
        "sqlite://",
        "sqlite:///:memory:",
    ],
)
def test_a_url_that_cannot_serve_is_refused_without_its_password(url):
    with pytest.raises(InvalidInput, match="WUGD_DATABASE_URL") as refusal:
        Store(Settings(database_url=url))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_cannot_hold_ipa_is_refused(postgres, encoding):
    with pytest.raises(InvalidInput, match=f"is in {encoding}, and wugd needs UTF8"):
        Store(Settings(database_url=postgres.new_database(encoding)))


@pytest.mark.parametrize(
    "shape",
    [
        "postgres://{user}@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "postgresql://{user}@/{name}?host=127.0.0.1:{closed}&host=127.0.0.1:{port}",
        "postgresql://{user}@127.0.0.1:{port}?dbname={name}",
        "postgresql://{user}@127.0.0.1:{port}",
    ],
)
def test_each_of_postgresqls_ways_to_name_a_database_works(postgres, shape, tmp_path, monkeypatch):
    # Without a name, it is the user's.
    url = sa.make_url(postgres.new_database(name=None if "{name}" in shape else "wugd"))
    parts = {"user": f"wugd:{url.password}", "port": url.port, "name": url.database}
    monkeypatch.setenv("WUGD_DATABASE_URL", shape.format(closed=next(free_ports()), **parts))
    assert runs_a_job(tmp_path)


def test_pgbouncer_in_transaction_mode_works(postgres, tmp_path, monkeypatch):
    def take_part(_):
        own = wugd.join_experiment(name, consent=True)
        for trial in own.trials:
            wugd.respond(own.participant, trial.trial, trial.options[0])

    with postgres.behind_pgbouncer(postgres.new_database()) as url:
        monkeypatch.setenv("WUGD_DATABASE_URL", url)
        name = create(tmp_path, HEAD + items())
        with ThreadPoolExecutor(6) as threads:
            list(threads.map(take_part, range(24)))
        # Enough in one transaction for the driver to prepare them, if it may.
        for _ in range(4):
            with Store(Settings()).database.writing() as connection:
                assert [connection.scalar(sa.select(k)) for k in range(9)] == list(range(9))
        assert runs_a_job(tmp_path)
        assert wugd.backup(tmp_path / "backup")["trials"] == 24 * 6


def test_a_backup_on_a_windows_share_has_no_host_in_its_uri():
    path = PureWindowsPath(r"\\server\lab\50% #1?.sqlite")
    uri = urlsplit(backups.read_only_uri(path))
    assert (uri.netloc, unquote(uri.path), uri.query) == ("", str(path), "mode=ro")
