"""Small writes that arrive together, and so wait for the disk together."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Condition
from typing import Any, TypeVar

import sqlalchemy as sa

from wugd.store.database import Database

T = TypeVar("T")


class SharedCommits:
    """SQLite has one writer, which would wait for the disk once for each write.

    Here, whichever thread finds the way free writes for all who came while it was taken. None
    returns before the commit. PostgreSQL does the like by itself.
    """

    def __init__(self, database: Database) -> None:
        self._database, self._is_sqlite = database, database.url.get_backend_name() == "sqlite"
        self._waiting: list[tuple[Callable[[sa.Connection], Any], Future[Any]]] = []
        self._is_taken, self._freed = False, Condition()

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """If `work` raises, so do the writes that share its transaction, and none is stored."""
        if not self._is_sqlite:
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
            with self._database.writing() as connection:
                results = [write(connection) for write, _ in batch]
            for (_, theirs), result in zip(batch, results, strict=True):
                theirs.set_result(result)
        except BaseException as error:
            for _, theirs in batch:
                if not theirs.done():
                    theirs.set_exception(error)
        finally:
            with self._freed:
                self._is_taken = False
                self._freed.notify_all()
        return outcome.result()
