"""The store keeps what it is given, whole, or not at all."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import wugd
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pytest import approx
from samples import PLURALS
from wugd.errors import InvalidInput, Unavailable
from wugd.models import Model, Reference
from wugd.settings import Settings
from wugd.store import Store, tables

MODEL = Model.parse(PLURALS, "plurals")
FORMAT_1 = Path(__file__).with_name("format_1.json")


@pytest.fixture
def store(tmp_path):
    return Store(Settings(home=tmp_path))


def execute(home, statement):
    with closing(sqlite3.connect(home / "wugd.sqlite")) as connection, connection:
        connection.execute(statement)


def test_the_migrations_make_the_declared_schema(store):
    with store.database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == tables.REVISION
        assert compare_metadata(context, tables.metadata) == []


def test_a_later_releases_database_is_left_alone(store, tmp_path):
    execute(tmp_path, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="later release"):
        Store(Settings(home=tmp_path))


def test_a_version_number_is_never_used_again(store):
    store.models.save("L", MODEL)
    store.models.delete(Reference("L"))
    assert store.models.save("L", MODEL).version == 2


def test_a_save_that_fails_halfway_changes_nothing(store, tmp_path):
    store.models.save("L", MODEL)
    execute(
        tmp_path,
        "CREATE TRIGGER full BEFORE INSERT ON models BEGIN SELECT RAISE(FAIL, 'disk full'); END",
    )
    with pytest.raises(Unavailable, match="disk full"):
        store.models.save("L", MODEL)
    execute(tmp_path, "DROP TRIGGER full")
    assert store.models.save("L", MODEL).version == 2


def test_rival_first_starts_and_saves_all_succeed(tmp_path):
    def save(_):
        return Store(Settings(home=tmp_path)).models.save("L", MODEL).version

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(save, range(12))) == list(range(1, 13))


def test_a_file_of_format_1_opens():
    [prediction] = wugd.predict(FORMAT_1, "x").predictions
    assert prediction.probabilities == approx({"a": 0.9, "b": 0.1})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.update(format_version=99), "reads version 1, not 99"),
        (lambda file: file.update(weights={}), "no value for C1"),
        (lambda file: file.pop("tableaux"), "either a grammar or tableaux"),
        (lambda file: file["tableaux"].update(outputs=["a"]), "do not agree"),
        (lambda file: file["tableaux"].update(mark_constraints=[7]), "do not follow"),
        (lambda file: file["tableaux"].update(marks_per_parse=[-1, 2]), "marks_per_parse"),
    ],
)
def test_a_damaged_file_is_refused(damage, message):
    file = json.loads(FORMAT_1.read_text())
    damage(file)
    with pytest.raises(InvalidInput, match=f"model.json: .*{message}"):
        Model.parse(json.dumps(file), "model.json")
