"""Saved models and keys, in SQLite or in any database that WUGD_DATABASE_URL names."""

from wugd.settings import Settings
from wugd.store.database import Database
from wugd.store.keys import Keys
from wugd.store.models import Models, Summary

__all__ = ["Store", "Summary"]


class Store:
    def __init__(self, settings: Settings) -> None:
        self.database = Database(settings)
        self.models = Models(self.database)
        self.keys = Keys(self.database)
