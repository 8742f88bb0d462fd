"""Any result as facts and tables of text, for a page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from wugd.messages import Message, Prediction

MAX_ROWS = 1000

_NOT_TABULATED = {"about", "warnings", "notes", "pictures", "svg", "dot", "values"}
_OF_INTERVALS = {"low", "high", "mean", "standard_deviation", "value", "p"}
_HEADINGS = {
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "sse": "SSE",
    "kl": "KL",
    "p": "p",
    "r": "r",
}
_HEADINGS |= {"z": "z", "saved": "Saved as"}


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    """By column."""
    left_out: int
    """Rows beyond `MAX_ROWS`."""


def heading(field: str) -> str:
    return _HEADINGS.get(field) or field.replace("_", " ").capitalize()


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return _number(value)
        case list():
            return (" ≫ " if value and isinstance(value[0], list) else ", ").join(map(cell, value))
        case Message():
            return _interval(vars(value))
    return str(value)


def _number(value: float) -> str:
    is_plain = 5e-5 <= abs(value) < 1e12
    is_whole = value == round(value) and abs(value) < 1e12
    text = f"{round(value):,}" if is_whole else f"{value:,.4f}" if is_plain else f"{value:.2e}"
    return text.replace("-", "−")


def _interval(found: Mapping[str, Any]) -> str:
    ends = "" if found["low"] is None else f"[{cell(found['low'])}, {cell(found['high'])}]"
    return f"{cell(found.get('mean', found.get('value')))} {ends}".strip()


def _is_cell(value: object) -> bool:
    if isinstance(value, list):
        return len(value) <= MAX_ROWS and not any(isinstance(it, Message) for it in value)
    if isinstance(value, Message):
        return {"low", "high"} <= vars(value).keys() <= _OF_INTERVALS
    return not isinstance(value, dict | bytes)


def _shown(result: Message) -> dict[str, Any]:
    found = dict(result)
    if found.get("strata"):
        # They only number the strata.
        found["weights"] = None
    if found.get("about"):
        # A study's name is its title.
        found["name"] = None
    if found.get("converged"):
        found["stopped"] = None
    return {k: v for k, v in found.items() if k not in _NOT_TABULATED and v not in (None, [], {})}


def facts(result: Message) -> dict[str, str]:
    """The fields that fit on a line."""
    return {heading(field): cell(it) for field, it in _shown(result).items() if _is_cell(it)}


def tables(result: Message) -> Iterator[Table]:
    """One table of all that goes by name, such as weights, and one for each list of records."""
    found = _shown(result)
    by_name: dict[str, dict[str, object]] = {}
    maps = {field: value for field, value in found.items() if isinstance(value, dict)}
    for field, values in maps.items():
        for name, value in values.items():
            is_record = isinstance(value, Message) and not _is_cell(value)
            row = by_name.setdefault(name, {"name": name})
            row |= vars(value) if is_record else {field.removesuffix("s"): value}
    if by_name:
        yield _table(next(iter(maps)), by_name.values(), len(by_name))
    for field, value in found.items():
        if isinstance(value, list) and isinstance(value[0], Prediction):
            yield _table(field, _outcomes(value), sum(len(it.candidates) for it in value))
        elif isinstance(value, list) and isinstance(value[0], Message):
            yield _table(field, map(vars, value), len(value))
        elif isinstance(value, Message) and not _is_cell(value):
            yield _table(field, [vars(value)], 1)
    for field, records in getattr(result, "nested_tables", {}).items():
        yield _table(field, records, len(records))


def _outcomes(predictions: Sequence[Prediction]) -> Iterator[dict[str, object]]:
    for prediction in predictions:
        tokens = sum(outcome.frequency or 0 for outcome in prediction.candidates)
        for outcome in prediction.candidates:
            observed = (outcome.frequency or 0) / tokens if tokens else None
            yield {"input": prediction.input, **vars(outcome), "observed": observed}


def _table(field: str, records: Iterable[Mapping[str, object]], count: int) -> Table:
    kept = list(islice(records, MAX_ROWS))
    keys = dict.fromkeys(key for row in kept for key in row if key not in _NOT_TABULATED)
    columns = {key: [row.get(key) for row in kept] for key in keys}
    columns = {
        key: values
        for key, values in columns.items()
        if all(map(_is_cell, values)) and any(it not in (None, []) for it in values)
    }
    rows = [list(map(cell, row)) for row in zip(*columns.values(), strict=True)]
    numeric = [not any(isinstance(it, str | list | bool) for it in c) for c in columns.values()]
    return Table(heading(field), list(map(heading, columns)), rows, numeric, count - len(kept))
