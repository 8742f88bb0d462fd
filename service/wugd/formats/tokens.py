"""Tables of coded tokens, as variationists keep them: a response, and a factor from each group."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

from wugd.errors import InvalidInput
from wugd.formats.columns import Columns, find_header
from wugd.formats.headings import Role
from wugd.formats.labels import MISSING_LABELS, one_spelling
from wugd.formats.source import Source
from wugd.formats.table import Table, drop_totals, read_table
from wugd.messages import listing
from wugd.statistics.factors import NOT_APPLICABLE

_MAX_USUAL_FACTORS = 50


@dataclass
class Tokens:
    response: str
    groups: list[str]
    counts: dict[tuple[str, ...], float]
    """By the response, and then the factor of each group."""
    notes: list[str]


def read_tokens(source: Source, response: str, groups: Sequence[str], count: str | None) -> Tokens:
    """Each option is a column's heading. Without `groups`, every column of categories is one."""
    return read_table(source, lambda table: _read(table, response, groups, count))


def _read(table: Table, response: str, groups: Sequence[str], count: str | None) -> Tokens:
    found = find_header(table, {"response": response, "frequency": count})
    header, answer = found.header, found.roles["response"]
    chosen = [found.headed(heading, "groups") for heading in groups]
    counter = found.find_counts(answer, chosen, is_usual=False)
    if len({answer, counter, *chosen}) < len(chosen) + 2:
        raise InvalidInput("the response, the count and each group need a column of their own")
    unused = [answer, counter, *found.usual("notes")]
    others = [k for k, word in enumerate(found.folded) if word and k not in unused]
    columns = [answer, *(chosen or others)]
    lines, by_column = found.labels(columns)
    if not lines:
        raise InvalidInput("it has a header but no tokens")
    cells, notes = {k: by_column[k] for k in columns}, []
    weights = None if counter is None else _counts(found, counter, lines)
    if weights:
        notes += drop_totals(lines, cells[answer], [weights], None, list(cells.values())[1:])
    if not chosen:
        most = min(_MAX_USUAL_FACTORS, max((sum(weights) if weights else len(lines)) / 2, 2))
        if unfit := [k for k in columns[1:] if not 1 < len(set(cells[k]) - MISSING_LABELS) <= most]:
            headings = listing([header.cells[k] for k in unfit])
            notes.append(
                f"Not taken as factor groups, for having one value or very many: {headings}."
            )
        cells = {k: column for k, column in cells.items() if k not in unfit}
    headings_of = [found.name(found.headed(found.name(k), "groups")) for k in cells]
    if len(cells) < 2:
        raise InvalidInput("it has no factor group; name the columns with --group")
    counted = [] if counter is None else [counter]
    found.report({"response": [answer], "group": list(cells)[1:], "frequency": counted})

    # Rows repeat, so all further work is on the distinct ones.
    distinct = Counter(zip(*cells.values(), weights or repeat(1.0), strict=False))
    *typed, each = zip(*distinct, strict=True)
    times = list(distinct.values())
    rows = zip(*(one_spelling(column, times, notes) for column in typed), strict=True)
    counts, skipped = defaultdict[tuple[str, ...], float](float), 0
    for row, weight, copies in zip(rows, each, times, strict=True):
        # R's `addmargins` adds a level called Sum to each factor.
        if (
            not MISSING_LABELS.isdisjoint(row)
            or row[0] == NOT_APPLICABLE
            or (weights and "Sum" in row)
        ):
            skipped += copies
        elif weight:
            counts[row] += weight * copies
    if not counts:
        raise InvalidInput("it has no token with a response and a factor from every group")
    if skipped:
        notes.append(
            f"Left out {skipped:,} row{'s' * (skipped > 1)} with a blank, NA or no variant."
        )
    return Tokens(headings_of[0], headings_of[1:], dict(counts), notes)


def _counts(found: Columns, column: int, lines: list[int]) -> list[float]:
    table, header = found.table, found.header
    roles = header.roles({column: Role.FREQUENCY}, Role.IGNORED)
    filled, _, [counts] = table.sheet.columns(header.end, roles, header.cells)
    by_line = {line: it for line, it in zip(filled, counts, strict=True) if it is not None}
    if blank := next((line for line in lines if line not in by_line), None):
        raise table.fault(blank, column, "this row has no count")
    return [by_line[line] for line in lines]
