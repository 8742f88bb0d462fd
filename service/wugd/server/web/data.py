"""A file as it was read, with the roles of its columns open to change."""

from asyncio import to_thread
from dataclasses import dataclass, replace
from typing import Any

from starlette.responses import Response

from wugd.errors import InvalidInput, NotFound
from wugd.formats import Source
from wugd.formats.table import read_table
from wugd.messages import ColumnUse
from wugd.operations.files.inspect import InspectResult, inspect
from wugd.server.web.analyses import form_values, submission_of
from wugd.server.web.forms import fields_of, in_page_words, located
from wugd.server.web.request import PageRequest

_ROLES = ("input", "output", "frequency", "hidden", "transcription", "choice", "rating")
_MORE_ROLES = ("participant", "group", "language")
_ROWS, _COLUMNS = 8, 60


@dataclass
class Column:
    name: str
    """Its heading or, if that does not tell it from the others, its number."""
    heading: str
    role: str


@dataclass
class Preview:
    columns: list[Column]
    rows: list[list[str]]
    width: int


async def page(page_request: PageRequest) -> Response:
    values = await form_values(page_request, inspect)
    if page_request.request.method == "GET":
        return page_request.show("data", **values)
    submission, source, found = await submission_of(page_request, inspect), None, None
    if not submission.files["data"]:
        return page_request.show("data", **values)
    fields = fields_of(inspect)
    try:
        request = await to_thread(submission.request)
        source = request["data"]
        found = await _inspected(page_request, request)
        found.notes = [in_page_words(note, fields) for note in found.notes]
        unsaid: dict[str, Any] = {"data": None, "settings": {}, "columns": []}
        values["result"] = await page_request.result_html(
            "inspect", found.model_copy(update=unsaid)
        )
    except (InvalidInput, NotFound) as error:
        values["field"], values["error"] = located(str(error), fields)
    preview = source and await to_thread(_preview, source, found)
    values |= {"preview": preview, "roles": _ROLES + _MORE_ROLES}
    return page_request.show("data", 200 if found else 422, **values)


async def _inspected(page_request: PageRequest, request: dict[str, Any]) -> InspectResult:
    """Only a file that is nothing else is taken for a word list, since almost any table is one."""
    try:
        return await page_request.call(inspect, **request)
    except InvalidInput as error:
        if "--kind" not in str(error):
            raise
    return await page_request.call(inspect, **request | {"kind": "words"})


def _preview(source: Source, found: InspectResult | None) -> Preview | None:
    if found and found.kind == "grammar":
        return None
    sheet = (found and found.sheet) or source.sheet
    try:
        head = read_table(replace(source, sheet=sheet), lambda table: table.head)
    except InvalidInput:
        return None
    uses: list[ColumnUse] = found.columns if found else []
    roles = {heading: role for role, heading in source.columns.items()}
    roles |= {heading: use.role for use in uses for heading in use.headings}
    # A title may stand above the header.
    header = max(head[:_ROWS], key=lambda row: (sum(it in roles for it in row.cells if it), 0))
    width = max(len(row.cells) for row in head)
    columns = []
    for k in range(min(width, _COLUMNS)):
        heading, number = header.cell(k), str(k + 1)
        name = heading if heading and header.cells.count(heading) == 1 else number
        role = roles.get(name) or roles.get(number) or roles.get(f"column {number}", "")
        columns.append(Column(name, heading, role))
    body = head[head.index(header) + 1 :][:_ROWS]
    return Preview(columns, [[row.cell(k) for k in range(len(columns))] for row in body], width)
