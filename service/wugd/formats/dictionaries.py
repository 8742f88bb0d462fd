"""Pronouncing dictionaries without a header: WikiPron's, ipa-dict's and CMUdict."""

import re
from collections.abc import Sequence
from unicodedata import category

from wugd.formats.source import Source
from wugd.formats.table import Row, is_number

_SAMPLE_BYTES = 1 << 14
_ENCLOSED = re.compile(r"/.+/|\[[^-+±].*\]")
_BETWEEN_VARIANTS = re.compile(r"(?<=[]/]) ?[,;~] ?(?=[/[])")
_SHAPE = re.compile(r"[][CVLH012 .]*")
_ARPABET_VOWEL = re.compile("[A-Z]{2}[012]")
# CMUdict's comments follow `;;;` or an entry's ` #`. The Montreal Forced Aligner puts
# probabilities before the segments.
_ENTRY = re.compile(r"(?!;;;|#+ )(\S+) (?:[\d.]+ )*([^# ][^#]*?) ?(?:#.*)?")


def transcription_column(rows: Sequence[Row]) -> int | None:
    """The column of transcriptions, if spelled words come first. Labels have longer words."""
    if not rows or _is_transcribed([row.cell(rows[0].indent) for row in rows]):
        return None
    later = range(rows[0].indent + 1, max(len(row.cells) for row in rows))
    for column in later:
        cells = [row.cell(column) for row in rows]
        # A word's shape, as `C V C` or `[L H]`, is a label.
        if _is_transcribed(cells) and not all(map(_SHAPE.fullmatch, cells[1:] or cells)):
            return column
    return None


def spaced_entries(source: Source) -> list[tuple[int, str, str]]:
    """Each entry's line, spelling and segments, if only spaces separate them, as in CMUdict."""
    if source.is_workbook or source.columns or source.range:
        return []
    sample = _entries(source.utf8[:_SAMPLE_BYTES].decode(errors="ignore"))
    if b"\t" in source.utf8[:_SAMPLE_BYTES] or not sample:
        return []
    spellings, sounds = [it[1] for it in sample], [it[2] for it in sample]
    later = {piece for it in sounds for piece in it.split()}
    # A first segment may be written with three letters, as `tsh` is, but seldom with more.
    shortest = 1 if any(map(_ARPABET_VOWEL.fullmatch, later)) else 4
    is_enclosed = all(map(_ENCLOSED.fullmatch, sounds[:-1] or sounds))
    spelled = {it for it in spellings if it not in later and _letters(it) >= shortest}
    if is_enclosed or (2 * len(spelled) > len(sample) and _is_transcribed(sounds)):
        # With commas or semicolons in most rows, it is a table.
        in_cells = sum(bool(re.search("[,;]", _BETWEEN_VARIANTS.sub("", it))) for it in sounds)
        in_cells += sum(bool(re.search(".[,;]", it)) for it in spellings)
        return _entries(source.text()) if 2 * in_cells < len(sample) else []
    return []


def variants(form: str) -> list[str]:
    """ipa-dict lists a word's pronunciations in one cell, as `/a/, /b/`."""
    return _BETWEEN_VARIANTS.split(form)


def _entries(text: str) -> list[tuple[int, str, str]]:
    """A line that is a lone word is an entry without segments."""
    found = []
    for number, pieces in enumerate(map(str.split, text.splitlines()), 1):
        line = " ".join(pieces)
        if entry := _ENTRY.fullmatch(line):
            found.append((number, entry[1], entry[2]))
        elif line and not line.startswith((";;;", "#")):
            found.append((number, line, ""))
    return found


def _letters(text: str) -> int:
    """Without diacritics, modifier letters and digits."""
    return sum(category(it) in ("Ll", "Lu", "Lo") for it in text)


def _is_transcribed(cells: Sequence[str]) -> bool:
    """Whether most stand between slashes or brackets, or have spaces between short segments."""

    def is_spaced(cell: str) -> bool:
        pieces = [it for it in cell.split() if not is_number(it)]
        is_short = _letters(cell) <= 2 * len(pieces) and max(map(_letters, pieces), default=0) < 5
        return len(pieces) > 1 and is_short

    return 2 * sum(bool(_ENCLOSED.fullmatch(it)) or is_spaced(it) for it in cells) > len(cells)
