"""While the database is stalled or full, the service answers what it can and names the cause."""

import sys
from time import sleep

import psutil
import pytest
import wugd
from designs import HEAD, create, items
from running import Server, predicting
from samples import PLURALS
from workers import until
from wugd.errors import Unavailable, Unreachable
from wugd.models import Model
from wugd.settings import Settings
from wugd.store import Store, postgresql, sqlite

on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


@on_postgresql
def test_loaded_models_answer_while_postgresql_is_paused(database, postgres, tmp_path):
    wugd.save_model("private", Model.parse(PLURALS, "plurals"))
    name, log = create(tmp_path, HEAD + items()), tmp_path / "log"
    with log.open("w") as errors, Server(tmp_path, log=errors) as server:
        before = predicting(server, "private", **server.authorization)
        with postgres.paused():
            # Past the time for which the key and the model are trusted.
            sleep(0.6)
            assert predicting(server, "private", **server.authorization) == before
            joining = f"/v1/experiments/{name}/participants"
            for reply in (
                server.http.get("/readyz"),
                server.http.post(joining, json={"consent": True}),
                server.http.get("/v1/models", headers={"authorization": "Bearer unknown"}),
            ):
                assert reply.status_code == 503
                assert "the database is out of reach" in reply.text
            assert predicting(server, "private", **server.authorization) == before
        until(lambda: server.http.get("/readyz").status_code == 200)
        assert server.http.post(joining, json={"consent": True}).is_success
    assert before[0] == 200
    assert "the database is out of reach: connection timeout expired" in log.read_text()


@on_postgresql
def test_a_statement_has_a_deadline(database, postgres, monkeypatch):
    store = Store(Settings())
    with monkeypatch.context() as patch:
        patch.setattr(postgresql, "_STATEMENT_SECONDS", 0.2)
        with pytest.raises(Unreachable), store.database.reading() as connection, postgres.paused():
            connection.exec_driver_sql("SELECT 1")
    store.database.check()


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the files of another process")
def test_a_server_that_cannot_write_is_not_ready_and_logs_why(tmp_path):
    def save():
        return server.http.put("/v1/models/L", json={"text": PLURALS}, headers=server.authorization)

    log = tmp_path / "log"
    with log.open("w") as errors, Server(tmp_path, "--no-worker", log=errors) as server:
        process = psutil.Process(server.process.pid)
        unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (100_000, unlimited[1]))
        until(lambda: save().status_code == 503)
        reply = server.http.get("/readyz")
        assert reply.status_code == 503
        assert "the database cannot be written, perhaps for lack of disk space" in reply.text
        assert predicting(server, "hungarian")[0] == 200
        process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        assert server.http.get("/readyz").status_code == 200
        assert save().is_success
    assert log.read_text().count("cannot be written") in (1, 2)


def test_a_full_disk_is_noticed_before_any_write(tmp_path, monkeypatch):
    store = Store(Settings(home=tmp_path))
    monkeypatch.setattr(sqlite.SQLite, "free_bytes", lambda _: 4096)
    with pytest.raises(Unavailable, match="its disk is full"):
        store.database.check()


@on_postgresql
def test_postgresqls_full_disk_is_remembered_until_a_write_succeeds(database):
    store = Store(Settings())
    refuse = """
        CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE disk_full; END';
        CREATE EVENT TRIGGER disk ON ddl_command_start EXECUTE FUNCTION refuse()
    """
    with store.database.writing() as connection:
        connection.exec_driver_sql(refuse)
    with pytest.raises(Unavailable), store.database.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE more ()")
    with pytest.raises(Unavailable, match=r"cannot be written.*disk_full"):
        store.database.check()
    with store.database.writing() as connection:
        connection.exec_driver_sql("DROP EVENT TRIGGER disk")
    store.database.check()
