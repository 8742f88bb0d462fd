"""Connections, transactions and migrations."""

import logging
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from wugd.errors import InvalidInput, Unavailable, Unreachable
from wugd.location import Location
from wugd.store.purging import Purger
from wugd.store.sqlite import SQLite
from wugd.store.tables import REVISION, participants

if TYPE_CHECKING:
    from wugd.store.postgresql import PostgreSQL

# A connection beyond the pool's size is opened anew each time.
_ENGINE = {"hide_parameters": True, "pool_size": 10, "max_overflow": 5}
_IDLE_AFTER = timedelta(minutes=2)
# Small writes may still fit in the pages that a full disk has already given to the database.
_TEST_BYTES = 256 << 10

_log = logging.getLogger("wugd.store")
# Outside a server or a worker, the caller has the error and needs no second copy.
_log.addHandler(logging.NullHandler())


class Database:
    """Opens the database and brings its schema up to date."""

    def __init__(self, location: Location) -> None:
        self._backend = backend = _backend(location)
        self._purger = Purger(backend, _is_idle) if isinstance(backend, SQLite) else None
        self._has_failed_to_write = False
        # Closing folds SQLite's log into its file, which can then be copied alone.
        weakref.finalize(self, backend.engine.dispose)
        try:
            with self.reading() as connection:
                backend.inspect(connection)
            if self._revision() != REVISION:
                self._migrate()
        except Unavailable as error:
            if not isinstance(cause := error.__cause__, DBAPIError):
                raise
            # Whoever opens the database needs the cause. The service's callers are not told it.
            file = f" {backend.url.database}" if self.is_sqlite else ""
            raise type(error)(f"cannot open the database{file}: {cause.orig}") from None
        self.url, self.connect_args = backend.url, backend.connect_args
        """For a library that makes connections of its own."""
        if self._purger:
            self._purger.purge()

    @property
    def is_sqlite(self) -> bool:
        return isinstance(self._backend, SQLite)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._backend.connect() as connection:
                yield connection
        except DataError as error:
            raise InvalidInput(f"the database cannot take this value: {error.orig}") from None
        except (DBAPIError, PoolTimeout) as error:
            raise self._failure(error) from error

    @contextmanager
    def writing(self, alone: bool = False) -> Iterator[sa.Connection]:
        """All of it is on disk afterwards, or none of it. Those that write `alone` take turns."""
        with self._backend.write_lock(), self.reading() as connection, connection.begin():
            self._backend.begin_writing(connection, alone)
            yield connection

    @contextmanager
    def erasing(self) -> Iterator[sa.Connection]:
        """Writing that deletes people's data, which must leave no trace in SQLite's files."""
        with self.writing() as connection:
            yield connection
            if self._purger:
                self._purger.mark(connection)
        if self._purger and not self._purger.purge():
            self.keep_purging()

    def keep_purging(self) -> None:
        """For a process that lasts: finish the erasing that others had to put off."""
        if self._purger:
            self._purger.watch()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """All of its queries see the same moment, and no writer waits for it."""
        with self.reading() as connection, connection.begin():
            connection.exec_driver_sql(self._backend.BEGIN_SNAPSHOT)
            yield connection

    def check(self) -> None:
        """Raise the cause, if it cannot be read and written."""
        if self._backend.is_disk_full():
            _report(cause := "the database cannot be written: its disk is full")
            raise Unavailable(cause)
        if self._revision() != REVISION:
            raise Unavailable("the database no longer has this release's schema")
        if self._has_failed_to_write:
            self._test_writing()
            self._has_failed_to_write = False

    def close(self) -> None:
        if self._purger:
            self._purger.close()
        self._backend.engine.dispose()

    def _failure(self, error: DBAPIError | PoolTimeout) -> Unavailable:
        # Its later lines may quote a row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        if isinstance(error, PoolTimeout) or self._backend.is_transient(error):
            _report(f"the database is out of reach: {cause}")
            return Unreachable()
        message = f"the database failed: {cause}"
        if self._backend.is_unwritable(error):
            self._has_failed_to_write = True
            message = f"the database cannot be written, perhaps for lack of disk space: {cause}"
        _report(message)
        return Unavailable(message)

    def _test_writing(self) -> None:
        table = sa.Table("write_test", sa.MetaData(), sa.Column("content", sa.LargeBinary))
        with self.writing(alone=True) as connection:
            table.create(connection)
            connection.execute(table.insert(), {"content": os.urandom(_TEST_BYTES)})
            table.drop(connection)

    def _revision(self) -> str | None:
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            revision: str | None = connection.scalar(
                sa.text("SELECT version_num FROM alembic_version")
            )
            return revision

    def _migrate(self) -> None:
        from alembic import command, util
        from alembic.config import Config

        if self.is_sqlite:
            # Readers then go on while a model is being saved. A rival start may hold the lock,
            # and then sets the mode itself.
            with suppress(Unavailable), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        config = Config()
        scripts = Path(__file__).parent / "migrations"
        config.set_main_option("script_location", str(scripts).replace("%", "%%"))
        with self.writing(alone=True) as config.attributes["connection"]:
            try:
                command.upgrade(config, "head")
            except util.CommandError:
                raise Unavailable("a later release of wugd wrote this database; upgrade") from None


def _backend(location: Location) -> "SQLite | PostgreSQL":
    if not (url := location.database_url):
        path = location.private_home() / "wugd.sqlite"
        if not path.exists():
            path.touch(mode=0o600)
        return SQLite(sa.URL.create("sqlite", database=str(path)), **_ENGINE)
    kind = url.partition("://")[0].partition("+")[0]
    try:
        if kind == "sqlite":
            return SQLite(url, **_ENGINE)
        if kind in ("postgres", "postgresql"):
            from wugd.store.postgresql import PostgreSQL

            return PostgreSQL(url, **_ENGINE)
        raise ArgumentError("it should start with postgresql:// or sqlite://")
    except (ArgumentError, ImportError) as error:
        raise InvalidInput(f"WUGD_DATABASE_URL: {error}") from None
    except ValueError:
        # Its own words might quote a part of the password.
        raise InvalidInput("WUGD_DATABASE_URL: a port or another number in it is wrong") from None


def _is_idle(connection: sa.Connection) -> bool:
    is_active = participants.c.active > datetime.now(UTC) - _IDLE_AFTER
    return not connection.scalar(sa.select(sa.exists().where(is_active)))


def _report(failure: str) -> None:
    """Log it, but only once a minute, since it may strike every request."""
    _log_once(failure, monotonic() // 60)


@lru_cache(16)
def _log_once(failure: str, _minute: float) -> None:
    _log.error("%s", failure)
