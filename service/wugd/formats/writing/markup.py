"""Grids as LaTeX, HTML and Markdown. Whatever a label holds, it stays text."""

import html
import re
from collections.abc import Callable, Iterable
from functools import cache

from wugd.formats.writing import associations
from wugd.formats.writing.drawing import WINNER, WRONG_LOSER, Grid

_LATEX_START = r"""% For \input. It needs no package.
% For IPA, use XeLaTeX or LuaLaTeX, with fontspec and a font such as \setmainfont{Charis SIL}.
% To change a sign, define it first, as in \newcommand{\wugdwinner}{\ding{43}} with pifont.
\providecommand{\wugdwinner}{$\Rightarrow$}
\providecommand{\wugdloser}{$\frown$}
% From here on, a letter that the font lacks is an error. Without this line it would vanish.
\tracinglostchars=3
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
        "≫": r"$\gg$",
        "−": "$-$",
    }
)
_NUMERAL = re.compile(r"-?[\d.]+(e[-+]\d+)?!?", re.ASCII)
# Where two of these meet, TeX would join them, as -- to a dash or << to a guillemet.
_JOINT = re.compile(r"(?<=([-,<> ]))(?=\1)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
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
    # Most cells hold one of a few counts.
    text = cache(_latex_cell)
    return "\n".join([_LATEX_START, *(_tabular(grid, text) for grid in grids)])


def _tabular(grid: Grid, text: Callable[[str], str]) -> str:
    def line(cells: list[str]) -> str:
        escaped = list(map(text, cells))
        if grid.has_hands:
            escaped[0] = _LATEX_HANDS[cells[0]]
        elif escaped[0].lstrip().startswith(("*", "[")):
            # After the last row's \\, a star or a bracket would be its argument.
            escaped[0] = "{}" + escaped[0]
        return " & ".join(escaped) + r" \\"

    def column(at: int) -> str:
        rule = "" if at in grid.unranked or (at == 1 and grid.has_hands) else "|"
        return rule + ("l" if at < grid.text_columns else "c")

    columns = "".join(map(column, range(len(grid.header[0]))))
    body = [rf"{line(row)} \hline" for row in grid.rows]
    header = [*map(line, grid.header), r"\hline\hline"]
    start = rf"\begin{{tabular}}{{{columns}|}} \hline"
    return "\n".join([start, *header, *body, r"\end{tabular}\par\medskip", ""])


def _latex_cell(text: str) -> str:
    tiers = associations.read(text)
    return associations.latex(tiers, _latex_text) if tiers else _latex_text(text)


def _latex_text(text: str) -> str:
    if _NUMERAL.fullmatch(text):
        return text.replace("-", "$-$")
    # Empty braces would not part them in LuaTeX.
    pieces = _JOINT.split(_one_line(text))[::2]
    return r"\kern0pt{}".join([piece.translate(_LATEX_ESCAPES) for piece in pieces])


def page(grids: Iterable[Grid]) -> str:
    text = cache(_html_cell)
    return "".join([_HTML_START, *(_html_table(grid, text) for grid in grids), "</html>\n"])


def _html_cell(text: str) -> str:
    tiers = associations.read(text)
    return associations.svg(tiers) if tiers else html.escape(text)


def _html_table(grid: Grid, text: Callable[[str], str]) -> str:
    def attribute(at: int) -> str:
        kind = "hand" if grid.has_hands and not at else "text" if at < grid.text_columns else ""
        kind = "unranked" if at in grid.unranked else kind
        return f' class="{kind}"' if kind else ""

    attributes = list(map(attribute, range(len(grid.header[0]))))

    def lines(tag: str, rows: list[list[str]]) -> str:
        line = "".join([f"<{tag}{kind}>%s</{tag}>" for kind in attributes])
        return "".join([f"<tr>{line % tuple(map(text, row))}</tr>\n" for row in rows])

    head, body = lines("th", grid.header), lines("td", grid.rows)
    return f"<table>\n<thead>\n{head}</thead>\n<tbody>\n{body}</tbody>\n</table>\n"


def markdown(grids: Iterable[Grid]) -> str:
    text = cache(_markdown_text)
    return "\n".join(_markdown_table(grid, text) for grid in grids)


def _markdown_table(grid: Grid, text: Callable[[str], str]) -> str:
    header, *rows = (list(map(text, row)) for row in (*grid.header, *grid.rows))
    rule = [":--" if at < grid.text_columns else ":-:" for at in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def _markdown_text(text: str) -> str:
    if _NUMERAL.fullmatch(text):
        return text
    text = html.escape(_one_line(text), quote=False)
    return re.sub(r"[\\`*_\[\]|~$^@]|:(?=/)|(?<=www)\.", r"\\\g<0>", text)


def _one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


RENDERERS: dict[str, Callable[[Iterable[Grid]], str]] = {
    "latex": latex,
    "html": page,
    "markdown": markdown,
}
