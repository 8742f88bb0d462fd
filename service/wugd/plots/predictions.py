"""Pictures of predictions: against the data, or by themselves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypedDict

from wugd.messages import Prediction
from wugd.plots.makers import observed_predicted
from wugd.plots.messages import MAX_POINTS, Interval, Picture

_POOLED_FROM, _POOLS = 200, 20
_MAX_OUTPUTS = 40
_Sums = defaultdict[tuple[str, float], float]


class _Axes(TypedDict):
    x_label: str
    y_label: str


def against_data(predictions: Sequence[Prediction]) -> Iterator[Picture]:
    """Nothing, if no output was observed."""
    observed = [it for it in predictions if any(c.frequency for c in it.candidates)]
    # Of two candidates the second only mirrors the first, and would flatter the correlation.
    are_pairs = all(len(it.candidates) == 2 for it in observed)
    # Trials of one input make one point. Its label alone does not make it the same input.
    counts, tokens = _Sums(float), _Sums(float)
    for it in observed:
        total = sum(outcome.frequency or 0 for outcome in it.candidates)
        for outcome in it.candidates[: 1 if are_pairs else None]:
            key = f"{it.input} → {outcome.output}", outcome.probability
            counts[key] += outcome.frequency or 0
            tokens[key] += total
    points = [(label, p, counts[label, p] / total, total) for (label, p), total in tokens.items()]
    axes = _Axes(x_label="Predicted probability", y_label="Observed share")
    which = "each input's first candidate" if are_pairs else "each candidate"
    if 0 < len(points) <= MAX_POINTS:
        labels, predicted, shares, sizes = zip(*points, strict=True)
        caption = f"A point for {which}. Its area grows with the input's tokens."
        yield observed_predicted(
            shares,
            predicted,
            labels=labels,
            sizes=sizes,
            size_label="tokens",
            caption=caption,
            **axes,
        )
    if len(points) >= _POOLED_FROM:
        pools: dict[int, list[tuple[float, float]]] = {}
        for _, p, share, _ in points:
            pools.setdefault(min(int(p * _POOLS), _POOLS - 1), []).append((p, share))
        picture = observed_predicted(
            [sum(share for _, share in pool) / len(pool) for pool in pools.values()],
            [sum(p for p, _ in pool) / len(pool) for pool in pools.values()],
            sizes=[len(pool) for pool in pools.values()],
            size_label="points",
            title="Calibration",
            caption=f"The mean over {which}, in {_POOLS} bands of predicted probability.",
            **axes,
        )
        assert picture.scatter
        picture.scatter.trend = False
        yield picture


def probabilities(predictions: Sequence[Prediction]) -> Iterator[Picture]:
    rows = [
        Interval(label=f"{it.input} → {outcome.output}", value=outcome.probability)
        for it in predictions
        for outcome in it.candidates
        if outcome.probability >= 0.001
    ]
    caption = "Outputs below 0.001 are left out"
    caption += f", and all after the first {_MAX_OUTPUTS}." if len(rows) > _MAX_OUTPUTS else "."
    if rows:
        yield Picture(
            title="Predictions",
            caption=caption,
            x_label="Probability",
            intervals=rows[:_MAX_OUTPUTS],
        )
