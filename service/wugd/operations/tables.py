"""The table that stands for a result in a file or a data frame."""

from math import nan
from typing import Any

from wugd.errors import InvalidInput
from wugd.messages import Lazy, Message


def main_table(result: Message) -> dict[str, list[Any]]:
    """A result's main table: the first that it has of these."""
    unread = result.unread if isinstance(result, Lazy) else None
    if unread and unread.table and any((columns := unread.table()).values()):
        return columns
    found = vars(result)
    rows: list[dict[str, Any]] = []
    if found.get("predictions"):
        rows = [{"input": p.input} | vars(c) for p in found["predictions"] for c in p.candidates]
    elif hasattr(result, "rows"):
        rows = result.rows()
    elif found.get("strata"):
        strata = enumerate(found["strata"], 1)
        rows = [{"constraint": name, "stratum": n} for n, names in strata for name in names]
    elif found.get("weights"):
        rows = [{"constraint": name, "weight": w} for name, w in found["weights"].items()]
    elif found.get("languages"):
        rows = [
            {"language": n, "input": label, "winner": winner}
            for n, language in enumerate(found["languages"], 1)
            for label, winner in zip(found["inputs"], language.winners, strict=True)
        ]
    elif isinstance(found.get("candidates"), list) and found["candidates"]:
        rows = list(map(vars, found["candidates"]))
    if not rows:
        raise InvalidInput("this result holds no table; write it as JSON")
    columns = {name: _filled([row[name] for row in rows]) for name in rows[0]}
    return {name: cells for name, cells in columns.items() if cells}


def further_tables(result: Message) -> list[dict[str, list[Any]]]:
    """What a reader of the main table would miss."""
    lost = getattr(result, "never_win", [])
    columns = {"input": [it.input for it in lost], "never wins": [it.output for it in lost]}
    return [columns] if lost else []


def _filled(column: list[Any]) -> list[Any]:
    """With blanks of the column's own type in its gaps; empty if it has nothing but gaps."""
    cells = [", ".join(cell) if isinstance(cell, list) else cell for cell in column]
    if (first := next((cell for cell in cells if cell is not None), None)) is None:
        return []
    blank = "" if isinstance(first, str) else nan
    return [blank if cell is None else cell for cell in cells]
