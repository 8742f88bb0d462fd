"""Results as plain tables. No label is ever wrapped or clipped, however wide the table gets."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, repeat
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from wugd.messages import Outcome, Prediction

T = TypeVar("T")

_MANY_CONSTRAINTS = 40


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` are aligned to the left, and the rest, numbers, to the right."""
    from rich.cells import cell_len

    def aligned(position: int, cells: Sequence[str]) -> list[str]:
        widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
        widest = max(widths)
        pad = str.ljust if position < text_columns else str.rjust
        padded = [pad(c, len(c) + widest - w) for c, w in zip(cells, widths, strict=True)]
        return [padded[0], "-" * widest, *padded[1:]]

    columns = [aligned(*column) for column in enumerate(zip(header, *rows, strict=True))]
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def facts(pairs: Mapping[str, object]) -> str:
    """Labelled values, one a line. Those that are None are left out."""
    width = max(map(len, pairs))
    return "\n".join(
        f"{label:{width}}  {value}" for label, value in pairs.items() if value is not None
    )


def number(value: float) -> str:
    """Four decimals, or three digits where those would hide the value."""
    return f"{value:.4f}" if value == 0 or 5e-5 <= abs(value) < 1e12 else f"{value:.2e}"


def optional(value: float | None) -> str:
    return "" if value is None else number(value)


def interval(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{number(low)} to {number(high)}"


def p_value(p: float) -> str:
    return f"{p:.4f}" if p >= 1e-4 else "<0.0001"


def marks(violations: Iterable[float]) -> list[str]:
    return [f"{count:.10g}" if count else "·" for count in violations]


def columns_to_show(violations: Sequence[Sequence[float]]) -> Callable[[Sequence[T]], Iterable[T]]:
    """What picks a row's cells: all or, of very many constraints, those that something violates."""
    if not violations or len(violations[0]) <= _MANY_CONSTRAINTS:
        return iter
    is_violated = [any(column) for column in zip(*violations, strict=True)]
    return lambda row: compress(row, is_violated)


def once(label: str) -> Iterable[str]:
    """A label for the first row of its group, and blanks for the rest."""
    yield label
    yield from repeat("")


def weights(by_name: Mapping[str, float]) -> str:
    return table(["Constraint", "Weight"], ([name, number(w)] for name, w in by_name.items()))


def strata(ranking: Sequence[Sequence[str]]) -> str:
    return " ≫ ".join(map(", ".join, ranking))


def predictions(items: "Sequence[Prediction]") -> str:
    """With the observed shares beside them, if there are any."""
    is_observed = any(c.frequency for item in items for c in item.candidates)
    header = ["Input", "Output", "Probability", *(["Observed", "Frequency"] if is_observed else [])]
    rows = []
    for item in items:
        tokens = sum(candidate.frequency or 0 for candidate in item.candidates)
        for label, candidate in zip(once(item.input), item.candidates, strict=False):
            frequency = candidate.frequency or 0
            observed = [number(frequency / tokens), f"{frequency:.10g}"] if tokens else ["", ""]
            # Among all the words of a language, four decimals would say little of any.
            is_tiny = (item.remainder or 0) > 0.5 and candidate.probability < 0.01
            chance = f"{candidate.probability:.2e}" if is_tiny else _probability(candidate)
            rows.append([label, candidate.output, chance, *observed][: len(header)])
        if item.remainder:
            others = "(all others; not proven less likely)" if item.unproven else "(all others)"
            rows.append(["", others, number(item.remainder), "", ""][: len(header)])
    return table(header, rows, text_columns=2)


def _probability(outcome: "Outcome") -> str:
    error = "" if outcome.standard_error is None else f" ± {outcome.standard_error:.4f}"
    return number(outcome.probability) + error
