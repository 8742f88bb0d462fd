"""Keys to the service. The database holds only their digests."""

import hashlib
import os
import secrets
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from wugd.errors import InvalidInput, NotFound
from wugd.scopes import Scope
from wugd.store.database import Database
from wugd.store.tables import keys


class Key(NamedTuple):
    name: str
    scope: Scope
    created: datetime


_KEYS = sa.select(*(keys.c[field] for field in Key._fields))
_OWNER = "owner-"
IS_OWNER_KEY = keys.c.name.regexp_match(f"^{_OWNER}[0-9a-f]{{16}}$")


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, secret: str) -> Key | None:
        with self._database.reading() as connection:
            return find_key(connection, keys.c.digest == digest(secret))

    def all(self) -> list[Key]:
        with self._database.reading() as connection:
            return [Key(*row) for row in connection.execute(_KEYS.order_by(keys.c.created))]

    def create(self, name: str, scope: Scope) -> tuple[Key, str]:
        """A new key, and its secret."""
        with self._database.writing(alone=True) as connection:
            if find_key(connection, keys.c.name == name):
                raise InvalidInput(f"name: there is a key '{name}'; revoke it, or choose another")
            return _add(connection, name, scope)

    def revoke(self, name: str) -> Key:
        with self._database.writing() as connection:
            if not (key := find_key(connection, keys.c.name == name)):
                raise NotFound(f"there is no key '{name}'")
            connection.execute(keys.delete().where(keys.c.name == name))
            return key

    def owner_key(self, path: Path) -> str:
        """The key in `path`. If there is none that works, a new one replaces this folder's old."""
        with self._database.writing(alone=True) as connection:
            secret = path.read_text("ascii", "replace").strip() if path.exists() else ""
            if find_key(connection, keys.c.digest == digest(secret)):
                return secret
            owner = _owner(path.with_name("owner"))
            connection.execute(keys.delete().where(keys.c.name == owner))
            _, secret = _add(connection, owner, "admin")
            # mkstemp makes a file that only its owner can read.
            descriptor, temporary = tempfile.mkstemp(dir=path.parent)
            with os.fdopen(descriptor, "w") as file:
                file.write(secret + "\n")
            Path(temporary).replace(path)
            return secret


def _owner(path: Path) -> str:
    """Machines that share a database each have a name, and so replace only their own key."""
    if not path.exists():
        path.write_text(secrets.token_hex(8))
    return _OWNER + path.read_text().strip()


def _add(connection: sa.Connection, name: str, scope: Scope) -> tuple[Key, str]:
    key, secret = Key(name, scope, datetime.now(UTC)), "wugd_" + secrets.token_urlsafe(32)
    connection.execute(keys.insert().values(digest=digest(secret), **key._asdict()))
    return key, secret


def find_key(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> Key | None:
    row = connection.execute(_KEYS.where(condition)).first()
    return None if row is None else Key(*row)


def digest(key: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
