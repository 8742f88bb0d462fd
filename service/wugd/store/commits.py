"""Small writes that arrive together, and so wait for the disk together."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Condition
from typing import Any, TypeVar

import sqlalchemy as sa

from wugd.errors import Unreachable
from wugd.store.database import Database

T = TypeVar("T")
_Batch = list[tuple[Callable[[sa.Connection], Any], Future[Any]]]


class SharedCommits:
    """SQLite has one writer, which would wait for the disk once for each write.

    Here, whichever thread finds the way free writes for all who came while it was taken. None
    returns before the commit. PostgreSQL does the like by itself.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: _Batch = []
        self._is_taken, self._freed = False, Condition()

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """All of `work` is stored, or none. It is run again if a neighbour's write fails."""
        if not self._database.is_sqlite:
            with self._database.writing() as connection:
                return work(connection)
        outcome = Future[T]()
        with self._freed:
            self._waiting.append((work, outcome))
            self._freed.wait_for(lambda: outcome.done() or not self._is_taken)
            if outcome.done():
                return outcome.result()
            batch, self._waiting, self._is_taken = self._waiting, [], True
        try:
            self._commit(batch)
        except BaseException as error:
            for _, theirs in batch:
                if not theirs.done():
                    theirs.set_exception(error)
        finally:
            with self._freed:
                self._is_taken = False
                self._freed.notify_all()
        return outcome.result()

    def _commit(self, batch: _Batch) -> None:
        try:
            with self._database.writing() as connection:
                results = [write(connection) for write, _ in batch]
        except Unreachable:
            raise
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:
                for alone in batch:
                    self._commit([alone])
        else:
            for (_, outcome), result in zip(batch, results, strict=True):
                outcome.set_result(result)
