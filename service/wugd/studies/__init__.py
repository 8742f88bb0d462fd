"""Replications: short programs on the public library, which hold no algorithm of their own.

A study is a module whose `figures(setting)` yields its figures, and whose docstring is shown with
them. `wugd.operations.study.NAMES` lists them. This module has what they share.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import wugd
from wugd.messages import Prediction
from wugd.operations.study import Figure, Setting

__all__ = ["Figure", "Setting", "above", "below", "case", "exactly", "near", "table", "within"]


def case(name: str) -> wugd.Tableaux:
    """Bundled tableaux."""
    return wugd.read_tableaux(Path(wugd.__file__).parent / "examples" / "cases" / f"{name}.txt")


def table(predictions: Iterable[Prediction] | None) -> dict[tuple[str, str], float]:
    """Probabilities by input and output."""
    return {(p.input, c.output): c.probability for p in predictions or [] for c in p.candidates}


def near(name: str, value: float, target: float, tolerance: float = 0.005, **more: Any) -> Figure:
    holds = abs(value - target) <= tolerance
    return Figure(
        name=name, value=value, expected=f"{target:.8g} ± {tolerance:g}", holds=holds, **more
    )


def within(name: str, value: float, low: float, high: float, **more: Any) -> Figure:
    holds = low <= value <= high
    return Figure(name=name, value=value, expected=f"{low:g} to {high:g}", holds=holds, **more)


def above(name: str, value: float, bound: float, **more: Any) -> Figure:
    return Figure(name=name, value=value, expected=f"> {bound:g}", holds=value > bound, **more)


def below(name: str, value: float, bound: float, **more: Any) -> Figure:
    return Figure(name=name, value=value, expected=f"< {bound:g}", holds=value < bound, **more)


def exactly(name: str, value: float | str, target: float | str, **more: Any) -> Figure:
    return Figure(name=name, value=value, expected=str(target), holds=value == target, **more)
