"""Connections, transactions and migrations."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from wugd.errors import InvalidInput, Unavailable
from wugd.settings import Settings
from wugd.store.tables import REVISION


class Database:
    """Opens the database and brings its schema up to date."""

    def __init__(self, settings: Settings) -> None:
        try:
            url = sa.make_url(settings.database_url or _own_database(settings))
            self._is_sqlite = url.get_backend_name() == "sqlite"
            # Left to itself, sqlite3 would run migrations outside any transaction.
            options = {"timeout": 30, "isolation_level": None} if self._is_sqlite else {}
            self._engine = sa.create_engine(url, connect_args=options, hide_parameters=True)
        except (ArgumentError, ImportError) as error:
            raise InvalidInput(f"WUGD_DATABASE_URL: {error}") from None
        if self._revision() != REVISION:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise Unavailable(f"the database failed: {error.orig}") from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """All of it is on disk afterwards, or none of it."""
        with self.reading() as connection, connection.begin():
            if self._is_sqlite:
                # Writers queue here, rather than fail when a read turns into a write.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def check(self) -> None:
        if self._revision() != REVISION:
            raise Unavailable("the database no longer has this release's schema")

    def close(self) -> None:
        self._engine.dispose()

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
        with self.writing() as config.attributes["connection"]:
            try:
                command.upgrade(config, "head")
            except util.CommandError:
                raise Unavailable("a later release of wugd wrote this database; upgrade") from None


def _own_database(settings: Settings) -> sa.URL:
    path = settings.private_home() / "wugd.sqlite"
    if not path.exists():
        path.touch(mode=0o600)
    return sa.URL.create("sqlite", database=str(path))
