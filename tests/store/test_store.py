"""The store keeps what it is given, whole, or not at all."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
import wugd
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pytest import approx
from samples import PLURALS
from wugd.errors import Cancelled, InvalidInput, Unavailable
from wugd.models import Model, Reference
from wugd.settings import Settings
from wugd.store import Store, tables
from wugd.store.jobs import Task

MODEL = Model.parse(PLURALS, "plurals")
FORMAT_1 = Path(__file__).with_name("format_1.json")


@pytest.fixture
def store(database):
    return Store(Settings())


def execute(store, statement):
    with store.database.writing() as connection:
        connection.execute(sa.text(statement))


def test_the_migrations_make_the_declared_schema(store):
    with store.database.reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == tables.REVISION
        assert compare_metadata(context, tables.metadata) == []


def test_a_later_releases_database_is_left_alone(store, tmp_path):
    execute(store, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="later release"):
        Store(Settings(home=tmp_path))


def test_a_version_number_is_never_used_again(store):
    store.models.save("L", MODEL)
    store.models.delete(Reference("L"))
    assert store.models.save("L", MODEL).version == 2


def test_a_save_that_fails_halfway_changes_nothing(store):
    store.models.save("L", MODEL)
    execute(store, "CREATE UNIQUE INDEX one_version ON models (name)")
    with pytest.raises(Unavailable, match=r"(?i)unique constraint"):
        store.models.save("L", MODEL)
    execute(store, "DROP INDEX one_version")
    assert store.models.save("L", MODEL).version == 2


def test_rival_first_starts_and_saves_all_succeed(database, tmp_path):
    def save(_):
        return Store(Settings(home=tmp_path)).models.save("L", MODEL).version

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(save, range(12))) == list(range(1, 13))


def test_each_machine_replaces_only_its_own_key(store, tmp_path):
    files = [tmp_path / machine / "key" for machine in ("one", "two")]
    for file in files:
        file.parent.mkdir()
    keys = [store.keys.owner_key(file) for file in files]
    files[1].unlink()
    keys.append(store.keys.owner_key(files[1]))
    assert [store.keys.find(key) is not None for key in keys] == [True, False, True]


def test_a_job_that_was_cancelled_saves_nothing(store):
    job = store.jobs.add(Task("fit", "{}", 1), None, "{}")
    store.jobs.cancel(job)
    with pytest.raises(Cancelled):
        store.for_job(job).models.save("L", MODEL)
    assert store.models.summaries() == []


def test_a_file_of_format_1_opens():
    [prediction] = wugd.predict(FORMAT_1, "x").predictions
    assert prediction.probabilities == approx({"a": 0.9, "b": 0.1})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.update(format_version=99), "reads versions 1 to 2, not 99"),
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
