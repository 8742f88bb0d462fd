"""Saved models. A version never changes, and its number is never used again."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from wugd.errors import NotFound
from wugd.grammar import Grammar
from wugd.models import Model, Reference
from wugd.store.database import Database
from wugd.store.jobs import record_saves, saved_by
from wugd.store.tables import model_names, models


class Summary(NamedTuple):
    name: str
    version: int
    created: datetime
    public: bool
    constraint_count: int
    has_grammar: bool


class Models:
    def __init__(self, database: Database, job: str | None = None) -> None:
        self._database = database
        self._job = job

    def save(self, name: str, model: Model, public: bool | None = None) -> Model:
        """Add a version. Unless `public` says otherwise, it is as public as the one before."""
        file = model.export()
        with self._database.writing(alone=True) as connection:
            saved = saved_by(connection, self._job) if self._job else {}
            if name in saved:
                was = connection.scalar(_newest(Reference(name, saved[name]), models.c.public))
                return replace(model, name=name, version=saved[name], public=bool(was))
            version = _take_version(connection, name)
            if self._job:
                record_saves(connection, self._job, saved | {name: version})
            if public is None:
                public = bool(connection.scalar(_newest(Reference(name), models.c.public)))
            has_grammar = isinstance(model.source, Grammar)
            row = Summary(name, version, datetime.now(UTC), public, len(model.weights), has_grammar)
            connection.execute(models.insert().values(file=file, **row._asdict()))
        return replace(model, name=name, version=version, public=public)

    def load(self, reference: Reference) -> Model:
        query = _newest(reference, models.c.version, models.c.public, models.c.file)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise _missing(reference)
        return replace(
            Model.parse(row.file, reference.name), version=row.version, public=row.public
        )

    def find(self, reference: Reference) -> tuple[int, bool]:
        """The version that a reference now means, and whether it is public."""
        with self._database.reading() as connection:
            row = connection.execute(_newest(reference, models.c.version, models.c.public)).first()
        if row is None:
            raise _missing(reference)
        return row.version, row.public

    def summaries(self, name: str | None = None) -> list[Summary]:
        """Every version, by name and then oldest first."""
        query = sa.select(*(models.c[field] for field in Summary._fields))
        if name is not None:
            query = query.where(models.c.name == name)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(models.c.name, models.c.version))
            return [Summary(*row) for row in rows]

    def delete(self, reference: Reference) -> list[int]:
        """Delete one version, or all of a name's, and return their numbers."""
        statement = models.delete().where(*_matching(reference)).returning(models.c.version)
        with self._database.writing() as connection:
            versions = sorted(connection.scalars(statement))
        if not versions:
            raise _missing(reference)
        return versions


def _take_version(connection: sa.Connection, name: str) -> int:
    counter = model_names.c.last_version
    advance = (
        model_names.update().where(model_names.c.name == name).values(last_version=counter + 1)
    )
    version: int | None = connection.scalar(advance.returning(counter))
    if version is None:
        connection.execute(model_names.insert().values(name=name, last_version=1))
    return version or 1


def _matching(reference: Reference) -> list[sa.ColumnElement[bool]]:
    version = [] if reference.version is None else [models.c.version == reference.version]
    return [models.c.name == reference.name, *version]


def _newest(reference: Reference, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    return (
        sa.select(*columns).where(*_matching(reference)).order_by(models.c.version.desc()).limit(1)
    )


def _missing(reference: Reference) -> NotFound:
    return NotFound(f"no model or grammar is named '{reference}'")
