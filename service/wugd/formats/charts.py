"""Feature charts, with the segments down the side or across the top."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Self
from unicodedata import normalize

from wugd.errors import InvalidInput
from wugd.formats.headings import ROLE_OF, fold
from wugd.formats.source import Source
from wugd.formats.table import Row, Table, Unrecognised, is_number, read_table
from wugd.messages import listing
from wugd.messages.values import toml_value

# The ways to write + and −. A chart has the first of them that occurs in it.
_NOTATIONS = (
    {"+": "+", "-": "-", "−": "-", "–": "-"},
    {"1": "+", "+1": "+", "-1": "-", "−1": "-"},
    {"TRUE": "+", "True": "+", "FALSE": "-", "False": "-"},
)
_ZEROS = {"0": "0", "": "0"}
# Spreadsheets and NumPy write 1 as 1.0, 1,00 or 1.0e+00.
_DECIMALS = re.compile(r"([-−+]?[01])(?:[.,]0+)?(?:[eE][-+]?0+)?")
# CorpusTools' n and dot, R's NA, and PHOIBLE's contours, in which a value changes.
_UNSPECIFIED = re.compile(r"(?i:n|n/?a|nan)|[.±|]|[-−+0](?:[,/] ?[-−+0])+")
_NO_CHART = "a feature chart has a row of names, and then rows of +, - and 0, or of 1, -1 and 0"
_MAX_WARNINGS = 10
MOST_IN_A_LANGUAGE = 127
"""The learners' limit on segments. A longer chart is taken to serve many languages."""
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


def _normalized(text: str) -> str:
    """As a grammar compares segments."""
    return normalize("NFD", text).replace("ɡ", "g").replace("ː", ":")


@dataclass
class FeatureChart:
    features: list[str]
    segments: dict[str, str]
    """Each segment's values, one character per feature: +, - or 0 for unspecified."""
    left_out: list[str] = field(default_factory=list)
    """The headings of columns that are no features."""
    unspecified: dict[str, list[str]] = field(default_factory=dict)
    """The segments that have a cell such as `n` or `+,-`, by that cell."""
    repeated: list[str] = field(default_factory=list)
    """The segments that a chart for many languages lists again, with other values."""
    unused: int = 0
    """How many segments were left out, since no word has them."""

    @property
    def notes(self) -> list[str]:
        columns = f"Left out of the chart, as they hold no feature: {listing(self.left_out)}."
        cut = f"The chart is cut down to the segments that occur: {' '.join(self.segments)}"
        return (
            [columns] * bool(self.left_out)
            + [cut] * bool(self.unused)
            + [
                f"'{cell}' is read as unspecified, in {listing(own)}."
                for cell, segments in self.unspecified.items()
                if (own := [it for it in segments if it in self.segments])
            ]
        )

    @property
    def warnings(self) -> list[str]:
        alike: dict[str, list[str]] = {}
        for segment, values in self.segments.items():
            alike.setdefault(values, []).append(segment)
        groups = [" and ".join(group) for group in alike.values() if len(group) > 1]
        shown, more = groups[:_MAX_WARNINGS], len(groups) - _MAX_WARNINGS
        found = [f"{it} have the same features, so they cannot be told apart." for it in shown]
        found += [f"So it is with {more:,} more groups of segments."] * (more > 0)
        twice = listing([it for it in self.repeated if it in self.segments])
        return found + [f"Listed twice, and read from the first row: {twice}."] * bool(twice)

    def only(self, segments: Collection[str]) -> Self:
        kept = {k: v for k, v in self.segments.items() if k in segments}
        return replace(self, segments=kept, unused=self.unused + len(self.segments) - len(kept))

    def written_in(self, words: Iterable[str]) -> Self:
        """Without the segments whose letters stand in none of these words, tie bars aside."""

        def untied(text: str) -> str:
            return re.sub("[\u035c\u0361]", "", _normalized(text))

        text = untied(" ".join({piece for word in words for piece in word.split()}))
        letters = set(text)
        spelled = ((name, untied(name)) for name in self.segments)
        return self.only({name for name, it in spelled if letters.issuperset(it) and it in text})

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
        chart = "".join(toml_value(line)[1:-1] + "\n" for line in lines)
        return f'wugd = 1\n\nchart = """\n{chart}"""\n\n[constraints]\n'


def read_chart(source: Source, segments: Collection[str] = ()) -> FeatureChart:
    """`segments` are some that the chart should have, such as a word list's; they settle which
    way round it is. Without them, the shorter labels are taken for segments."""
    return read_table(source, lambda table: _chart(table, set(segments)))


def _chart(table: Table, known: set[str]) -> FeatureChart:
    header, rows = _grid(table)
    if {"input", "output"} <= {ROLE_OF.get(fold(it)) for it in header.cells}:
        raise Unrecognised(_NO_CHART)
    cells = [Counter(it) for it in zip_longest(*(row.cells for row in rows), fillvalue="")]
    cells += [Counter()] * (len(header.cells) - len(cells))
    label, columns, meanings = _columns(header, cells, known)
    texts = [k for k in range(len(cells)) if k not in (label, *columns) and any(cells[k])]
    # Where each alphabet has a column, a segment may lack a symbol in some.
    rows = [row for row in rows if row.cell(label) or not any(map(row.cell, texts))]
    for column in columns:
        name, own = header.cell(column), cells[column]
        if odd := own.keys() - (meanings if name else {""}):
            row = next((row for row in rows if row.cell(column) in odd), header)
            cell = f"'{row.cell(column):.60}'"
            cause = f"a feature's value is +, - or 0, not {cell}"
            raise table.fault(
                row.line, column, cause if name else f"{cell} stands under no heading"
            )
    columns = [k for k in columns if header.cell(k)]
    if not columns or not rows:
        raise Unrecognised(_NO_CHART)

    down = [(row.cell(label), row.line, label) for row in rows]
    across = [(header.cells[column], header.line, column) for column in columns]
    grid = [list(map(row.cell, columns)) for row in rows]
    if not _segments_are_down(
        header.cell(label), [d[0] for d in down], [a[0] for a in across], known
    ):
        down, across, grid = across, down, [list(column) for column in zip(*grid, strict=True)]
    _distinct(table, across, [feature_name(name) for name, *_ in across], range(len(across)))
    # panphon lists ɘ twice, which is no reason to refuse it for a language without ɘ.
    repeated: list[str] | None = [] if len(down) > MOST_IN_A_LANGUAGE else None
    firsts = _distinct(table, down, [_normalized(name) for name, *_ in down], grid, repeated)
    kept = [k for k, (name, *_) in enumerate(across) if not is_boundary(name)]
    chart = FeatureChart([across[k][0] for k in kept], {}, repeated=repeated or [])
    chart.left_out = [header.cell(k) for k in texts if header.cell(k)]
    noted = set(filter(_UNSPECIFIED.fullmatch, meanings))
    for name, row_cells in ((down[n][0], grid[n]) for n in firsts):
        if name not in _NOT_SEGMENTS:
            chart.segments[name] = "".join([meanings[row_cells[k]] for k in kept])
            for cell in sorted(noted.intersection(row_cells)):
                chart.unspecified.setdefault(cell, []).append(name)
    if not chart.segments or not kept:
        raise InvalidInput("it has only word edges, and no segment with a feature")
    return chart


def _distinct(
    table: Table,
    axis: list[tuple[str, int, int]],
    keys: list[str],
    values: Sequence[object],
    repeated: list[str] | None = None,
) -> list[int]:
    """Where each name first stands. It may come again only with the same values, unless there
    is a list to note it in."""
    firsts: dict[str, int] = {}
    for position, ((name, line, column), key) in enumerate(zip(axis, keys, strict=True)):
        if not key or values[firsts.setdefault(key, position)] != values[position]:
            if key and repeated is not None:
                repeated.append(axis[firsts[key]][0])
                continue
            cause = f"'{name:.60}' is listed twice" if key else "this row has no name"
            raise table.fault(line, column, cause)
    return list(firsts.values())


