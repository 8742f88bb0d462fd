"""An experiment's items as a table, such as a spreadsheet or what `design wugs` wrote."""

from wugd.errors import InvalidInput, at
from wugd.experiments.file import Check, Item
from wugd.formats import Source, read_inputs
from wugd.formats.answers import options_in
from wugd.formats.headings import fold
from wugd.formats.table import Row, Table, read_table
from wugd.formats.trial_columns import single_options
from wugd.formats.trials import TOO_MANY_CELLS

_FIELDS = {fold(name): name for name in Check.model_fields if name != "option_audio"}
_FIELDS |= dict.fromkeys(("stem", "word", "wug"), "input") | {"cell": "condition", "list": "share"}


def read_items(source: Source) -> list[dict[str, object]]:
    """Each row's keys, as in an experiment file. Other columns are passed over."""

    def read(table: Table) -> list[dict[str, object]] | None:
        header = next((it for it in table.head if "input" in _fields(it)), None)
        if header is None:
            if any(len(row.cells) > 1 for row in table.head):
                raise InvalidInput("it needs a column headed input")
            return None
        fields, folded = _fields(header), list(map(fold, header.cells))
        if twice := next((it for it in fields if it and fields.count(it) > 1), None):
            raise InvalidInput(f"line {header.line}: two columns give the {twice}")
        singles = [folded.index(heading) for heading in single_options(folded)]
        rows = (row for row in table.rows() if row.line > header.line and row.cells != header.cells)
        return [_item(row, fields, singles) for row in rows]

    rows = read_table(source, read)
    return [{"input": word} for word in read_inputs(source)] if rows is None else rows


def _fields(header: Row) -> list[str | None]:
    return [_FIELDS.get(fold(cell)) for cell in header.cells]


def _item(row: Row, fields: list[str | None], singles: list[int]) -> dict[str, object]:
    cells = {field: cell for field, cell in zip(fields, row.cells, strict=False) if field and cell}
    with at(f"line {row.line}"):
        if any(row.cells[len(fields) :]):
            raise InvalidInput(TOO_MANY_CELLS)
        listed = cells.get("options", "")
        options = options_in(listed) or [listed] if listed else filter(None, map(row.cell, singles))
        item = (Check if "answer" in cells else Item).checked(cells | {"options": list(options)})
    return item.model_dump(exclude_none=True)
