"""What is special to PostgreSQL: its URLs, its errors, and deadlines for a server that stalls."""

import re
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any
from urllib.parse import urlsplit

import psycopg
import sqlalchemy as sa
from psycopg.errors import ConnectionTimeout
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from wugd.errors import InvalidInput, Unreachable

# A server that has vanished must not hold a caller for minutes. The URL may say otherwise.
_DEFAULTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
_PING_SECONDS = 3
_STATEMENT_SECONDS = 60
# The classes of SQLSTATE for a lost connection, a deadlock and a shutdown.
_TRANSIENT = ("08", "40", "57")
# A full disk, a failed one, and a read-only server.
_UNWRITABLE = ("53100", "58030", "25006")
_LOCK = int.from_bytes(b"wugd")
_HOST_LIST = re.compile(r"(.*?://(?:.*@)?)([^/?@]*,[^/?@]*)([^@]*)")


class _Connection(psycopg.Connection[Any]):
    """A paused server's machine still acknowledges packets, so no time-out of TCP would end a
    wait, and the server's own `statement_timeout` is paused with it."""

    seconds = _STATEMENT_SECONDS

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return super().wait(gen, *arguments, **{"timeout": self.seconds} | options)
        except psycopg.errors._WaitTimeout:
            self.close()
            raise psycopg.OperationalError(f"no answer in {self.seconds} seconds") from None


class PostgreSQL:
    BEGIN_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"

    def __init__(self, given: str, **engine_options: Any) -> None:
        self.url = _url(given)
        # Behind PgBouncer, the next transaction may have a session that lacks a prepared statement.
        self.connect_args: dict[str, Any] = {"prepare_threshold": None, "client_encoding": "utf8"}
        # After a restart, the connections in the pool are dead.
        self.engine = sa.create_engine(
            self.url, connect_args=self.connect_args, pool_pre_ping=True, **engine_options
        )
        sa.event.listen(self.engine, "do_connect", _connect)
        # All that runs between these two is the ping.
        sa.event.listen(self.engine, "checkin", lambda it, _: _allow(it, _PING_SECONDS))
        sa.event.listen(self.engine, "checkout", lambda it, *_: _allow(it, _STATEMENT_SECONDS))
        self._stalled = threading.Lock()

    def inspect(self, connection: sa.Connection) -> None:
        """Refuse a database that cannot hold IPA, and learn its name if the URL has none."""
        name, encoding = connection.exec_driver_sql(
            "SELECT current_database(), current_setting('server_encoding')"
        ).one()
        if encoding != "UTF8":
            raise InvalidInput(
                f"WUGD_DATABASE_URL: the database '{name}' is in {encoding}, and wugd needs UTF8; "
                "make one with `createdb --encoding=UTF8 --template=template0 NAME`, and move any "
                "data to it with pg_dump"
            )
        self.url = self.url.set(database=self.url.database or name)

    def connect(self) -> sa.Connection:
        """Once the server has stalled, one thread waits for it, and callers are refused at once."""
        if self._stalled.locked():
            raise Unreachable
        try:
            return self.engine.connect()
        except DBAPIError as error:
            if isinstance(error.orig, ConnectionTimeout) and self._stalled.acquire(blocking=False):
                threading.Thread(target=self._wait_for_server, daemon=True).start()
            raise

    def _wait_for_server(self) -> None:
        try:
            while self._times_out():
                pass
        finally:
            self._stalled.release()

    def _times_out(self) -> bool:
        try:
            self.engine.connect().close()
        except sa.exc.SQLAlchemyError as error:
            return isinstance(error.__cause__, ConnectionTimeout)
        return False

    def write_lock(self) -> AbstractContextManager[None]:
        return nullcontext()

    def begin_writing(self, connection: sa.Connection, alone: bool) -> None:
        # A machine that loses power here must not keep its locks for hours.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
        if alone:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))

    def is_transient(self, error: DBAPIError) -> bool:
        # A failure to connect has no SQLSTATE.
        return error.connection_invalidated or (
            isinstance(error, OperationalError | InterfaceError)
            and (_state(error) or "08").startswith(_TRANSIENT)
        )

    def is_unwritable(self, error: DBAPIError) -> bool:
        return _state(error) in _UNWRITABLE

    def is_disk_full(self) -> bool:
        """Only a failed write can tell."""
        return False


def _connect(_: object, __: object, arguments: list[Any], options: dict[str, Any]) -> _Connection:
    return _Connection.connect(*arguments, **options)


def _allow(connection: _Connection | None, seconds: int) -> None:
    if connection is not None:
        connection.seconds = seconds


def _state(error: DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None)


def _url(given: str) -> sa.URL:
    hosts = {}
    # libpq's way to list hosts, `a:5432,b:5432`, is not SQLAlchemy's.
    if listed := _HOST_LIST.fullmatch(given):
        addresses = [urlsplit(f"//{address}") for address in listed[2].split(",")]
        hosts["host"] = ",".join(address.hostname or "" for address in addresses)
        hosts["port"] = ",".join(str(address.port or 5432) for address in addresses)
        given = listed[1] + listed[3]
    url = sa.make_url(given).update_query_dict(hosts)
    has_several = "," in ",".join(url.normalized_query.get("host", ()))
    primary = {"target_session_attrs": "read-write"} if has_several else {}
    return url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **primary, **url.query})
