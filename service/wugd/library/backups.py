"""Backing up and restoring the store. Only a local caller may, since both name a file."""

from os import PathLike
from pathlib import Path

from wugd.operations import Context
from wugd.store import backups


def backup(file: str | PathLike[str]) -> dict[str, int]:
    """Write models, keys, jobs and experiments to a new file. Gives each table's number of rows."""
    return backups.back_up(Context().store.database, Path(file))


def restore(file: str | PathLike[str]) -> dict[str, int]:
    """Fill an empty store, of either kind, from a backup. Gives each table's number of rows."""
    return backups.restore(Context().store.database, Path(file))
