"""Models, keys, jobs and experiments, in SQLite or the PostgreSQL that WUGD_DATABASE_URL names."""

from copy import copy
from typing import Self

from wugd.location import Location
from wugd.store.database import Database
from wugd.store.experiments import Experiments
from wugd.store.jobs import Jobs
from wugd.store.keys import Keys
from wugd.store.models import Models, Summary
from wugd.store.participants import Participants
from wugd.store.sessions import Sessions
from wugd.store.workers import Workers

__all__ = ["Store", "Summary"]


class Store:
    def __init__(self, location: Location) -> None:
        self.database = Database(location)
        self.models = Models(self.database)
        self.keys = Keys(self.database)
        self.sessions = Sessions(self.database)
        self.jobs = Jobs(self.database)
        self.workers = Workers(self.database)
        self.experiments = Experiments(self.database)
        self.participants = Participants(self.database)

    def for_job(self, job: str) -> Self:
        """The store as a job sees it: however often it is resumed, it saves a model once."""
        store = copy(self)
        store.models = Models(self.database, job)
        return store
