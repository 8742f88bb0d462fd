"""Connections, transactions and migrations."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from wugd.errors import InvalidInput, Unavailable, Unreachable
from wugd.location import Location
from wugd.store.tables import REVISION

_WAIT_SECONDS = 30
# Left to itself, sqlite3 would run migrations outside any transaction.
_SQLITE = {"timeout": _WAIT_SECONDS, "isolation_level": None}
# A server that has vanished must not hold a caller for minutes.
_POSTGRESQL = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
# The classes of SQLSTATE for a lost connection, a deadlock and a shutdown.
_PASSING = ("08", "40", "57")
_LOCK = int.from_bytes(b"wugd")


class Database:
    """Opens the database and brings its schema up to date."""

    def __init__(self, location: Location) -> None:
        self._writer = Lock()
        given = location.database_url or _own_database(location)
        try:
            self.url = _url(given)
            self._is_sqlite = self.url.get_backend_name() == "sqlite"
            self._engine = sa.create_engine(
                self.url,
                connect_args=_SQLITE if self._is_sqlite else _POSTGRESQL | dict(self.url.query),
                hide_parameters=True,
                # One that is beyond the pool's size is opened anew each time.
                pool_size=10,
                max_overflow=5,
                # After a restart, the connections in the pool are dead.
                pool_pre_ping=not self._is_sqlite,
            )
        except (ArgumentError, ImportError, ValueError) as error:
            raise InvalidInput(f"WUGD_DATABASE_URL: {error}") from None
        # Closing folds SQLite's log into its file, which can then be copied alone.
        weakref.finalize(self, self._engine.dispose)
        try:
            if self._revision() != REVISION:
                self._migrate()
        except Unavailable as error:
            if not isinstance(cause := error.__cause__, DBAPIError):
                raise
            # Whoever opens the database needs the cause. The service's callers are not told it.
            file = f" {self.url.database}" if self._is_sqlite else ""
            raise type(error)(f"cannot open the database{file}: {cause.orig}") from None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DataError as error:
            raise InvalidInput(f"the database cannot take this value: {error.orig}") from None
        except (DBAPIError, PoolTimeout) as error:
            if isinstance(error, PoolTimeout) or self._may_pass(error):
                raise Unreachable("the database is out of reach; try again shortly") from error
            raise Unavailable(f"the database failed: {error.orig}") from error

    @contextmanager
    def writing(self, alone: bool = False) -> Iterator[sa.Connection]:
        """All of it is on disk afterwards, or none of it. Those that write `alone` take turns."""
        with self._turn(), self.reading() as connection, connection.begin():
            if self._is_sqlite:
                # Writers queue here, rather than fail when a read turns into a write.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A machine that loses power here must not keep its locks for hours.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
                if alone:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
            yield connection

    @contextmanager
    def erasing(self) -> Iterator[sa.Connection]:
        """Writing that deletes people's data, which SQLite then overwrites in its file."""
        with self.writing() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
            yield connection
        if self._is_sqlite:
            # Its log still has the pages as they were.
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """All of its queries see the same moment, and no writer waits for it."""
        with self.reading() as connection, connection.begin():
            connection.exec_driver_sql(
                "BEGIN" if self._is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    def check(self) -> None:
        if self._revision() != REVISION:
            raise Unavailable("the database no longer has this release's schema")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """SQLite's own writers poll for its lock, and an unlucky one starves for seconds."""
        if not self._is_sqlite:
            yield
            return
        if not self._writer.acquire(timeout=_WAIT_SECONDS):
            raise Unreachable("the database is busy; try again shortly")
        try:
            yield
        finally:
            self._writer.release()

    def _may_pass(self, error: DBAPIError) -> bool:
        if self._is_sqlite:
            return getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        if error.connection_invalidated:
            return True
        # A failure to connect has no SQLSTATE.
        state = getattr(error.orig, "sqlstate", None) or "08"
        return isinstance(error, OperationalError | InterfaceError) and state.startswith(_PASSING)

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

        if self._is_sqlite:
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


def _url(given: str | sa.URL) -> sa.URL:
    url = sa.make_url(given)
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise ArgumentError("it should start with postgresql:// or sqlite://")
    return url


def _own_database(location: Location) -> sa.URL:
    path = location.private_home() / "wugd.sqlite"
    if not path.exists():
        path.touch(mode=0o600)
    return sa.URL.create("sqlite", database=str(path))
