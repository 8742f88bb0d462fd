"""A result as plain text. No label is ever wrapped or clipped, however wide a table gets."""

from wugd.presentation.parts import Facts, Grid, Origin, Part, Table, Text
from wugd.presentation.result import BaseResult


def render(result: BaseResult, most_rows: int | None = None) -> str:
    """The summary comes last, where the eye stops. Output that scripts read, which is one table or
    one verbatim text, has none; an empty `Facts` beside it keeps the summary."""
    parts = [part for part in result.parts() if not isinstance(part, Origin)]
    texts = [render_part(part, most_rows) for part in parts]
    match parts:
        case [Table()] | [Text(is_verbatim=True)]:
            return texts[0]
    return "\n\n".join(filter(None, [*texts, result.summary()]))


def render_part(part: Part, most_rows: int | None = None) -> str:
    if isinstance(part, Table):
        more = len(part.rows) - len(part.rows[:most_rows])
        return _grid(part.grid(most_rows)) + f"\n({more:,} more rows)" * bool(more)
    if isinstance(part, Facts):
        width = max(map(len, cells := part.cells()), default=0)
        return "\n".join(f"{label:{width}}  {text}" for label, text in cells.items())
    return part.text


def _grid(grid: Grid) -> str:
    columns = map(_aligned, grid.header, grid.columns, grid.numeric)
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _aligned(heading: str, column: list[str], is_numeric: bool) -> list[str]:
    from rich.cells import cell_len

    cells = [heading, *column]
    widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    widest, pad = max(widths), str.rjust if is_numeric else str.ljust
    padded = [pad(c, len(c) + widest - w) for c, w in zip(cells, widths, strict=True)]
    return [padded[0], "-" * widest, *padded[1:]]
