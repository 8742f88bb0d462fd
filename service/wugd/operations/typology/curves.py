"""The tables and the picture of scores that change over trials or generations."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from wugd import plots
from wugd.operations.typology.simulation import Report, Scores
from wugd.presentation import Facts, Shown, Table, cells
from wugd.statistics.estimates import Estimate

Curves: TypeAlias = Mapping[str, Mapping[int, Estimate]]
"""By language, and then by step."""
_SCORES = {"SSE": "sse", "KL": "kl", "Retention": "retention", "Success": "success"}


def curve_table(title: str, curves: Curves) -> Table:
    """A row for each language or for each step, whichever there are more of."""
    steps = [f"{step:,}" for step in next(iter(curves.values()))]
    rows = [[name, *(it.mean for it in curve.values())] for name, curve in curves.items()]
    grid: list[list[object]] = [[title, *steps], *rows]
    header, *body = grid if len(curves) > len(steps) else map(list, zip(*grid, strict=True))
    records = ({f"_{at}": value for at, value in enumerate(row)} for row in body)
    return Table(title, records, [(str(name), f"_{at}") for at, name in enumerate(header)])


def score_table(heading: str, labelled: Iterable[tuple[str, Scores]]) -> Table:
    rows = (
        {heading.lower(): label, **it.row(), **{f"_{k}": getattr(it, k) for k in _SCORES.values()}}
        for label, it in labelled
    )
    scores: Shown = {name: (f"_{key}", _estimate) for name, key in _SCORES.items()}
    return Table(f"{heading}s", rows, {heading: heading.lower(), **scores})


def _estimate(found: Estimate) -> str:
    ends = "" if found.low is None else f" [{found.low:.3g}, {found.high:.3g}]"
    return cells.Numeral(cells.number(found.mean) + ends)


def simulation_facts(report: Report) -> Facts:
    return Facts(
        {
            "Learner": f"{report.framework} with {report.rule}, {report.trials:,} trials",
            "Runs": f"{report.runs:,} for each language (seed {report.seed})",
            "Intervals": "95%, of the mean over runs",
        }
    )


def curve_picture(curves: Curves, title: str, x_label: str, y_label: str) -> plots.Picture:
    lines = (
        plots.Curve(
            name=name,
            x=list(map(float, points)),
            y=[it.mean for it in points.values()],
            low=[it.low for it in points.values() if it.low is not None],
            high=[it.high for it in points.values() if it.high is not None],
        )
        for name, points in curves.items()
    )
    caption = "The mean over runs, with its 95% interval."
    return plots.curves(lines, title=title, caption=caption, x_label=x_label, y_label=y_label)
