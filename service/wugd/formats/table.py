"""Text split into cells, with the first rows at hand for recognising the layout."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self

from wugd import _core
from wugd.errors import InvalidInput
from wugd.formats.source import Source

HEAD_ROWS = 50
_SAMPLE_BYTES = 1 << 16
_DECIMAL_MARKS = {"point": ".", "comma": ",", None: None}
# Excel's hint of the separator, a code fence, or a comment. A label may start with # too, but
# then other cells follow it.
_PREAMBLE = re.compile(r"sep=.?|```\w*|#+ .*\w\w.*")


class Row(NamedTuple):
    line: int
    end: int
    """The offset in the text at which the next row starts."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    @property
    def indent(self) -> int:
        """The column of the first cell that is not blank."""
        return next(column for column, cell in enumerate(self.cells) if cell)


@dataclass(frozen=True)
class Table:
    sheet: _core.Sheet
    head: list[Row]
    """The first rows that are not blank, after any comments."""
    start: int
    """The offset at which they start."""

    @classmethod
    def of(cls, source: Source) -> Self:
        text = source.utf8()
        if b"\0" in text[:1000]:
            raise InvalidInput(
                "it is neither text nor a workbook; if it is UTF-16, say so with "
                "--encoding utf-16-le"
            )
        return cls.split(_core.Sheet(text, _separator(text), _DECIMAL_MARKS[source.decimal]))

    @classmethod
    def split(cls, sheet: _core.Sheet) -> Self:
        head, start = [Row(*row) for row in sheet.rows(HEAD_ROWS)], 0
        while head and len(head[0].cells) == 1 and _PREAMBLE.fullmatch(head[0].cells[0]):
            start = head.pop(0).end
        if not head:
            raise InvalidInput("it is empty")
        return cls(sheet, head, start)

    def below(self, row: Row) -> list[Row]:
        return [other for other in self.head if other.line > row.line]

    def fault(self, line: int, column: int, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.sheet.place(line, column)}: {cause}")


def _separator(text: bytes) -> str:
    """The separator that splits the most rows.

    Labels and numbers often hold commas, seldom semicolons and never tabs, so close calls go to
    the rarer character.
    """
    sample = re.sub(rb'(?<![^\t;,\r\n])"[^"\r\n]*"', b"", text[:_SAMPLE_BYTES])
    lines = [line for line in sample.splitlines() if line.strip()][:HEAD_ROWS]
    counts = {mark: sum(mark.encode() in line for line in lines) for mark in "\t;,"}
    return next(mark for mark, count in counts.items() if count * 1.5 >= max(counts.values()))
