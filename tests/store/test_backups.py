"""A backup of either database restores to the other, whole."""

import json
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
import wugd
from alembic import command as alembic
from alembic.config import Config
from running import command_in_process, is_private
from samples import PLURALS
from wugd.messages import in_utc
from wugd.models import Model, Reference
from wugd.settings import Settings
from wugd.store import Store, backups, migrations, tables
from wugd.store.jobs import Task
from wugd.store.keys import digest

MODEL = Model.parse(PLURALS, "plurals")


def contents(store):
    def plain(row):
        return repr([in_utc(value) if hasattr(value, "tzinfo") else value for value in row])

    with store.database.reading() as connection:
        return {
            name: sorted(map(plain, connection.execute(table.select())))
            for name, table in tables.metadata.tables.items()
        }


def fill_every_table(store):
    """With made-up rows, so that a table that is added later is tested too."""
    now = store.keys.create("first", "write")[0].created
    values = {str: "ő", int: 7, bool: True, bytes: b"\0\xff", dict: {"a": [1]}, type(now): now}
    with store.database.writing() as connection:
        for table in tables.metadata.sorted_tables:
            if table not in (tables.workers, tables.sessions):
                row = {c.name: values.get(c.type.python_type, ["a"]) for c in table.columns}
                connection.execute(table.insert().values(row))


def test_a_store_survives_a_trip_through_sqlite(database, tmp_path, request):
    store, between = Store(Settings()), Store(Settings(home=tmp_path / "b", database_url=None))
    url = database and request.getfixturevalue("postgres").new_database()
    again = Store(Settings(home=tmp_path / "c", database_url=url))
    fill_every_table(store)
    for _ in range(60):
        store.models.save("L", MODEL)
    assert backups.back_up(store.database, tmp_path / "one")["models"] == 61
    backups.restore(between.database, tmp_path / "one")
    backups.back_up(between.database, tmp_path / "two")
    backups.restore(again.database, tmp_path / "two")
    assert contents(again) == contents(between) == contents(store)
    assert again.models.load(Reference("L", 2)).export() == MODEL.export()
    assert again.models.save("L", MODEL).version == 61
    assert is_private(tmp_path / "one")


def test_a_backup_is_of_one_moment(database, tmp_path, monkeypatch):
    store, copy = Store(Settings()), backups._copy
    store.models.save("L", MODEL)

    def copy_while_others_write(table, *connections):
        count = copy(table, *connections)
        store.models.save(table.name, MODEL)
        return count

    monkeypatch.setattr(backups, "_copy", copy_while_others_write)
    counts = backups.back_up(store.database, tmp_path / "backup")
    assert (counts["models"], counts["model_names"]) == (1, 1)


def test_the_commands_keep_keys_and_queue_unfinished_jobs_again(tmp_path, monkeypatch):
    old, new = (Store(Settings(home=tmp_path / name)) for name in ("old", "new"))
    secrets = [old.keys.create("lab", "write")[1], new.keys.owner_key(tmp_path / "key")]
    job = old.jobs.add(Task("fit", "{}", 1), None, "{}")
    old.jobs.update(job, handed_over=True, state="running")
    for home, verb in [("old", "backup"), ("new", "restore")]:
        monkeypatch.setenv("WUGD_HOME", str(tmp_path / home))
        done = command_in_process(verb, tmp_path / "a?b%20", "--json")
        assert json.loads(done.stdout)["rows"]["jobs"] == 1
    assert [new.keys.find(secret).scope for secret in secrets] == ["write", "admin"]
    assert new.jobs.waiting() == [job]


def test_nothing_is_replaced_and_damage_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("WUGD_HOME", str(tmp_path / "home"))
    wugd.save_model("L", MODEL)
    file = tmp_path / "backup"
    wugd.backup(file)
    with pytest.raises(wugd.InvalidInput, match="never replaces"):
        wugd.backup(file)
    with pytest.raises(wugd.InvalidInput, match="not empty"):
        wugd.restore(file)
    for content in (b"", b"a,b\n1,2\n", file.read_bytes()[:-5000]):
        file.write_bytes(content)
        with pytest.raises(wugd.InvalidInput, match="backup: this is not a backup"):
            wugd.restore(file)
    for call in (wugd.backup, wugd.restore):
        with pytest.raises(wugd.InvalidInput, match="No such file"):
            call(tmp_path / "nowhere" / "backup")


def test_a_store_with_nothing_in_it_is_taken_for_a_mistake(database, tmp_path):
    store = Store(Settings())
    store.keys.owner_key(tmp_path / "key")
    with pytest.raises(wugd.InvalidInput, match="nothing to back up"):
        backups.back_up(store.database, tmp_path / "backup")
    store.keys.create("owner-of-the-lab", "predict")
    assert backups.back_up(store.database, tmp_path / "backup")["keys"] == 2


def test_a_key_in_the_backup_gives_way_only_to_its_own_machines(tmp_path):
    old, new = (Store(Settings(home=tmp_path / name)) for name in ("old", "new"))
    replaced, current = (store.keys.owner_key(tmp_path / "key") for store in (old, new))
    lab, _ = (store.keys.create("lab", "write")[1] for store in (old, new))
    backups.back_up(old.database, tmp_path / "backup")
    with pytest.raises(wugd.InvalidInput, match="different keys named 'lab'"):
        backups.restore(new.database, tmp_path / "backup")
    new.keys.revoke("lab")
    backups.restore(new.database, tmp_path / "backup")
    assert [bool(new.keys.find(key)) for key in (lab, current, replaced)] == [True, True, False]


def test_a_running_stores_own_file_is_restored_with_its_latest_writes(tmp_path):
    old, new = (Store(Settings(home=tmp_path / name)) for name in ("old", "new"))
    with old.database.reading() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint")
    old.models.save("L", MODEL)
    backups.restore(new.database, tmp_path / "old/wugd.sqlite")
    assert contents(new) == contents(old)


def test_a_key_from_before_scopes_can_still_do_everything(database, tmp_path):
    config, engine = Config(), sa.create_engine(f"sqlite:///{tmp_path}/old")
    config.set_main_option("script_location", migrations.__path__[0])
    with engine.begin() as config.attributes["connection"]:
        alembic.upgrade(config, "0002")
    with closing(sqlite3.connect(tmp_path / "old")) as connection, connection:
        connection.execute("INSERT INTO keys VALUES ('o', ?, '2026-01-01')", [digest("secret")])
    store = Store(Settings())
    backups.restore(store.database, tmp_path / "old")
    assert store.keys.find("secret").scope == "admin"
