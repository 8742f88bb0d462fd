"""Tableaux that are typed or pasted into a grid. The grid is sent as a tab-separated file."""

import csv
from asyncio import to_thread
from io import StringIO
from typing import Any

from starlette.responses import JSONResponse, Response

from wugd.errors import InvalidInput, TooLarge
from wugd.formats import Source
from wugd.frameworks import Framework
from wugd.messages import parse_json
from wugd.operations.files.convert import convert
from wugd.operations.grammars.evaluate import evaluate
from wugd.operations.grammars.tableau import TableauResult
from wugd.server.web import tableaux
from wugd.server.web.request import PageRequest
from wugd.server.web.tableaux import Evaluation

_MAX_CELLS = 5000
_NAME = "tableau"
_EXAMPLE = """\
Input\tOutput\tFrequency\t*VoiCoda\tMax\tIdent\t*Voice
bed\tbet\t1\t\t\t*\t*
\tbed\t\t*\t\t\t**
\tpet\t\t\t\t**\t
\tbe\t\t\t*\t\t*
bed-ən\tbedən\t1\t\t\t\t**
\tbetən\t\t\t\t*\t*
"""


async def page(page_request: PageRequest) -> Response:
    text = str(page_request.form.get("text", _EXAMPLE))
    usual = Evaluation(Framework(framework="ot"), {})
    values: dict[str, Any] = {"text": text, "evaluation": usual, **usual.controls()}
    source = Source(text, _NAME)
    try:
        _check_size(text.count("\t"))
        written = await page_request.call(convert, data=source, to="json")
        fields = parse_json(written.to_bytes())
        found = TableauResult.checked({key: fields[key] for key in ("constraints", "tableaux")})
        count = len(found.constraints)
        in_order = {name: float(count - at) for at, name in enumerate(found.constraints)}
        asked = values["evaluation"] = Evaluation(usual.framework, in_order).as_asked(page_request)
        predicted = await page_request.call(
            evaluate, data=source, weights=asked.values, framework=asked.framework.framework
        )
        shown = await to_thread(
            lambda: [
                tableaux.scored(found.constraints, tableau, prediction, asked)
                for tableau, prediction in zip(found.tableaux, predicted.predictions, strict=True)
            ]
        )
    except InvalidInput as error:
        message = str(error).removeprefix(f"{_NAME}: ").replace("line ", "row ", 1)
        return page_request.show("tableau", 422, error=message, **values)
    return page_request.show("tableau", tableaux=shown, copies=tableaux.copies(shown), **values)


async def read(page_request: PageRequest) -> Response:
    """Tableaux in any layout that wugd reads, as the grid's rows."""
    files = await page_request.files("file")
    source = files[0] if files else Source(str(page_request.form.get("text", "")), "The table")
    text = (await page_request.call(convert, data=source, to="tsv")).text or ""
    _check_size(text.count("\t"))
    return JSONResponse(list(csv.reader(StringIO(text), delimiter="\t")))


def _check_size(cells: int) -> None:
    if cells > _MAX_CELLS:
        raise TooLarge(f"the grid takes {_MAX_CELLS:,} cells; the page Data takes larger files")
