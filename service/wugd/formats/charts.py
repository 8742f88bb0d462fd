"""Feature charts, with the segments down the side or across the top."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from unicodedata import normalize

from wugd.errors import InvalidInput
from wugd.formats.headings import fold
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, Unrecognised, is_number, read_table

_VALUES = {"+": "+", "-": "-", "−": "-", "–": "-", "0": "0", "0.0": "0", "": "0"}
_SEGMENT_TITLES = {"symbol", "symbols", "segment", "segments", "phoneme", "phonemes", "ipa"}
# Word edges are supplied wherever a chart is used, so a chart's own rows for them are dropped.
_NOT_SEGMENTS = {"#", "<#", "#>", "empty"}
# Rules use these, so no name in a grammar file can hold one.
_RESERVED = re.escape("[]{}()#+!*/,")


def feature_name(heading: str) -> str:
    """As rules mention it: `del rel` is `del_rel`, and `high (V)` is `high_V`."""
    return re.sub(rf"[\s?{_RESERVED}]+", "_", heading.strip()).strip("_")


def is_boundary(feature: str) -> bool:
    return fold(feature) in ("wb", "wordboundary")


@dataclass
class FeatureChart:
    features: list[str]
    segments: dict[str, str]
    """Each segment's values, one character per feature: +, - or 0 for unspecified."""

    @property
    def warnings(self) -> list[str]:
        alike: dict[str, list[str]] = {}
        for segment, values in self.segments.items():
            alike.setdefault(values, []).append(segment)
        groups = (" and ".join(group) for group in alike.values() if len(group) > 1)
        return [
            f"{group} have the same features, so they cannot be told apart." for group in groups
        ]

    @property
    def names(self) -> list[str]:
        """The features as rules mention them."""
        return list(map(feature_name, self.features))

    def signed(self, values: Iterable[tuple[int, bool]]) -> tuple[str, ...]:
        """Signed features, from their columns and whether each is +."""
        names = self.names
        return tuple("-+"[is_plus] + names[column] for column, is_plus in values)

    def matching(self, signed: Iterable[str]) -> set[str]:
        """The segments that have all these signed features."""
        names = self.names
        wanted = [(names.index(value[1:]), value[0]) for value in signed]
        rows = self.segments.items()
        return {name for name, row in rows if all(row[k] == sign for k, sign in wanted)}

    def as_grammar(self) -> str:
        """The start of a grammar file, to which constraints can be added."""
        for name in self.segments:
            if odd := re.search(rf"^_|[\s{_RESERVED}]", name.removeprefix(",")):
                raise InvalidInput(
                    f"the segment '{name:.60}' holds '{odd[0]}', which rules use; "
                    "give it another symbol, in the chart and in the words"
                )
        features = self.names
        margin = max(map(len, self.segments))
        rows = [("", features), *((name, list(values)) for name, values in self.segments.items())]
        lines = (
            " ".join([name.ljust(margin), *map(str.ljust, cells, map(len, features))]).rstrip()
            for name, cells in rows
        )
        # TOML's strings take JSON's escapes.
        chart = "".join(json.dumps(line, ensure_ascii=False)[1:-1] + "\n" for line in lines)
        return f'wugd = 1\n\nchart = """\n{chart}"""\n\n[constraints]\n'


def read_chart(source: Source, segments: Collection[str] = ()) -> FeatureChart:
    """`segments` are some that the chart should have, such as a word list's; they settle which
    way round it is. Without them, the shorter labels are taken for segments."""
    return read_table(source, lambda table: _chart(table, set(segments)))


