"""The usual pictures, from plain numbers. Each takes a picture's words as keywords."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import TypedDict, Unpack

from wugd.errors import InvalidInput
from wugd.messages import building_many, listing
from wugd.plots.messages import MAX_ROWS, MAX_SERIES, Curve, Picture


class Words(TypedDict, total=False):
    title: str
    caption: str
    x_label: str
    y_label: str


@building_many()
def observed_predicted(
    observed: Iterable[float],
    predicted: Iterable[float],
    *,
    labels: Iterable[str] | None = None,
    groups: Iterable[str] | None = None,
    sizes: Iterable[float] | None = None,
    size_label: str = "",
    diagonal: bool = True,
    **words: Unpack[Words],
) -> Picture:
    """A point for each item. Leave out the `diagonal` where the scales differ, as ratings' do."""
    more = (repeat(None) if given is None else given for given in (labels, groups, sizes))
    points = [
        {"x": x, "y": y, "label": label, "group": group, "size": size}
        for (x, y), label, group, size in zip(
            zip(predicted, observed, strict=True), *more, strict=False
        )
    ]
    usual = Words(title="Observed against predicted", x_label="Predicted", y_label="Observed")
    scatter = {"points": points, "diagonal": diagonal, "trend": True, "size_label": size_label}
    return Picture.checked({**usual, **words, "scatter": scatter})


def weights(
    values: Mapping[str, float],
    intervals: Mapping[str, Sequence[float | None]] | None = None,
    baseline: float = 0,
    **words: Unpack[Words],
) -> Picture:
    """A row for each name, largest first. An interval is its low and high end."""
    rows = []
    for name, value in sorted(_largest(values, MAX_ROWS, words).items(), key=lambda it: -it[1]):
        low, high = (intervals or {}).get(name, (None, None))
        rows.append({"label": name, "value": value, "low": low, "high": high})
    usual = Words(title="Weights", x_label="Weight")
    return Picture.checked({**usual, **words, "intervals": rows, "baseline": baseline})


def listed(
    rows: Sequence[Mapping[str, object]], baseline: float = 0, **words: Unpack[Words]
) -> Iterator[Picture]:
    """Those `Interval`s that have a value, in their own order. Nothing, if none has."""
    shown, told = [row for row in rows if row["value"] is not None], [words.get("caption", "")]
    if lacking := [str(row["label"]) for row in rows if row["value"] is None]:
        told.append(f"There is no value for {listing(list(dict.fromkeys(lacking)), most=5)}.")
    if len(shown) > MAX_ROWS:
        told.append(f"Only the first {MAX_ROWS} of {len(shown):,} are shown.")
    if shown:
        words["caption"] = " ".join(told).strip()
        yield Picture.checked({**words, "intervals": shown[:MAX_ROWS], "baseline": baseline})


def versus(
    first: Mapping[str, float],
    second: Mapping[str, float],
    *,
    groups: Mapping[str, str] | None = None,
    **words: Unpack[Words],
) -> Picture:
    """The second grammar's weights, upwards, against the first's, for the names that they share."""
    points = [
        {"x": value, "y": second[name], "label": name, "group": (groups or {}).get(name)}
        for name, value in first.items()
        if name in second
    ]
    if not points:
        raise InvalidInput("the two grammars have no constraint in common")
    usual = Words(title="Weights compared", x_label="First grammar", y_label="Second grammar")
    return Picture.checked({**usual, **words, "scatter": {"points": points, "diagonal": True}})


def curves(lines: Iterable[Curve], **words: Unpack[Words]) -> Picture:
    """Learning curves, or any others. Of too many, those that move most are kept."""
    lines = list(lines)
    ranges = {str(n): max(line.y) - min(line.y) for n, line in enumerate(lines)}
    kept = [lines[int(n)] for n in _largest(ranges, MAX_SERIES, words, "that move most")]
    return Picture.checked({**words, "curves": kept})


def rankings(values: Mapping[str, float], noise: float = 2.0, **words: Unpack[Words]) -> Picture:
    """The distributions from which Stochastic OT draws its rankings."""
    found = {"values": _largest(values, MAX_ROWS, words), "noise": noise}
    usual = Words(title="Ranking distributions", x_label="Ranking value")
    return Picture.checked({**usual, **words, "rankings": found})


def histogram(
    values: Iterable[float],
    marks: Mapping[str, float] | None = None,
    copies: Iterable[float] | None = None,
    **words: Unpack[Words],
) -> Picture:
    """A simulated distribution, of which only the bins are kept. `marks` are lines across it.
    Each value may stand for several `copies`."""
    import numpy as np

    pairs = [it for it in zip(values, copies or repeat(1), strict=False) if math.isfinite(it[0])]
    finite, times = [value for value, _ in pairs], [count for _, count in pairs]
    low, high = min(finite, default=0), max(finite, default=0)
    # Values that are all but equal would leave the bins no width.
    spare = max(abs(high), 1) / 20 if math.isclose(low, high, rel_tol=1e-6, abs_tol=1e-9) else 0
    bins = min(max(math.isqrt(len(finite)), 5), 50)
    if high - low < 50 and abs(high) < 1e9 and all(value == round(value) for value in finite):
        spare, bins = 0.5, round(high - low) + 1
    counts, edges = np.histogram(finite, bins, (low - spare, high + spare), weights=times)
    found = {"edges": edges.tolist(), "counts": counts.tolist(), "marks": marks or {}}
    return Picture.checked({"y_label": "Runs", **words, "histogram": found})


def _largest(
    values: Mapping[str, float], most: int, words: Words, which: str = "that are largest"
) -> dict[str, float]:
    """As many as a picture has room for, in their order. Its caption says if any were left out."""
    if len(values) > most:
        note = f"Only the {most} of {len(values):,} {which} are shown."
        words["caption"] = f"{words.get('caption', '')} {note}".strip()
    kept = set(sorted(values, key=lambda name: -abs(values[name]))[:most])
    return {name: value for name, value in values.items() if name in kept}
