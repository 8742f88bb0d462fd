"""Removing the last traces of deleted rows from SQLite's files, without making anyone wait.

`secure_delete` overwrites a row where it stands. Copies remain in the write-ahead log, until a
checkpoint empties it, and now and then in a page that the row once moved from, until a VACUUM.

The file's `user_version` says whether that is still to do, so any process can finish the work. It
is 1 if not, negative after a deletion, and 0 in a store from a release that did not purge.
"""

import secrets
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress

import sqlalchemy as sa

from wugd.errors import Unavailable
from wugd.store.sqlite import Connection, SQLite

_PURGED = 1
# Writers wait while a checkpoint waits for readers, such as a backup.
_WAIT_SECONDS = 0.05
_RETRY_SECONDS = 1
# Writers wait for a VACUUM too. Up to this size, it takes about a tenth of a second.
_SMALL_BYTES = 16 << 20


class Purger:
    def __init__(self, backend: SQLite, is_idle: Callable[[sa.Connection], bool]) -> None:
        """A large store is rebuilt only while it `is_idle`."""
        self._backend, self._is_idle = backend, is_idle
        self._is_watching, self._is_closed = threading.Lock(), threading.Event()

    def mark(self, connection: sa.Connection) -> None:
        """In the transaction that deletes."""
        connection.exec_driver_sql(f"PRAGMA user_version = {-1 - secrets.randbits(30)}")

    def purge(self) -> bool:
        """Whether nothing is left to do."""
        with suppress(sqlite3.Error, sa.exc.SQLAlchemyError, OSError, Unavailable):
            with self._backend.connect() as connection:
                if (mark := connection.exec_driver_sql("PRAGMA user_version").scalar()) == _PURGED:
                    return True
                size = self._backend.path.stat().st_size
                may_rebuild = size <= _SMALL_BYTES or self._is_idle(connection)
            # A VACUUM makes two copies.
            return self._purge(mark, may_rebuild and self._backend.free_bytes() > 3 * size)
        return False

    def watch(self) -> None:
        """From now on, finish in another thread what any process has left to do."""
        if self._is_watching.acquire(blocking=False):
            threading.Thread(target=self._purge_until_closed, daemon=True).start()

    def close(self) -> None:
        self._is_closed.set()

    def _purge_until_closed(self) -> None:
        while not self._is_closed.wait(_RETRY_SECONDS):
            self.purge()

    def _purge(self, mark: object, may_rebuild: bool) -> bool:
        with closing(Connection(self._backend.path, _WAIT_SECONDS, isolation_level=None)) as own:
            # This copies most of the log while writers go on.
            own.execute("PRAGMA wal_checkpoint(PASSIVE)")
            with self._backend.write_lock():
                if not (_empty_log(own) and may_rebuild):
                    return False
                own.execute("VACUUM")
                if not _empty_log(own):
                    return False
                own.execute("BEGIN IMMEDIATE")
                # Another process may have deleted more since.
                if own.execute("PRAGMA user_version").fetchone()[0] not in (mark, _PURGED):
                    return False
                own.execute(f"PRAGMA user_version = {_PURGED}")
                own.execute("COMMIT")
        return True


def _empty_log(connection: sqlite3.Connection) -> bool:
    is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy
