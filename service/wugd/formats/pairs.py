"""Pairs of a base and its derived form: a list, UniMorph's triples, or two cells of paradigms."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from wugd.errors import InvalidInput, at
from wugd.formats.columns import Columns, find_header, headers
from wugd.formats.headings import Role, fold
from wugd.formats.source import Source
from wugd.formats.table import Table, read_table
from wugd.formats.words import WordList, read_words
from wugd.messages import listing

_TAG = re.compile(r"[A-Z][A-Z\d.+()/{}]*(;[A-Z\d.+()/{},]+)+")
_TAG_HEADINGS = ("tag", "tags", "features", "msd", "cell")
_GAPS = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "NA", "N/A", "#N/A", "#DEF#"}
_VARIANTS = re.compile(r"/|,\s| ~ ")


def read_pairs(
    source: Source, tag: str | None = None, base: str | None = None, derived: str | None = None
) -> WordList:
    """`base` and `derived` are headings or, in a table of triples, tags."""
    pairs = read_table(source, lambda table: _read_by_cells(table, tag, base, derived))
    pairs = pairs or read_words(source)
    with at(source.name):
        if pairs.outputs is None:
            raise InvalidInput(
                "it needs a base and a derived form in each row; "
                "name their columns with --from and --to"
            )
        return _with_variants_apart(pairs, pairs.outputs)


def _read_by_cells(
    table: Table, tag: str | None, base: str | None, derived: str | None
) -> WordList | None:
    """None for a list of pairs."""
    if tagged := _tagged(table, is_expected=tag is not None):
        return _read_triples(*tagged, tag or derived, base)
    if tag is not None:
        raise InvalidInput("tag: it needs three columns, with a lemma, a form and a tag")
    if base is None and derived is None:
        return None
    found = find_header(table, {"input": base, "output": derived})
    columns = [found.find("input"), found.find("output")]
    if None in columns:
        raise InvalidInput(f"give both --from and --to; {found.known}")
    counted = found.find("frequency", found.holds_numbers)
    sides = [found.roles["input"], found.roles["output"]]
    roles = dict.fromkeys(sides, Role.INPUT)
    roles |= {} if counted is None else {counted: Role.FREQUENCY}
    header = found.header
    lines, cells, numbers = table.sheet.columns(header.end, header.roles(roles), header.cells)
    found.report({role: [column] for role, column in found.roles.items()})
    inputs, outputs = cells if sides[0] < sides[1] else cells[::-1]
    counts = [1.0 if it is None else it for column in numbers for it in column]
    return WordList(table.source.name, lines, inputs, outputs, counts)


def _tagged(table: Table, is_expected: bool) -> tuple[Columns, int] | None:
    """The columns, and that of the tags."""
    for found in headers(table):
        if named := [k for k, word in enumerate(found.folded) if word in _TAG_HEADINGS]:
            is_paradigm = is_expected or any(_TAG.match(it.cell(named[0])) for it in found.rows)
            return (found, named[0]) if is_paradigm and found.width > 2 else None
    if rows := [row for row in table.head if len(row.cells) > 2]:
        is_tag = [any(_TAG.fullmatch(row.cell(k)) for row in rows[1:] or rows) for k in (1, 2)]
        if is_expected or any(is_tag):
            column = 1 if is_tag == [True, False] else 2
            is_title = any(is_tag) and not _TAG.fullmatch(rows[0].cell(column).upper())
            is_title = is_title and fold(rows[0].cell(0)) == "lemma"
            return Columns(table, rows[0] if is_title else table.no_header(rows[0])), column
    return None


def _read_triples(found: Columns, tags: int, derived: str | None, base: str | None) -> WordList:
    named = [found.find("input"), found.find("output")]
    others = (k for k in range(3) if k != tags and k not in named)
    lemmas, forms = (next(others) if column is None else column for column in named)
    lines, cells = found.labels([lemmas, forms, tags])
    found.report({"input": [lemmas], "output": [forms], "tag": [tags]})
    counts = Counter(cells[tags])
    rows = list(zip(lines, cells[lemmas], cells[forms], cells[tags], strict=True))
    wanted = _matching(counts, derived)
    bases = defaultdict[str, list[str]](list)
    if base is not None:
        starting = _matching(counts, base)
        for _, lemma, form, tag in rows:
            bases[lemma] += [form] * (tag in starting)
    pairs = [
        (line, word, form)
        for line, lemma, form, tag in rows
        if tag in wanted
        for word in ([lemma] if base is None else bases[lemma] or [""])
    ]
    kept, inputs, outputs = zip(*pairs, strict=True)
    return WordList(found.table.source.name, list(kept), list(inputs), list(outputs))


def _matching(counts: Counter[str], wanted: str | None) -> set[str]:
    """A tag's features may come in any order and letter case."""

    def features(tag: str) -> set[str]:
        return set(tag.upper().replace(" ", "").split(";"))

    if wanted is None and len(counts) == 1:
        return set(counts)
    if found := {tag for tag in counts if features(tag) == features(wanted or "")}:
        return found
    known = listing([f"'{tag:.40}'" for tag, _ in counts.most_common()])
    cause = "choose a tag with --tag" if wanted is None else f"no row has the tag '{wanted:.60}'"
    raise InvalidInput(f"{cause}; its tags are {known}")


def _with_variants_apart(pairs: WordList, outputs: list[str]) -> WordList:
    """Forms such as `dreamed/dreamt` share their row's frequency. A gap leaves its row out."""
    rows, gaps = [], []
    counts = pairs.frequencies or [1.0] * len(outputs)
    cells = pairs.inputs + outputs
    if cells and _GAPS.isdisjoint(cells) and not _VARIANTS.search("\0".join(cells)):
        return replace(pairs, frequencies=counts)
    for line, word, cell, count in zip(pairs.lines, pairs.inputs, outputs, counts, strict=True):
        forms = [it.strip() for it in _VARIANTS.split(cell) if it.strip()]
        if word in _GAPS or cell in _GAPS or not forms:
            gaps.append(str(line))
        else:
            rows += [(line, word.strip("/"), form, count / len(forms)) for form in forms]
    if not rows:
        raise InvalidInput("no row has both a base and a derived form")
    lines, inputs, outputs, counts = map(list, zip(*rows, strict=True))
    notes = [f"Left out the rows that lack one of the two forms: line {listing(gaps)}."]
    notes = pairs.notes + notes * bool(gaps)
    return replace(
        pairs, lines=lines, inputs=inputs, outputs=outputs, frequencies=counts, notes=notes
    )
