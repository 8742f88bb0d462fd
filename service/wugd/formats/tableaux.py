"""Tableaux from any file that holds them."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from wugd import _core
from wugd._core import Control, Tableaux, column_letters
from wugd.errors import InvalidInput, at
from wugd.formats.drawn import as_named_columns
from wugd.formats.headings import Role
from wugd.formats.layout import Layout, find_layout
from wugd.formats.praat import STRATEGIES, OtGrammar
from wugd.formats.source import Source
from wugd.formats.table import Table, Unrecognised, read_table
from wugd.formats.words import read_words

_NO_VIOLATIONS = (
    "no columns of violations were found. Tableaux have a header such as 'input, output, "
    "frequency, NoCoda, Max', or else name those columns with --column ROLE=HEADING; a word "
    "list needs a grammar (--grammar)"
)
NO_COUNTS = (
    "No column is headed 'frequency', so nothing counts as observed; if one holds the "
    "counts, name it with --column frequency=HEADING."
)


@dataclass
class Reading:
    """Tableaux, with how they were found and what else their file says."""

    tableaux: Tableaux
    layout: str | None = None
    written_frequency: float | None = None
    """The sum of the frequencies as written, if a `tab.prob` column has scaled them since."""
    sheet: str | None = None
    range: str | None = None
    weights: dict[str, float] = field(default_factory=dict)
    praat: OtGrammar | None = None
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out."""

    @property
    def fixed_rankings(self) -> list[tuple[str, str]]:
        return self.praat.fixed_rankings if self.praat else []


def read_tableaux(source: Source, control: Control | None = None) -> Tableaux:
    return read(source, control).tableaux


def read(source: Source, control: Control | None = None, *, unmarked: bool = False) -> Reading:
    """With `unmarked`, a table of candidates counts even if it has no constraints."""
    pairs = _read_distribution(source.distribution) if source.distribution else []
    if is_praat(source):
        with at(source.name):
            if not pairs and _praat_class(source) == b"Collection":
                pairs = _core.read_praat_pairs(source.utf8, None)
            has_parses = any(r" \-> " in pair[2] for pair in pairs)
            tableaux, own = _read_praat(source, not has_parses, control)
        reading = Reading(tableaux, "Praat", weights=own.values, praat=own)
    elif is_json(source):
        from wugd.formats.json_files import read_json

        with at(source.name):
            tableaux, weights = read_json(source.utf8)
        reading = Reading(tableaux, "JSON", weights=weights)
    else:
        reading = read_table(source, lambda table: _read_table(table, control, unmarked))
    if pairs or source.distribution:
        with at((source.distribution or source).name):
            reading.tableaux = _core.distribute(reading.tableaux, pairs)
        reading.written_frequency = None
    elif reading.layout == "Praat":
        reading.notes.append("A Praat grammar has no frequencies; add them with --distribution.")
    return reading


def is_praat(source: Source) -> bool:
    return _starts_with(source, rb'\s*(File type *= *)?"ooTextFile')


def is_json(source: Source) -> bool:
    return _starts_with(source, rb'\s*\{\s*"[^"\n]*"\s*:')


def _starts_with(source: Source, pattern: bytes) -> bool:
    with at(source.name):
        return not source.is_workbook and re.match(pattern, source.utf8[:1000]) is not None


def _read_distribution(source: Source) -> list[tuple[int, str, str, float]]:
    if is_praat(source):
        with at(source.name):
            if pairs := _core.read_praat_pairs(source.utf8, source.sheet):
                return pairs
            raise InvalidInput("it has no PairDistribution with pairs")
    words = read_words(source)
    if words.outputs is None or words.frequencies is None:
        raise InvalidInput(f"{source.name}: a distribution needs inputs and their outputs")
    return list(zip(words.lines, words.inputs, words.outputs, words.frequencies, strict=True))


def _praat_class(source: Source) -> bytes | None:
    header = re.match(rb'\s*[^\n\r]*\s+(?:Object class *= *)?"?(\w+)', source.utf8[:1000])
    return header[1] if header else None


def read_praat(source: Source) -> OtGrammar:
    with at(source.name):
        return _read_praat(source, True, None)[1]


