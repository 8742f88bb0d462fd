"""Tableaux from the nested form in which requests bring them."""

from collections.abc import Sequence

from wugd._core import Tableaux, nested_tableaux
from wugd.messages import Tableau


def from_messages(constraints: Sequence[str], tableaux: Sequence[Tableau]) -> Tableaux:
    return nested_tableaux(constraints, tableaux)
