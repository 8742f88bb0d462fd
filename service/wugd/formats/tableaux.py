"""Tableaux from any file that holds them."""

from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats.layout import find_layout
from wugd.formats.source import Source
from wugd.formats.table import Table

_NO_VIOLATIONS = (
    "no columns of violations were found. Tableaux have a header such as 'input, output, "
    "frequency, NoCoda, Max'; a word list needs a grammar (--grammar)"
)


def read_tableaux(source: Source, control: Control | None = None) -> Tableaux:
    with at(source.name):
        table = Table.of(source)
        layout = find_layout(table)
        if layout is None or not layout.constraints:
            raise InvalidInput(_NO_VIOLATIONS)
        tableaux, _, _ = table.sheet.tableaux(layout, control)
        if not tableaux:
            raise InvalidInput("it has a header but no candidates")
        return tableaux
