"""What is special to SQLite: its connections' settings, its errors, and its disk."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from wugd.errors import Unavailable, Unreachable

# The first with RETURNING.
_OLDEST = (3, 35)
_WAIT_SECONDS = 30
_MIN_FREE_BYTES = 1 << 20
# Their defaults differ from build to build. Without `fullfsync`, macOS leaves a commit in the
# drive's cache.
_PRAGMAS = ("secure_delete = ON", "synchronous = FULL", "fullfsync = ON")


class Connection(sqlite3.Connection):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        try:
            for pragma in _PRAGMAS:
                self.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            self.close()
            raise


class SQLite:
    BEGIN_SNAPSHOT = "BEGIN"

    def __init__(self, given: str | sa.URL, **engine_options: Any) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise Unavailable(
                f"this Python has SQLite {sqlite3.sqlite_version}, and the store needs "
                f"{_OLDEST[0]}.{_OLDEST[1]} or later; use a Python from uv or conda, or name a "
                "PostgreSQL database in WUGD_DATABASE_URL"
            )
        self.url = sa.make_url(given).set(drivername="sqlite")
        if not self.url.database or self.url.database == ":memory:":
            raise ArgumentError("it should name a file, as in sqlite:////var/lib/wugd/wugd.sqlite")
        self.path = Path(self.url.database).absolute()
        self.connect_args: dict[str, Any] = {"factory": Connection}
        # Left to itself, sqlite3 would run migrations outside any transaction.
        own = self.connect_args | {"timeout": _WAIT_SECONDS, "isolation_level": None}
        self.engine = sa.create_engine(self.url, connect_args=own, **engine_options)
        self._writer = Lock()

    def inspect(self, connection: sa.Connection) -> None:
        """Any file that opens will serve."""

    def connect(self) -> sa.Connection:
        return self.engine.connect()

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """SQLite's own writers poll for its lock, and an unlucky one starves for seconds."""
        if not self._writer.acquire(timeout=_WAIT_SECONDS):
            raise Unreachable("the database is busy; try again shortly")
        try:
            yield
        finally:
            self._writer.release()

    def begin_writing(self, connection: sa.Connection, alone: bool) -> None:
        # Writers queue here, rather than fail when a read turns into a write.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def is_transient(self, error: DBAPIError) -> bool:
        return _name(error).startswith("SQLITE_BUSY")

    def is_unwritable(self, error: DBAPIError) -> bool:
        return _name(error).startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY"))

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.path.parent).free

    def is_disk_full(self) -> bool:
        return self.free_bytes() < _MIN_FREE_BYTES


def _name(error: DBAPIError) -> str:
    return getattr(error.orig, "sqlite_errorname", "")
