"""Tableaux and tables, as the files that other programs and papers take."""

import os
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.formats.writing import delimited, drawing, markup, praat
from wugd.formats.writing.scored import Scoring

__all__ = ["Format", "Scoring", "format_of", "losses", "save", "write_table", "write_tableaux"]

Format = Literal[
    "otsoft", "csv", "tsv", "praat", "praat-distribution", "xlsx", "json", "latex", "html",
    "markdown", "grammar",
]  # fmt: skip

Columns = Mapping[str, Sequence[str] | Sequence[float]]

SUFFIXES: dict[str, Format] = {
    ".txt": "otsoft",
    ".csv": "csv",
    ".tsv": "tsv",
    ".OTGrammar": "praat",
    ".PairDistribution": "praat-distribution",
    ".xlsx": "xlsx",
    ".json": "json",
    ".tex": "latex",
    ".html": "html",
    ".md": "markdown",
    ".toml": "grammar",
}
TYPESET = ("latex", "html", "markdown")
_MAX_CELLS = 200_000_000
_MAX_TYPESET_CELLS = 2_000_000


def format_of(path: str | os.PathLike[str]) -> Format:
    for suffix, format in SUFFIXES.items():
        if Path(path).suffix.casefold() == suffix.casefold():
            return format
    raise InvalidInput(f"{path}: its ending names no format; use one of {', '.join(SUFFIXES)}")


def write_tableaux(
    tableaux: Tableaux, format: Format, scoring: Scoring, further: Sequence[Columns] = ()
) -> bytes:
    """With `further` tables, such as the weights, in a workbook or a typeset file."""
    is_typeset = format == "xlsx" or format in markup.RENDERERS
    limit = _MAX_TYPESET_CELLS if is_typeset else _MAX_CELLS
    if (cells := tableaux.candidate_count * (len(tableaux.constraints) + 3)) > limit:
        raise TooLarge(f"these tableaux have {cells:,} cells; the limit for {format} is {limit:,}")
    match format:
        case "otsoft" | "csv" | "tsv":
            return delimited.write_tableaux(tableaux, format)
        case "praat":
            return praat.write_grammar(tableaux, scoring)
        case "praat-distribution":
            return praat.write_distribution(tableaux)
        case "json":
            from wugd.formats.json_files import write_json

            return write_json(tableaux, scoring.weights)
        case "xlsx":
            from wugd.formats.writing import xlsx

            return xlsx.write_tableaux(tableaux, scoring, further)
        case "latex" | "html" | "markdown":
            grids = chain(drawing.draw(tableaux, scoring), map(drawing.plain, further))
            return markup.RENDERERS[format](grids).encode()
    raise InvalidInput(f"tableaux cannot be written as {format}")


def losses(tableaux: Tableaux, format: Format) -> list[str]:
    """What a file in this format cannot say about the tableaux."""
    found = []
    if format == "praat" and tableaux.total_frequency:
        found.append("An OTGrammar has no frequencies; convert to a .PairDistribution file too.")
    if format.startswith("praat") and len(set(tableaux.inputs)) < len(tableaux):
        found.append("Some inputs have several tableaux, and Praat will use only the first.")
    return found


def write_table(columns: Columns, format: Format, further: Sequence[Columns] = ()) -> bytes:
    """A plain table, such as weights or predictions. CSV has no room for `further` ones."""
    match format:
        case "otsoft" | "csv" | "tsv":
            return delimited.write_table(columns, "," if format == "csv" else "\t")
        case "xlsx":
            from wugd.formats.writing import xlsx

            return xlsx.write_tables([columns, *further])
        case "latex" | "html" | "markdown":
            return markup.RENDERERS[format]([*map(drawing.plain, (columns, *further))]).encode()
    raise InvalidInput(f"this result is a plain table, which cannot be written as {format}")


def save(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file whole or not at all, so that a failure leaves any earlier one as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.part")
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"{path}: cannot write the file: {error.strerror}") from None
