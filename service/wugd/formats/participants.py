"""Whether a table of responses says whose they are."""

from wugd.errors import InvalidInput
from wugd.formats.columns import Columns
from wugd.formats.source import Source
from wugd.formats.table import Table, read_table


def participant_heading(source: Source, may_count: bool = False) -> str | None:
    """That of its column of participants, if each row is an answer of theirs, or else if the
    rows `may_count` their outputs."""

    def find(table: Table) -> str | None:
        for row in table.head[:20]:
            try:
                found = Columns(table, row)
            except InvalidInput:
                # This row lacks a heading that the user named.
                continue
            if (column := found.find("participant")) is not None:
                has = {it for it in ("choice", "output", "frequency") if found.find(it) is not None}
                has_outputs = "output" in has and (may_count or "frequency" not in has)
                return found.name(column) if "choice" in has or has_outputs else None
        return None

    try:
        return read_table(source, find)
    except InvalidInput:
        # The reader of the data reports what is wrong with the file.
        return None
