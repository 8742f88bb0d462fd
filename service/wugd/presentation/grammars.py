"""The tables and pictures that many results share: predictions, marks, weights and rankings."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from wugd import plots
from wugd.frameworks import Framework, FrameworkName
from wugd.messages import Lazy, Message
from wugd.presentation.cells import Numeral, exact, marks, number
from wugd.presentation.parts import Column, Data, Parts, Row, Shown, Table
from wugd.presentation.result import Pictures

_MANY_CONSTRAINTS = 40
_MANY_OUTPUTS = 12
_ROUNDING = 1e-14


def prediction_table(result: Message) -> Parts:
    """A result's predictions, if it has any, beside any observed shares."""
    unread = result.unread if isinstance(result, Lazy) else None
    if unread or getattr(result, "predictions", None):
        shown: Shown = {
            "Input": "_label",
            "Output": lambda row: row.get("output", row.get("_others")),
            "Probability": _probability,
            "Observed": "_observed",
            "Frequency": ("_frequency", exact),
        }
        whole = (unread and unread.table) or Table("", _outcomes(result, True)).data
        yield Table("Predictions", _outcomes(result, False), shown, True, whole)


def _outcomes(result: Any, is_whole: bool) -> Iterator[Row]:
    """Unless it `is_whole`, long lists leave out what neither wins nor was observed."""
    shows_all = is_whole or all(len(it.candidates) <= _MANY_OUTPUTS for it in result.predictions)
    for prediction in result.predictions:
        label, remainder = prediction.input, prediction.remainder or 0
        tokens = sum(outcome.frequency or 0 for outcome in prediction.candidates)
        for outcome in prediction.candidates:
            if not (shows_all or outcome.probability or outcome.frequency):
                continue
            row = {"input": prediction.input, **vars(outcome), "_label": label}
            if tokens:
                row["_frequency"] = frequency = outcome.frequency or 0
                row["_observed"] = frequency / tokens
            # Among all the words of a language, four decimals would say little of any.
            row["_is_tiny"] = remainder > 0.5 and outcome.probability < 0.01
            label = ""
            yield row
        if remainder > _ROUNDING:
            others = (
                "(all others; not proven less likely)" if prediction.unproven else "(all others)"
            )
            yield {"_remainder": remainder, "_others": others}


def _probability(row: Row) -> str:
    if "_remainder" in row:
        return number(row["_remainder"])
    if row["_is_tiny"]:
        return Numeral(f"{row['probability']:.2e}")
    error = "" if row["standard_error"] is None else f" ± {row['standard_error']:.4f}"
    return Numeral(number(row["probability"]) + error)


def mark_columns(
    constraints: Sequence[str], violations: Sequence[Sequence[float]]
) -> list[tuple[str, Column]]:
    """For each row's `violations`. Of very many constraints, only those that are violated."""
    is_few = len(constraints) <= _MANY_CONSTRAINTS
    return [
        (name, partial(_mark, k))
        for k, name in enumerate(constraints)
        if is_few or any(row[k] for row in violations)
    ]


def _mark(constraint: int, row: Row) -> str:
    return marks((row.get("violations") or row["_violations"])[constraint])


def by_position(
    label: str, positions: Sequence[str], placed: Mapping[str, Mapping[int, float]]
) -> Table:
    """A form's positions as columns, and what each constraint finds there as rows."""
    rows = [
        {"_name": name, "_violations": [own.get(at, 0) for at in range(len(positions))]}
        for name, own in placed.items()
        if own
    ]
    columns = [(name, partial(_mark, at)) for at, name in enumerate(positions)]
    return Table(label, rows, [(label, "_name"), *columns])


def value_name(framework: FrameworkName) -> str:
    """What a constraint's number is called."""
    if framework == "strata":
        return "Stratum, from the lowest"
    return "Weight" if Framework(framework=framework).kind.is_weighted else "Ranking value"


def weight_table(
    values: Mapping[str, float], framework: FrameworkName = "maxent", is_main: bool = False
) -> Table:
    """Weights in their own order, or a ranking from the top."""
    if framework == "strata":
        levels = sorted(set(values.values()), reverse=True)
        ranking = [[k for k, v in values.items() if v == level] for level in levels]
        return strata_table(ranking, is_main)
    name, rows = value_name(framework), list(values.items())
    if name != "Weight":
        rows.sort(key=lambda row: -row[1])
    records = ({"constraint": constraint, "weight": value} for constraint, value in rows)
    data: Data = {"constraint": list(values), "weight": list(values.values())}
    shown = {"Constraint": "constraint", name: "weight"}
    return Table(f"{name}s", records, shown, is_main, lambda: data)


def strata_table(ranking: Sequence[Sequence[str]], is_main: bool = False) -> Table:
    """Stratum 1 is the highest."""
    rows = [{"_number": str(n), "_names": list(names)} for n, names in enumerate(ranking, 1)]
    data: Data = {
        "constraint": [name for names in ranking for name in names],
        "stratum": [n for n, names in enumerate(ranking, 1) for _ in names],
    }
    shown = {"Stratum": "_number", "Constraints": "_names"}
    return Table("Ranking", rows, shown, is_main, lambda: data)


def grammar_picture(values: dict[str, float], framework: FrameworkName, noise: float) -> Pictures:
    if not values:
        return
    if (name := value_name(framework)) == "Weight":
        yield plots.weights(values)
    elif noise:
        caption = f"Each evaluation draws a value from every curve (standard deviation {noise:g})."
        yield plots.rankings(values, noise, caption=caption)
    else:
        yield plots.weights(values, title="Ranking", x_label=name)
