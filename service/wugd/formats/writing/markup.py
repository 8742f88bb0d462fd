"""Grids as LaTeX, HTML and Markdown. Whatever a label holds, it stays text."""

import html
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from wugd.formats.writing.drawing import WINNER, WRONG_LOSER, Grid

_LATEX_START = r"""% For \input. It needs no package.
% For IPA, use XeLaTeX or LuaLaTeX and a font that has it.
% To change a sign, define it first, as in \newcommand{\wugdwinner}{\ding{43}} with pifont.
\providecommand{\wugdwinner}{$\Rightarrow$}
\providecommand{\wugdloser}{$\frown$}
"""
_LATEX_HANDS = {WINNER: r"\wugdwinner", WRONG_LOSER: r"\wugdloser", "": ""}
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "∅": r"$\emptyset$",
    }
)
_HTML_START = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Tableaux</title>
<style>
table { border-collapse: collapse; margin: 1.5em 0; }
th, td { border: 1px solid; padding: .2em .6em; text-align: center; white-space: pre; }
.text { text-align: left; }
.hand { border-right: hidden; padding-right: 0; }
.unranked { border-left-style: dotted; }
th:has(+ .unranked), td:has(+ .unranked) { border-right: none; }
</style>
"""


def latex(grids: Iterable[Grid]) -> str:
    return "\n".join([_LATEX_START, *map(_tabular, grids)])


def _tabular(grid: Grid) -> str:
    def line(cells: list[str]) -> str:
        escaped = list(map(_latex_text, cells))
        if grid.has_hands:
            escaped[0] = _LATEX_HANDS[cells[0]]
        # After the last row's \\, a star or a bracket would be its argument.
        return re.sub(r"^(?=[*\[])", "{}", " & ".join(escaped)) + r" \\"

    def column(at: int) -> str:
        rule = "" if at in grid.unranked or (at == 1 and grid.has_hands) else "|"
        return rule + ("l" if at < grid.text_columns else "c")

    columns = "".join(map(column, range(len(grid.header[0]))))
    body = [rf"{line(row)} \hline" for row in grid.rows]
    header = [*map(line, grid.header), r"\hline\hline"]
    start = rf"\begin{{tabular}}{{{columns}|}} \hline"
    return "\n".join([start, *header, *body, r"\end{tabular}\par\medskip", ""])


# Most cells hold one of a few counts.
@lru_cache(256)
def _latex_text(text: str) -> str:
    # Braces keep two hyphens, commas or spaces from merging.
    return re.sub(r"([-, ])(?=\1)", r"\1{}", _one_line(text).translate(_LATEX_ESCAPES))


def page(grids: Iterable[Grid]) -> str:
    return "".join([_HTML_START, *map(_html_table, grids), "</html>\n"])


def _html_table(grid: Grid) -> str:
    def attribute(at: int) -> str:
        kind = "hand" if grid.has_hands and not at else "text" if at < grid.text_columns else ""
        kind = "unranked" if at in grid.unranked else kind
        return f' class="{kind}"' if kind else ""

    attributes = list(map(attribute, range(len(grid.header[0]))))

    def lines(tag: str, rows: list[list[str]]) -> str:
        cells = (zip(attributes, map(html.escape, row), strict=True) for row in rows)
        marked = ("".join(f"<{tag}{kind}>{text}</{tag}>" for kind, text in row) for row in cells)
        return "".join(f"<tr>{row}</tr>\n" for row in marked)

    head, body = lines("th", grid.header), lines("td", grid.rows)
    return f"<table>\n<thead>\n{head}</thead>\n<tbody>\n{body}</tbody>\n</table>\n"


def markdown(grids: Iterable[Grid]) -> str:
    return "\n".join(map(_markdown_table, grids))


def _markdown_table(grid: Grid) -> str:
    header, *rows = (list(map(_markdown_text, row)) for row in (*grid.header, *grid.rows))
    rule = [":--" if at < grid.text_columns else ":-:" for at in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


@lru_cache(256)
def _markdown_text(text: str) -> str:
    text = html.escape(_one_line(text), quote=False)
    return re.sub(r"[\\`*_\[\]|~$^@]|:(?=/)|(?<=www)\.", r"\\\g<0>", text)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", " ", text)


RENDERERS: dict[str, Callable[[Iterable[Grid]], str]] = {
    "latex": latex,
    "html": page,
    "markdown": markdown,
}
