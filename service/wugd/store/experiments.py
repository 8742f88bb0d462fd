"""Experiments. Their design never changes; only whether they are open, and to which origins."""

import hashlib
import secrets
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from wugd.errors import InvalidInput, NotFound
from wugd.store.database import Database
from wugd.store.tables import experiment_files, experiments, participants, trials

_NAMED = experiments.select().where(experiments.c.name == sa.bindparam("name"))


class Saved(NamedTuple):
    experiment: str
    """Its id, which is not shown to anyone."""
    name: str
    digest: str
    model: str
    title: str
    created: datetime
    open: bool
    origins: list[str]
    arrivals: int
    """How many have ever joined."""


class Experiments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        name: str,
        files: Mapping[str, bytes],
        audio: Mapping[str, str],
        model: str,
        title: str,
        origins: list[str],
    ) -> Saved:
        """`audio` has the ids of the files that are recordings. Adding it twice adds it once."""
        digests = sorted((key, hashlib.sha256(file).hexdigest()) for key, file in files.items())
        digest = hashlib.sha256(repr(digests).encode()).hexdigest()
        with self._database.writing(alone=True) as connection:
            if row := connection.execute(_NAMED, {"name": name}).first():
                if row.digest != digest or not set(origins) <= set(row.origins):
                    raise InvalidInput(
                        f"a different experiment is already named '{name}'; choose another "
                        "name, or delete that one"
                    )
                return Saved(*row)
            key, now = secrets.token_hex(16), datetime.now(UTC)
            saved = Saved(key, name, digest, model, title, now, True, origins, 0)
            connection.execute(experiments.insert(), saved._asdict())
            rows = [
                {"experiment": key, "name": file, "audio": audio.get(file), "content": content}
                for file, content in files.items()
            ]
            connection.execute(experiment_files.insert(), rows)
        return saved

    def find(self, name: str) -> Saved | None:
        with self._database.reading() as connection:
            row = connection.execute(_NAMED, {"name": name}).first()
        return Saved(*row) if row else None

    def get(self, name: str) -> Saved:
        if saved := self.find(name):
            return saved
        raise _missing(name)

    def all(self) -> list[Saved]:
        with self._database.reading() as connection:
            rows = connection.execute(experiments.select().order_by(experiments.c.name))
            return [Saved(*row) for row in rows]

    def files(
        self, experiment: str, with_audio: bool = False
    ) -> tuple[dict[str, bytes], dict[str, str]]:
        """Its files by name, and the ids of its recordings."""
        columns = experiment_files.c
        content = columns.content
        wanted = content if with_audio else sa.case((columns.audio.is_(None), content))
        query = sa.select(columns.name, columns.audio, wanted.label("content"))
        with self._database.reading() as connection:
            rows = connection.execute(query.where(columns.experiment == experiment)).all()
        if not rows:
            raise NotFound("the experiment has been deleted")
        files = {row.name: row.content for row in rows if row.content is not None}
        return files, {row.name: row.audio for row in rows if row.audio}

    def recording(self, name: str, audio: str) -> bytes:
        query = (
            sa.select(experiment_files.c.content)
            .join(experiments)
            .where(experiments.c.name == name, experiment_files.c.audio == audio)
        )
        with self._database.reading() as connection:
            content: bytes | None = connection.scalar(query.limit(1))
        if content is None:
            raise NotFound("there is no such recording")
        return content

    def update(self, name: str, change: Callable[[Saved], Saved]) -> Saved:
        with self._database.writing() as connection:
            saved = change(_locked(connection, name))
            own = experiments.update().where(experiments.c.experiment == saved.experiment)
            connection.execute(own.values(open=saved.open, origins=saved.origins))
        return saved

    def delete(self, name: str, with_participants: bool) -> int:
        """Returns how many participants went with it."""
        with self._database.erasing() as connection:
            key = _locked(connection, name).experiment
            theirs = sa.select(participants.c.participant).where(participants.c.experiment == key)
            count = len(connection.scalars(theirs.with_for_update()).all())
            if count and not with_participants:
                raise InvalidInput(
                    f"'{name}' has participants ({count:,}), whose responses would be lost; "
                    "export them, then delete it with_participants (--with-participants)"
                )
            connection.execute(trials.delete().where(trials.c.participant.in_(theirs)))
            for table in (participants, experiment_files, experiments):
                connection.execute(table.delete().where(table.c.experiment == key))
        return count


def _locked(connection: sa.Connection, name: str) -> Saved:
    if row := connection.execute(_NAMED.with_for_update(), {"name": name}).first():
        return Saved(*row)
    raise _missing(name)


def _missing(name: str) -> NotFound:
    return NotFound(f"no experiment is named '{name:.80}'")
