"""Workers' heartbeats. They are counts, not times, so that machines' clocks need not agree."""

import sqlalchemy as sa

from wugd.store.database import Database
from wugd.store.tables import workers


class Workers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def beat(self, worker: str) -> None:
        advance = workers.update().where(workers.c.worker == worker)
        with self._database.writing() as connection:
            if not connection.execute(advance.values(beats=workers.c.beats + 1)).rowcount:
                connection.execute(workers.insert().values(worker=worker, beats=0))

    def beats(self) -> dict[str, int]:
        with self._database.reading() as connection:
            return {row.worker: row.beats for row in connection.execute(sa.select(workers))}

    def remove(self, worker: str) -> None:
        with self._database.writing() as connection:
            connection.execute(workers.delete().where(workers.c.worker == worker))
