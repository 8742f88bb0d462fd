"""Participants and their trials. The database holds only a digest of each token.

Whoever changes a participant's trials locks that participant's row first, so processes that share
the database agree on which of two responses came first.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import sqlalchemy as sa

from wugd.errors import NotFound
from wugd.store.commits import SharedCommits
from wugd.store.database import Database
from wugd.store.tables import experiments, participants, trials

ABANDONED_AFTER = timedelta(hours=1)
"""Someone who has stopped for this long no longer holds a place."""


class Participant(NamedTuple):
    participant: str
    digest: str
    experiment: str
    arrival: int
    share: int | None
    """None for one who was screened out."""
    screening: dict[str, str]
    recruiter_id: str | None
    total: int
    answered: int
    misses: int
    joined: datetime
    active: datetime
    checks: int = 0
    """How many they have answered, rightly or not."""

    @property
    def state(self) -> Literal["running", "finished", "screened_out"]:
        if self.share is None:
            return "screened_out"
        return "finished" if self.answered == self.total else "running"


class StoredTrial(NamedTuple):
    trial: int
    plan: str
    response: str | None
    received: datetime | None


Seated = tuple[Participant, list[StoredTrial]]
Seat = Callable[[int, Callable[[], dict[int, int]]], Seated | None]
"""Given the number of an arrival and a way to count each share's places: their seat, if any."""

# Participants wait for these, so they are built once.
_WHO = participants.c.participant == sa.bindparam("who")
_WHOSE = trials.c.participant == sa.bindparam("who")
_WHICH = sa.and_(_WHOSE, trials.c.trial == sa.bindparam("number"))
_TRIAL = [trials.c[field] for field in StoredTrial._fields]
_FIND = participants.select().where(_WHO)
_LOCK = _FIND.with_for_update()
_TRIALS = sa.select(*_TRIAL).where(_WHOSE).order_by(trials.c.trial)
_ONE_TRIAL = sa.select(*_TRIAL).where(_WHICH)
_WITH_TRIAL = sa.select(participants, *_TRIAL).outerjoin(trials, _WHICH).where(_WHO)
_ANSWER = trials.update().where(_WHICH, trials.c.response.is_(None))
_COUNT = (
    participants.update()
    .where(_WHO)
    .values(
        answered=participants.c.answered + sa.bindparam("more"),
        misses=participants.c.misses + sa.bindparam("missed"),
        checks=participants.c.checks + sa.bindparam("checked"),
    )
    .returning(participants)
)
# A store from an earlier release may have several.
_RECRUIT = (
    participants.select()
    .where(participants.c.experiment == sa.bindparam("key"))
    .where(participants.c.recruiter_id == sa.bindparam("recruiter"))
    .order_by(participants.c.arrival.desc())
    .limit(1)
)
_KEY = experiments.c.experiment == sa.bindparam("key")
_ARRIVALS = sa.select(experiments.c.arrivals).where(_KEY, experiments.c.open).with_for_update()
_ARRIVE = experiments.update().where(_KEY)
_ADD, _ADD_TRIAL = participants.insert(), trials.insert()


