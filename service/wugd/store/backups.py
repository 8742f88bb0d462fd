"""A backup is one SQLite file with the store's tables, whichever database it was taken from."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from wugd.errors import InvalidInput
from wugd.location import Location
from wugd.messages import in_utc
from wugd.store.database import Database
from wugd.store.tables import jobs, keys, metadata, sessions, workers

# Few, since one row may be a whole model or a job's data.
_ROWS_AT_ONCE = 50
_TABLES = [table for table in metadata.sorted_tables if table not in (workers, sessions)]


def back_up(database: Database, path: Path) -> dict[str, int]:
    """The store as it is at one moment, while others go on writing. Gives each table's rows."""
    if os.path.lexists(path):
        raise InvalidInput(f"{path}: it exists; a backup never replaces a file")
    with _scratch_file(path, path.parent) as scratch:
        with _opened(scratch) as backup, backup.writing() as target, database.snapshot() as source:
            counts = {table.name: _copy(table, source, target) for table in _TABLES}
        with closing(sqlite3.connect(scratch)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
        scratch.rename(path)
    return counts


def restore(database: Database, path: Path) -> dict[str, int]:
    """All of a backup or none of it, into a store that has nothing but keys, which it keeps."""
    with _scratch_file(path, None) as scratch:
        # The copy is what gets migrated, if an earlier release wrote it.
        shutil.copyfile(path, scratch)
        _check(scratch, path)
        with _opened(scratch) as backup, database.writing(alone=True) as target:
            for table in _TABLES:
                if table is not keys and target.scalar(sa.select(1).select_from(table).limit(1)):
                    raise InvalidInput(
                        f"the store is not empty (it has {table.name.replace('_', ' ')}); restore "
                        "into a new WUGD_HOME or a new database"
                    )
            with backup.writing() as source:
                for name, digest in target.execute(sa.select(keys.c.name, keys.c.digest)):
                    is_twin = (keys.c.name == name) | (keys.c.digest == digest)
                    source.execute(keys.delete().where(is_twin))
                # The workers' queue is not in the backup, so these must be put on it again.
                unfinished = jobs.update().where(jobs.c.finished.is_(None))
                source.execute(unfinished.values(handed_over=False, state="queued"))
                return {table.name: _copy(table, source, target) for table in _TABLES}


@contextmanager
def _scratch_file(path: Path, folder: Path | None) -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix=".wugd-", dir=folder) as own:
            scratch = Path(own, "backup")
            scratch.touch(mode=0o600)
            yield scratch
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from None


def _opened(path: Path) -> closing[Database]:
    url = sa.URL.create("sqlite", database=str(path))
    return closing(Database(Location(database_url=url.render_as_string())))


def _check(copy: Path, path: Path) -> None:
    with closing(sqlite3.connect(copy)) as connection, suppress(sqlite3.DatabaseError):
        has_schema = connection.execute("SELECT version_num FROM alembic_version").fetchone()
        if has_schema and connection.execute("PRAGMA integrity_check").fetchone() == ("ok",):
            return
    raise InvalidInput(f"{path}: this is not a backup of wugd, or it is damaged")


def _copy(table: sa.Table, source: sa.Connection, target: sa.Connection) -> int:
    count, query = 0, table.select().execution_options(yield_per=_ROWS_AT_ONCE)
    for rows in source.execute(query).mappings().partitions():
        target.execute(table.insert(), [{name: _in_utc(row[name]) for name in row} for row in rows])
        count += len(rows)
    return count


def _in_utc(value: object) -> object:
    return in_utc(value) if isinstance(value, datetime) else value
