"""How results are shown. Each says so once, for the terminal, files, pages and notebooks."""

from wugd.presentation.parts import Column, Facts, Parts, Row, Shown, Table, Text
from wugd.presentation.result import Analysis, BaseResult, FileResult, Pictures

__all__ = [
    "Analysis",
    "BaseResult",
    "Column",
    "Facts",
    "FileResult",
    "Parts",
    "Pictures",
    "Row",
    "Shown",
    "Table",
    "Text",
]
