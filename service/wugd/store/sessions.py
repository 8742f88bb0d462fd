"""The workbench's sessions and one-time links. The database holds only their digests.

Each stands for a key, and is good only while that key is.
"""

import secrets
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from wugd.store.database import Database
from wugd.store.keys import Key, digest, find_key
from wugd.store.tables import keys, sessions

LINK_LASTS = timedelta(hours=1)
SESSION_LASTS = timedelta(days=14)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, key: str) -> str:
        """A code that `redeem` takes once."""
        with self._database.writing() as connection:
            return _add(connection, digest(key), is_link=True)

    def start(self, key: str) -> str:
        with self._database.writing() as connection:
            return _add(connection, digest(key), is_link=False)

    def redeem(self, code: str) -> str | None:
        """A new session's token, for the first who brings the code."""
        taking = sessions.delete().where(_is_live(code, is_link=True)).returning(sessions.c.key)
        with self._database.writing() as connection:
            key = connection.scalar(taking)
            if key is None or find_key(connection, keys.c.digest == key) is None:
                return None
            return _add(connection, key, is_link=False)

    def key_of(self, token: str) -> Key | None:
        own = sa.select(sessions.c.key).where(_is_live(token, is_link=False))
        with self._database.reading() as connection:
            return find_key(connection, keys.c.digest == own.scalar_subquery())

    def end(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(sessions.c.digest == digest(token)))


def _is_live(token: str, is_link: bool) -> sa.ColumnElement[bool]:
    is_it = (sessions.c.digest == digest(token)) & (sessions.c.is_link == is_link)
    return is_it & (sessions.c.expires > datetime.now(UTC))


def _add(connection: sa.Connection, key: str, is_link: bool) -> str:
    now, token = datetime.now(UTC), secrets.token_urlsafe(32)
    if not is_link:
        # A browser keeps the two halves apart.
        token = f"{secrets.token_urlsafe(16)}.{token}"
    connection.execute(sessions.delete().where(sessions.c.expires <= now))
    expires = now + (LINK_LASTS if is_link else SESSION_LASTS)
    row = {"digest": digest(token), "key": key, "is_link": is_link, "expires": expires}
    connection.execute(sessions.insert().values(row))
    return token
