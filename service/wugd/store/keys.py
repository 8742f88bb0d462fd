"""Keys to the service. The database holds only their digests."""

import hashlib
import os
import secrets
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from wugd.store.database import Database
from wugd.store.tables import keys


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def is_valid(self, key: str) -> bool:
        with self._database.reading() as connection:
            return _is_valid(connection, key)

    def owner_key(self, path: Path) -> str:
        """The key in `path`. If there is none that works, a new one replaces this folder's old."""
        with self._database.writing(alone=True) as connection:
            if path.exists() and _is_valid(
                connection, key := path.read_text("ascii", "replace").strip()
            ):
                return key
            key = "wugd_" + secrets.token_urlsafe(32)
            owner = _owner(path.with_name("owner"))
            connection.execute(keys.delete().where(keys.c.name == owner))
            row = {"name": owner, "digest": _digest(key), "created": datetime.now(UTC)}
            connection.execute(keys.insert().values(row))
            # mkstemp makes a file that only its owner can read.
            descriptor, temporary = tempfile.mkstemp(dir=path.parent)
            with os.fdopen(descriptor, "w") as file:
                file.write(key + "\n")
            Path(temporary).replace(path)
            return key


def _owner(path: Path) -> str:
    """Machines that share a database each have a name, and so replace only their own key."""
    if not path.exists():
        path.write_text(secrets.token_hex(8))
    return f"owner-{path.read_text().strip()}"


def _is_valid(connection: sa.Connection, key: str) -> bool:
    return (
        connection.scalar(sa.select(keys.c.name).where(keys.c.digest == _digest(key))) is not None
    )


def _digest(key: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