def _chart(table: Table, known: set[str]) -> FeatureChart:
    header, rows, label, columns = _grid(table)
    down = [(row.cell(label), row.line, label) for row in rows]
    across = [(header.cells[column], header.line, column) for column in columns]
    values = [[_value(table, row, column) for column in columns] for row in rows]
    if not _segments_are_down(
        header.cell(label), [d[0] for d in down], [a[0] for a in across], known
    ):
        down, across, values = across, down, [list(column) for column in zip(*values, strict=True)]
    for axis, key in (down, partial(normalize, "NFD")), (across, feature_name):
        seen = {""}
        for name, line, column in axis:
            if key(name) in seen:
                cause = f"'{name:.60}' is listed twice" if key(name) else "this row has no name"
                raise table.fault(line, column, cause)
            seen.add(key(name))
    kept = [k for k, (name, *_) in enumerate(across) if not is_boundary(name)]
    by_segment = zip((name for name, *_ in down), values, strict=True)
    segments = {s: "".join(row[k] for k in kept) for s, row in by_segment if s not in _NOT_SEGMENTS}
    if not segments or not kept:
        raise InvalidInput("it has only word edges, and no segment with a feature")
    return FeatureChart([across[k][0] for k in kept], segments)


def _grid(table: Table) -> tuple[Row, list[Row], int, list[int]]:
    """The header, the rows under it, their column of labels, and the columns of values."""
    rows = table.rows()
    if is_spaced := all(len(row.cells) == 1 for row in rows):
        rows = [row._replace(cells=row.cells[0].split()) for row in rows]
    start = next((n for n, row in enumerate(rows[:50]) if _has_values(row)), 0)
    if start == 0 or not any({"+", "-", "−"} & set(row.cells) for row in rows[:50]):
        raise Unrecognised("a feature chart has a row of names, and then rows of +, - and 0")
    header, rows = rows[start - 1], rows[start:]
    width = max(len(row.cells) for row in rows)
    # Typed with spaces or written by R, a header has no cell above the labels.
    if header.cells[0] and len(rows[0].cells) == len(header.cells) + 1:
        is_last = all(row.cells[-1] not in _VALUES for row in rows)
        header = header if is_last else header._replace(cells=["", *header.cells])
    if uneven := is_spaced and [row for row in rows if len(row.cells) != len(header.cells)]:
        cause = "typed with spaces, each row needs a value under every heading"
        raise InvalidInput(f"line {uneven[0].line}: {cause}")

    def share(column: int) -> float:
        cells = [row.cell(column) for row in rows[:50] if row.cell(column)]
        return (
            sum(cell in _VALUES or is_number(cell) for cell in cells) / len(cells) if cells else 1.0
        )

    texts = [column for column in range(width) if share(column) < 0.5]
    titled = [k for k in texts if fold(header.cell(k)) in {"", *_SEGMENT_TITLES} - {"ipa"}]
    label = [*titled, *texts, 0][0]
    others = {*texts, label}
    columns = [k for k, name in enumerate(header.cells) if name and k not in others]
    for row in rows:
        for column, cell in enumerate(row.cells):
            if cell and column not in others and not header.cell(column):
                raise table.fault(row.line, column, f"'{cell:.60}' stands under no heading")
    if not columns:
        raise Unrecognised("a feature chart has a row of names, and then rows of +, - and 0")
    return header, rows, label, columns


def _has_values(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    return len(filled) > 1 and 3 * sum(cell in _VALUES for cell in filled) >= len(filled)


def _value(table: Table, row: Row, column: int) -> str:
    cell = row.cell(column)
    if cell not in _VALUES:
        raise table.fault(row.line, column, f"a feature's value is +, - or 0, not '{cell:.60}'")
    return _VALUES[cell]


def _segments_are_down(corner: str, down: list[str], across: list[str], known: set[str]) -> bool:
    found_down, found_across = len(known.intersection(down)), len(known.intersection(across))
    if found_down != found_across:
        return found_down > found_across
    if fold(corner) in {"feature", "features", *_SEGMENT_TITLES}:
        return fold(corner) in _SEGMENT_TITLES
    length_down, length_across = (len("".join(axis)) / len(axis) for axis in (down, across))
    if abs(length_down - length_across) < 0.5:
        raise InvalidInput(
            "it is unclear whether the segments run down or across; write 'segment' or 'feature' "
            "above the first column"
        )
    return length_down < length_across