class Participants:
    def __init__(self, database: Database) -> None:
        self._database, self._commits = database, SharedCommits(database)

    def add(self, experiment: str, who: str, recruiter_id: str | None, seat: Seat) -> Seated | None:
        """Arrivals take turns. None if it has closed or has no seat. One who is there stays."""

        def write(connection: sa.Connection) -> Seated | None:
            if (arrivals := connection.scalar(_ARRIVALS, {"key": experiment})) is None:
                return None
            if known := _returning(connection, experiment, who, recruiter_id):
                return known, _trials(connection, known.participant)
            if seated := seat(arrivals + 1, lambda: _places(connection, experiment)):
                connection.execute(_ARRIVE, {"key": experiment, "arrivals": arrivals + 1})
                connection.execute(_ADD, seated[0]._asdict())
                if rows := [_row(who, trial.trial, trial.plan) for trial in seated[1]]:
                    connection.execute(_ADD_TRIAL, rows)
            return seated

        return self._commits.write(write)

    def returning(
        self, experiment: str, who: str | None, recruiter_id: str | None
    ) -> Participant | None:
        """The one who has joined with either id."""
        with self._database.reading() as connection:
            return _returning(connection, experiment, who, recruiter_id)

    def places(self, experiment: str) -> int:
        """How many have finished or are still at work."""
        with self._database.reading() as connection:
            return sum(_places(connection, experiment).values())

    def find(self, who: str, trial: int = 0) -> tuple[Participant | None, StoredTrial | None]:
        """With one of their trials."""
        with self._database.reading() as connection:
            row = connection.execute(_WITH_TRIAL, {"who": who, "number": trial}).first()
        if row is None:
            return None, None
        own = len(Participant._fields)
        return Participant(*row[:own]), StoredTrial(*row[own:]) if row.plan else None

    def origins(self, who: str) -> list[str] | None:
        """Those of the participant's experiment."""
        query = sa.select(experiments.c.origins).join(participants).where(_WHO)
        with self._database.reading() as connection:
            origins: list[str] | None = connection.scalar(query, {"who": who})
        return origins

    def trials(self, who: str) -> list[StoredTrial]:
        with self._database.reading() as connection:
            return _trials(connection, who)

    def add_trial(self, who: str, number: int, plan: str) -> StoredTrial:
        """If a rival request has added one with this number, that stands and is returned."""
        with self._database.writing() as connection:
            _locked(connection, who)
            if row := connection.execute(_ONE_TRIAL, {"who": who, "number": number}).first():
                return StoredTrial(*row)
            connection.execute(_ADD_TRIAL, _row(who, number, plan))
        return StoredTrial(number, plan, None, None)

    def answer(
        self, who: str, number: int, response: str, is_check: bool, is_miss: bool
    ) -> tuple[Participant, str | None]:
        """Store a response durably. If the trial already has one, that stands and is returned."""
        now, trial = datetime.now(UTC), {"who": who, "number": number}

        def write(connection: sa.Connection) -> tuple[Participant, str | None] | None:
            def count(more: int) -> Participant | None:
                counts = {"more": more, "checked": more * is_check, "missed": more * is_miss}
                row = connection.execute(_COUNT, {"who": who, "active": now, **counts}).first()
                return Participant._make(row) if row else None

            # Counting takes the lock. It is undone in the rare case that a rival came first.
            if (counted := count(1)) is None:
                return None
            if connection.execute(
                _ANSWER, trial | {"response": response, "received": now}
            ).rowcount:
                return counted, None
            return count(-1) or counted, connection.execute(_ONE_TRIAL, trial).one().response

        if (stored := self._commits.write(write)) is None:
            raise unknown()
        return stored

    def delete(self, who: str) -> Participant:
        with self._database.erasing() as connection:
            was = _locked(connection, who)
            connection.execute(trials.delete().where(_WHOSE), {"who": who})
            connection.execute(participants.delete().where(_WHO), {"who": who})
        return was

    def of(self, experiment: str) -> list[Participant]:
        """In their order of arrival."""
        query = participants.select().where(participants.c.experiment == experiment)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(participants.c.arrival))
            return [Participant(*row) for row in rows]

    def responses(self, experiment: str) -> Iterator[tuple[str, StoredTrial]]:
        """Each answered trial with its participant's id, in their order of arrival."""
        query = (
            sa.select(trials.c.participant, *_TRIAL)
            .join(participants)
            .where(participants.c.experiment == experiment, trials.c.response.is_not(None))
            .order_by(participants.c.arrival, trials.c.trial)
        )
        with self._database.reading() as connection:
            for row in connection.execute(query):
                yield row[0], StoredTrial(*row[1:])


def unknown() -> NotFound:
    return NotFound("there is no such participant")


def _returning(
    connection: sa.Connection, experiment: str, who: str | None, recruiter_id: str | None
) -> Participant | None:
    row = connection.execute(_FIND, {"who": who}).first() if who else None
    if row is None and recruiter_id:
        row = connection.execute(_RECRUIT, {"key": experiment, "recruiter": recruiter_id}).first()
    return Participant(*row) if row else None


def _trials(connection: sa.Connection, who: str) -> list[StoredTrial]:
    return [StoredTrial(*row) for row in connection.execute(_TRIALS, {"who": who})]


def _row(who: str, number: int, plan: str) -> dict[str, object]:
    return {"participant": who, "trial": number, "plan": plan}


def _locked(connection: sa.Connection, who: str) -> Participant:
    if row := connection.execute(_LOCK, {"who": who}).first():
        return Participant(*row)
    raise unknown()


def _places(connection: sa.Connection, experiment: str) -> dict[int, int]:
    """By share, how many have finished or are still at work."""
    columns = participants.c
    holds_place = sa.or_(
        columns.answered == columns.total, columns.active > datetime.now(UTC) - ABANDONED_AFTER
    )
    query = (
        sa.select(columns.share, sa.func.count())
        .where(columns.experiment == experiment, columns.share.is_not(None), holds_place)
        .group_by(columns.share)
    )
    return {share: places for share, places in connection.execute(query)}  # noqa: C416
