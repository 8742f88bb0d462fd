"""A backup is one SQLite file with the store's tables, whichever database it was taken from."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from urllib.parse import quote

import sqlalchemy as sa

from wugd.errors import InvalidInput
from wugd.location import Location
from wugd.messages import in_utc
from wugd.store.database import Database
from wugd.store.keys import IS_OWNER_KEY
from wugd.store.sqlite import Connection
from wugd.store.tables import (
    experiment_files,
    job_texts,
    jobs,
    keys,
    metadata,
    models,
    sessions,
    workers,
)

_ROWS_AT_ONCE = 1000
# One row may be a whole model, a job's data or a recording.
_ROW_BY_ROW = (models, job_texts, experiment_files)
_TABLES = [table for table in metadata.sorted_tables if table not in (workers, sessions)]


def back_up(database: Database, path: Path) -> dict[str, int]:
    """The store as it is at one moment, while others go on writing. Gives each table's rows."""
    if os.path.lexists(path):
        raise InvalidInput(f"{path}: it exists; a backup never replaces a file")
    with _scratch_file(path, path.parent) as scratch:
        with _opened(scratch) as backup, backup.writing() as target, database.snapshot() as source:
            # A wrong WUGD_HOME opens a new store, and its backups would be trusted until needed.
            if not _content(source) and not _has(source, keys, ~IS_OWNER_KEY):
                raise InvalidInput(
                    f"there is nothing to back up in '{database.url.database}'; set WUGD_HOME and "
                    "WUGD_DATABASE_URL as the service has them"
                )
            counts = {table.name: _copy(table, source, target) for table in _TABLES}
        with closing(Connection(scratch)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
        scratch.rename(path)
    return counts


def restore(database: Database, path: Path) -> dict[str, int]:
    """All of a backup or none of it, into a store that has nothing but keys, which it keeps."""
    with _scratch_file(path, None) as scratch:
        # The copy is what gets migrated, if an earlier release wrote it.
        _checked_copy(path, scratch)
        with _opened(scratch) as backup, database.writing(alone=True) as target:
            if content := _content(target):
                raise InvalidInput(
                    f"'{database.url.database}' is not empty (it has {content}); restore into a "
                    "new WUGD_HOME or a new database"
                )
            with backup.writing() as source:
                _leave_out_known_keys(source, target)
                # The workers' queue is not in the backup, so these must be put on it again.
                unfinished = jobs.update().where(jobs.c.finished.is_(None))
                source.execute(unfinished.values(handed_over=False, state="queued"))
                return {table.name: _copy(table, source, target) for table in _TABLES}


def _has(connection: sa.Connection, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> bool:
    return bool(connection.scalar(sa.select(1).select_from(table).where(*conditions).limit(1)))


def _content(store: sa.Connection) -> str | None:
    """The name of something that it holds, other than keys."""
    found = (table.name for table in _TABLES if table is not keys and _has(store, table))
    return next((name.replace("_", " ") for name in found), None)


def _leave_out_known_keys(source: sa.Connection, target: sa.Connection) -> None:
    """A machine's own key has replaced its earlier one. Anybody else's may still be in use."""
    for name, digest in target.execute(sa.select(keys.c.name, keys.c.digest)):
        is_named = keys.c.name == name
        source.execute(keys.delete().where((keys.c.digest == digest) | is_named & IS_OWNER_KEY))
        if _has(source, keys, is_named):
            raise InvalidInput(
                f"the store and the backup have different keys named '{name}'; revoke the "
                "store's, and restore again"
            )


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


def _checked_copy(path: Path, copy: Path) -> None:
    """By SQLite, since a store's own file may have its latest writes in a log beside it."""
    # SQLite would not say why it cannot open one.
    path.open("rb").close()
    with (
        closing(sqlite3.connect(read_only_uri(path.resolve()), uri=True)) as original,
        closing(sqlite3.connect(copy)) as connection,
        suppress(sqlite3.DatabaseError),
    ):
        original.backup(connection)
        has_schema = connection.execute("SELECT version_num FROM alembic_version").fetchone()
        if has_schema and connection.execute("PRAGMA integrity_check").fetchone() == ("ok",):
            return
    raise InvalidInput(f"{path}: this is not a backup of wugd, or it is damaged")


def read_only_uri(path: PurePath) -> str:
    """`as_uri` would make a Windows share's server the URI's host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=ro"


def _copy(table: sa.Table, source: sa.Connection, target: sa.Connection) -> int:
    at_once = 1 if table in _ROW_BY_ROW else _ROWS_AT_ONCE
    count, query = 0, table.select().execution_options(yield_per=at_once)
    for rows in source.execute(query).mappings().partitions():
        target.execute(table.insert(), [{name: _in_utc(row[name]) for name in row} for row in rows])
        count += len(rows)
    return count


def _in_utc(value: object) -> object:
    return in_utc(value) if isinstance(value, datetime) else value
