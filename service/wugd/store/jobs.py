"""Jobs as callers see them. Any step may run twice, so every write here can be repeated."""

import json
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from wugd.errors import Cancelled, InvalidInput, NotFound, TooLarge, WugdError
from wugd.store.database import Database
from wugd.store.keys import digest
from wugd.store.tables import job_texts, jobs

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]

# Both databases refuse a value of a gigabyte.
_MAX_CHARACTERS = 250_000_000
# The slots from 0 up hold parts.
_REQUEST, _RESULT = -1, -2


class Status(NamedTuple):
    job: str
    operation: str
    state: State
    stage: str | None
    done: int
    total: int | None
    error: str | None
    """JSON, with a code and a message."""
    created: datetime
    finished: datetime | None
    description: str | None
    """JSON, with the data's name, the settings and any command."""
    shortfall: str | None


class Task(NamedTuple):
    operation: str
    request: str
    budget: int


# A job that finished at this time has been erased, and waits for a worker to remove its row.
_ERASED = datetime(1970, 1, 1, tzinfo=UTC)
_STATUSES = sa.select(*(jobs.c[field] for field in Status._fields)).where(
    jobs.c.finished.is_distinct_from(_ERASED)
)
_IS_OPEN = jobs.c.finished.is_(None)


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, task: Task, key: str | None, as_asked: str, description: str | None = None
    ) -> str:
        """Accept a job. A key that was used before, with the same request, gives that job."""
        job = secrets.token_hex(8)
        row = {"job": job, "operation": task.operation, "budget": task.budget}
        row["description"] = description
        if key is not None:
            row |= {
                "key_digest": digest(key),
                "request_digest": digest(task.operation + as_asked),
            }
        with self._database.writing(alone=key is not None) as connection:
            if key is not None:
                query = sa.select(jobs).where(jobs.c.key_digest == row["key_digest"])
                if earlier := connection.execute(query).first():
                    if earlier.request_digest != row["request_digest"]:
                        raise InvalidInput(
                            f"idempotency_key: job {earlier.job} has this key and another request"
                        )
                    return str(earlier.job)
            start = {"state": "queued", "handed_over": False, "done": 0, "created": _now()}
            connection.execute(jobs.insert().values(row | start))
            _put(connection, job, _REQUEST, task.request)
        return job

    def status(self, job: str) -> Status:
        with self._database.reading() as connection:
            row = connection.execute(_STATUSES.where(jobs.c.job == job)).first()
        if row is None:
            raise _missing(job)
        return Status(*row)

    def newest(self, state: State | None, limit: int) -> list[Status]:
        query = _STATUSES if state is None else _STATUSES.where(jobs.c.state == state)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(jobs.c.created.desc()).limit(limit))
            return [Status(*row) for row in rows]

    def result(self, job: str) -> str:
        if not (found := self._texts(job, job_texts.c.slot == _RESULT)):
            raise _missing(job)
        return found[0]

    def cancel(self, job: str) -> None:
        """A job that has ended, or has already saved its model, is left as it is."""
        with self._database.writing() as connection:
            _end(connection, job, jobs.c.saved.is_(None), state="cancelled")

    def erase(self, job: str) -> None:
        """Remove all that an ended job holds. Its workflow is forgotten as an expired one's is."""
        blank = dict.fromkeys(("description", "error", "key_digest", "request_digest"))
        with self._database.writing() as connection:
            erasing = jobs.update().where(jobs.c.job == job, ~_IS_OPEN)
            if not connection.execute(erasing.values(finished=_ERASED, **blank)).rowcount:
                raise InvalidInput(f"job {job} has not ended; cancel it first")
            connection.execute(job_texts.delete().where(job_texts.c.job == job))

    def task(self, job: str) -> Task:
        query = (
            sa.select(jobs.c.operation, job_texts.c.text, jobs.c.budget)
            .join_from(jobs, job_texts)
            .where(jobs.c.job == job, job_texts.c.slot == _REQUEST)
        )
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise _ended()
        return Task(*row)

    def is_open(self, job: str) -> bool:
        return bool(self._find(jobs.c.job == job, _IS_OPEN))

    def update(self, job: str, **changes: Any) -> None:
        """Change an open job's state or progress."""
        with self._database.writing() as connection:
            connection.execute(_open(job).values(changes))

    def has_part(self, job: str, index: int) -> bool:
        with self._database.reading() as connection:
            return _has(connection, job, index)

    def add_part(self, job: str, index: int, part: str) -> None:
        with self._database.writing() as connection:
            _lock(connection, job)
            if not _has(connection, job, index):
                _put(connection, job, index, part)
                connection.execute(_open(job).values(done=jobs.c.done + 1))

    def parts(self, job: str) -> Sequence[str]:
        return self._texts(job, job_texts.c.slot >= 0)

    def succeed(self, job: str, result: str, shortfall: str | None = None) -> None:
        with self._database.writing() as connection:
            done = sa.func.coalesce(jobs.c.total, jobs.c.done)
            if _end(connection, job, state="succeeded", done=done, shortfall=shortfall):
                _put(connection, job, _RESULT, result)

    def fail(self, job: str, error: WugdError) -> None:
        fault = json.dumps({"code": error.code, "message": str(error)})
        with self._database.writing() as connection:
            _end(connection, job, state="failed", error=fault)

    def waiting(self) -> Sequence[str]:
        """The jobs that no worker has yet put on the queue, oldest first."""
        return self._find(jobs.c.handed_over == sa.false(), _IS_OPEN)

    def expired(self, keep: timedelta) -> Sequence[str]:
        return self._find(jobs.c.finished < _now() - keep)

    def need_a_worker(self, keep: timedelta) -> bool:
        return bool(self._find(_IS_OPEN) or self.expired(keep))

    def delete(self, job: str) -> None:
        with self._database.writing() as connection:
            connection.execute(job_texts.delete().where(job_texts.c.job == job))
            connection.execute(jobs.delete().where(jobs.c.job == job))

    def _find(self, *conditions: sa.ColumnElement[bool]) -> Sequence[str]:
        query = sa.select(jobs.c.job).where(*conditions).order_by(jobs.c.created).limit(100)
        with self._database.reading() as connection:
            return connection.scalars(query).all()

    def _texts(self, job: str, slots: sa.ColumnElement[bool]) -> Sequence[str]:
        query = sa.select(job_texts.c.text).where(job_texts.c.job == job, slots)
        with self._database.reading() as connection:
            return connection.scalars(query.order_by(job_texts.c.slot)).all()


