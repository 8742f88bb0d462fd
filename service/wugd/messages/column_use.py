"""What a result says of the tables that were read for it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from pathlib import PureWindowsPath

from wugd.messages.base import Message, listing


class ColumnUse(Message):
    """The columns of a table that had one role."""

    table: str
    """The request's field that has it, such as data, or its name in a list of files."""
    role: str
    """Such as input, frequency or constraints; or else "left out"."""
    headings: list[str]


class Uses(dict[tuple[str, int], Mapping[str, Sequence[str]]]):
    """By a table's name and identity, the headings that had each role."""

    def listed(self, request: Message) -> list[ColumnUse]:
        """Files that were read alike, as one for each participant are, are listed together."""
        fields = {
            id(getattr(value, part, None)): field
            for field, value in request
            for part in ("text", "content")
        }
        alike: dict[tuple[tuple[str, tuple[str, ...]], ...], dict[str, None]] = {}
        for (name, content), roles in self.items():
            key = tuple((role, tuple(own)) for role, own in roles.items() if own)
            # This kind of path has folders in either style.
            alike.setdefault(key, {})[fields.get(content) or PureWindowsPath(name).name] = None
        return [
            ColumnUse(table=listing(list(names), 3), role=role, headings=list(headings))
            for roles, names in alike.items()
            for role, headings in roles
        ]


current_uses: ContextVar[Uses | None] = ContextVar("uses", default=None)


@contextmanager
def recording_uses() -> Iterator[Uses]:
    """Collects the last use of each table that is read meanwhile."""
    uses = Uses() if (outer := current_uses.get()) is None else outer
    token = current_uses.set(uses)
    try:
        yield uses
    finally:
        current_uses.reset(token)


def column_notes(uses: Iterable[ColumnUse]) -> list[str]:
    """One sentence for each table."""
    notes = []
    for table, own in groupby(uses, lambda use: use.table):
        roles = (f"{use.role}: {listing([f'{it!r:.60}' for it in use.headings], 8)}" for use in own)
        notes.append(f"Columns of {table} ({'; '.join(roles)}).")
    return notes