def _read_praat(
    source: Source, split_at_arrow: bool, control: Control | None
) -> tuple[Tableaux, OtGrammar]:
    if _praat_class(source) == b"PairDistribution":
        raise InvalidInput(
            "it holds only frequencies; give it with --distribution, beside its grammar"
        )
    if source.range or (source.sheet and _praat_class(source) != b"Collection"):
        raise InvalidInput("a Praat file has no sheets or ranges")
    found = _core.read_praat_grammar(source.utf8, source.sheet, split_at_arrow, control)
    if (strategy := found["strategy"]) not in STRATEGIES:
        raise InvalidInput(f"<{strategy:.60}> is not one of Praat's decision strategies")
    names = found["tableaux"].constraints
    values = dict(zip(names, found["rankings"], strict=True))
    rates = {k: rate for k, rate in zip(names, found["plasticities"], strict=True) if rate != 1}
    fixed = [(names[higher], names[lower]) for higher, lower in found["fixed_rankings"]]
    return found["tableaux"], OtGrammar(STRATEGIES[strategy], values, rates, found["leak"], fixed)


def _read_table(table: Table, control: Control | None, unmarked: bool) -> Reading:
    if table.head[0].cells[0].startswith("Input: ") or any("Input#" in r.cells for r in table.head):
        raise InvalidInput(
            "it is the output of MaxEnt Grammar Tool or OTSoft; give it with --weights"
        )
    layout = find_layout(table)
    if layout is None and (drawn := as_named_columns(table)) and (layout := find_layout(drawn)):
        table, layout.name = drawn, "drawn tableaux"
    if layout is None or not (layout.constraints or unmarked):
        raise Unrecognised(_NO_VIOLATIONS)
    cells = _trim_and_get_range(table, layout) if table.sheet_name else None
    tableaux, written, only_negative, lone, repeats = table.sheet.tableaux(layout, control)
    if not tableaux:
        raise InvalidInput("it has a header but no candidates")

    reading = Reading(tableaux, layout.name, None, table.sheet_name, cells, notes=layout.notes)
    if lone:
        shown = ", ".join([*(f"'{label}'" for label in lone[:3]), *["…"] * (len(lone) > 3)])
        reading.notes.append(f"Inputs with just one candidate: {shown}.")
    if repeats:
        reading.notes.append(f"Rows that repeat a candidate, and were added to it: {repeats:,}.")
    if only_negative:
        reading.notes.append(
            "No violation count is positive, so −1 is read as one violation."
            if layout.may_negate
            else "No violation count is positive. Under two header rows, they stay rewards."
        )
    if layout.columns(Role.TABLEAU_FREQUENCY) and written != tableaux.total_frequency:
        reading.written_frequency = written
        reading.notes.append("Each tableau's frequencies are scaled to sum to its tab.prob.")
    if not layout.columns(Role.FREQUENCY) and not table.source.distribution:
        reading.notes.append(NO_COUNTS)
    layout.report()
    reading.weights = layout.weights
    return reading


def _trim_and_get_range(table: Table, layout: Layout) -> str:
    """The range that a sheet's table takes up. A further block of weights, with candidates that
    were never observed, is a calculation of the sheet's own, and the table ends before it."""
    labels = layout.columns(Role.INPUT, Role.OUTPUT, Role.HIDDEN)
    marks, counts = layout.columns(Role.MARKS), layout.columns(Role.FREQUENCY)
    used = sorted([*labels, *marks, *counts, *layout.columns(Role.TABLEAU_FREQUENCY)])
    rows = [
        row
        for row in table.rows()
        if row.end > layout.start and any(row.cells[used[0] : used[-1] + 1])
    ]
    last = rows[-1] if rows else layout.header
    observed = max((row.line for row in rows if any(row.cell(k) for k in counts)), default=0)
    for before, row in pairwise(rows):
        if (
            row.line > before.line + 1
            and 0 < observed < row.line
            and not any(row.cell(k) for k in labels)
        ):
            last, layout.end = before, before.end
            layout.notes.append(
                f"Left out: a further block, without frequencies, from row {row.line} on."
            )
            break
    return f"{column_letters(used[0])}{layout.header.line}:{column_letters(used[-1])}{last.line}"