def saved_by(connection: sa.Connection, job: str) -> dict[str, int]:
    """The versions that a job has saved, by name. It cannot end while this transaction lasts."""
    versions: dict[str, int] = json.loads(_lock(connection, job).saved or "{}")
    return versions


def record_saves(connection: sa.Connection, job: str, versions: dict[str, int]) -> None:
    connection.execute(_open(job).values(saved=json.dumps(versions)))


def _lock(connection: sa.Connection, job: str) -> sa.Row[*tuple[Any, ...]]:
    query = sa.select(jobs.c.saved).where(jobs.c.job == job, _IS_OPEN).with_for_update()
    if (row := connection.execute(query).first()) is None:
        raise _ended()
    return row


def _open(job: str) -> sa.Update:
    return jobs.update().where(jobs.c.job == job, _IS_OPEN)


def _end(
    connection: sa.Connection, job: str, *conditions: sa.ColumnElement[bool], **outcome: Any
) -> bool:
    """The first outcome stands. The request and the parts are then of no more use."""
    ending = _open(job).where(*conditions).values(finished=_now(), **outcome)
    if not connection.execute(ending).rowcount:
        return False
    connection.execute(job_texts.delete().where(job_texts.c.job == job))
    return True


def _has(connection: sa.Connection, job: str, slot: int) -> bool:
    query = sa.select(job_texts.c.slot).where(job_texts.c.job == job, job_texts.c.slot == slot)
    return connection.scalar(query) is not None


def _put(connection: sa.Connection, job: str, slot: int, text: str) -> None:
    if len(text) > _MAX_CHARACTERS:
        what = {_REQUEST: "request", _RESULT: "result"}.get(slot, "part")
        raise TooLarge(f"a job's {what} may have {_MAX_CHARACTERS:,} characters, not {len(text):,}")
    connection.execute(job_texts.insert(), {"job": job, "slot": slot, "text": text})


def _now() -> datetime:
    return datetime.now(UTC)


def _missing(job: str) -> NotFound:
    return NotFound(f"there is no job '{job}'; it may have expired")


def _ended() -> Cancelled:
    return Cancelled("the job has ended")
