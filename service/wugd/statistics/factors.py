"""VARBRUL as MaxEnt: two candidates for each combination of factors, under sum coding."""

from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise

from wugd._core import Tableaux
from wugd.columns import Columns

Cells = Mapping[tuple[str, ...], tuple[float, float]]
"""By the factor of each group: the applications, and the other tokens."""
Contrast = dict[int, float]

NOT_APPLICABLE = "/"
"""Goldvarb's code for a token to which a group does not apply."""


def totals(cells: Cells, group: int) -> dict[str, tuple[float, float]]:
    """The same counts for each factor of one group."""
    found: dict[str, tuple[float, float]] = {}
    for factors, (applied, others) in cells.items():
        before = found.get(factors[group], (0.0, 0.0))
        found[factors[group]] = before[0] + applied, before[1] + others
    found.pop(NOT_APPLICABLE, None)
    return found


def without_knockouts(cells: Cells, groups: int) -> tuple[Cells, dict[tuple[int, str], float]]:
    """A knockout is a factor with which the rule always or never applies: its weight is 1 or 0.

    Its tokens say nothing about other factors, and without them more factors may be knockouts.
    """
    knockouts: dict[tuple[int, str], float] = {}
    while found := {
        (group, factor): float(applied > 0)
        for group in range(groups)
        for factor, (applied, others) in totals(cells, group).items()
        if not (applied and others)
    }:
        knockouts |= found
        cells = {key: it for key, it in cells.items() if found.keys().isdisjoint(enumerate(key))}
    return cells, knockouts


class Coding:
    """Weight 0 is the input's log odds. A group's last factor has minus the others' sum."""

    def __init__(self, cells: Cells, groups: int) -> None:
        self._cells = cells
        factors = [list(totals(cells, group)) for group in range(groups)]
        ends = list(accumulate((max(len(own) - 1, 0) for own in factors), initial=1))
        self.width = ends[-1]
        self.terms = [range(start, end) for start, end in pairwise(ends)]
        self.contrasts: list[dict[str, Contrast]] = [
            dict(zip(own, [*({k: 1.0} for k in term), dict.fromkeys(term, -1.0)], strict=False))
            for own, term in zip(factors, self.terms, strict=True)
        ]

    def tableaux(self) -> Tableaux:
        """The marks are on the candidate in which the rule does not apply."""
        marks, count = list(self._marks()), len(self._cells)
        names = [str(k) for k in range(self.width)]
        return Tableaux(
            Columns(
                constraints=names,
                short_names=names,
                inputs=[" ".join(factors) for factors in self._cells],
                outputs_per_input=[2] * count,
                outputs=["applied", "not applied"] * count,
                frequencies=[tokens for pair in self._cells.values() for tokens in pair],
                parses_per_output=[1] * 2 * count,
                parses=[""] * 2 * count,
                multiplicities=[1.0] * 2 * count,
                marks_per_parse=[size for own in marks for size in (0, len(own))],
                mark_constraints=[k for own in marks for k in own],
                mark_counts=[sign for own in marks for sign in own.values()],
            )
        )

    def _marks(self) -> Iterator[Contrast]:
        for factors in self._cells:
            marks = {0: 1.0}
            for contrasts, factor in zip(self.contrasts, factors, strict=True):
                marks |= contrasts.get(factor, {})
            yield marks