def _grid(table: Table) -> tuple[Row, list[Row]]:
    """The header, and the rows under it."""
    is_spaced = all(len(row.cells) == 1 for row in table.head)

    def split(row: Row) -> Row:
        return row._replace(cells=[it.strip('"') for it in row.cells[0].split()])

    head = list(map(split, table.head)) if is_spaced else table.head
    start = next((n for n, row in enumerate(head) if _has_values(row)), 0)
    if start == 0:
        raise Unrecognised(_NO_CHART)
    header, rows = head[start - 1], table.rows()[start:]
    rows = list(map(split, rows)) if is_spaced else rows
    written = set[str]().union(*(row.cells for row in rows))
    if whole := {it: _whole(it) for it in written if _whole(it) != it}:
        rows = [row._replace(cells=[whole.get(it, it) for it in row.cells]) for row in rows]
    # Typed with spaces or written by R, a header has no cell above the labels.
    if header.cells[0] and len(rows[0].cells) == len(header.cells) + 1:
        last = [row.cells[-1] for row in rows]
        is_last = 2 * sum(_is_value(it) or bool(_UNSPECIFIED.fullmatch(it)) for it in last) < len(
            last
        )
        header = header if is_last else header._replace(cells=["", *header.cells])
    if uneven := is_spaced and [row for row in rows if len(row.cells) != len(header.cells)]:
        cause = "typed with spaces, each row needs a value under every heading"
        is_chart = any(_NOTATIONS[0].keys() & row.cells for row in head)
        raise (InvalidInput if is_chart else Unrecognised)(f"line {uneven[0].line}: {cause}")
    return header, rows


def _whole(cell: str) -> str:
    return number[1] if (number := _DECIMALS.fullmatch(cell)) else cell


def _is_value(cell: str) -> bool:
    return (cell := _whole(cell)) in _ZEROS or any(cell in signs for signs in _NOTATIONS)


def _has_values(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    values = [it for it in filled if _is_value(it) or (it != "n" and _UNSPECIFIED.fullmatch(it))]
    return len(filled) > 1 and 3 * len(values) >= len(filled)


def _columns(
    header: Row, cells: list[Counter[str]], known: set[str]
) -> tuple[int, list[int], dict[str, str]]:
    """The column of labels, the columns of values, and what their cells mean."""
    written = set[str]().union(*cells)
    signs = next((it for it in _NOTATIONS if it.keys() & written), {})
    meanings = signs | _ZEROS | dict.fromkeys(filter(_UNSPECIFIED.fullmatch, written), "0")

    def holds_values(own: Counter[str]) -> bool:
        valid = sum(n for cell, n in own.items() if cell and (cell in meanings or is_number(cell)))
        is_signed = bool(own.keys() & signs) and 2 * valid >= own.total() - own[""]
        return is_signed or own.keys() <= meanings.keys()

    def fitness(column: int) -> tuple[int, bool, bool, bool]:
        heading, own = fold(header.cell(column)), cells[column]
        is_text = not all(map(is_number, filter(None, own)))
        return len(known & own.keys()), heading in _SEGMENT_TITLES - {"ipa"}, is_text, not heading

    columns = [k for k, own in enumerate(cells) if holds_values(own)]
    label = max((k for k in range(len(cells)) if k not in columns), key=fitness, default=0)
    if label in columns and cells[label].keys() & {"+", "-"}:
        raise InvalidInput("a feature chart needs a column that names its rows")
    # Before the labels, R and pandas number the rows under no heading.
    columns = [k for k in columns if k > label or (k < label and header.cell(k))]
    found = {signs.get(cell) for k in columns for cell in cells[k]}
    if signs is not _NOTATIONS[0] and not found >= {"+", "-"}:
        if "+" not in found or fold(header.cell(label)) not in _SEGMENT_TITLES:
            raise Unrecognised(_NO_CHART)
        # In a table of only 1 and 0, 0 is the opposite value.
        meanings["0"] = "-"
    return label, columns, meanings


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
