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
    "adjusted_p": "Holm's p",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "chi_squared": "χ²",
    "delta_aic": "ΔAIC",
    "kendall": "Kendall's τ",
    "kl": "KL",
    "p": "p",
    "p_over": "p, over",
    "p_under": "p, under",
    "pearson": "Pearson's r",
    "r": "r",
    "saved": "Saved as",
    "sigma": "σ",
    "spearman": "Spearman's ρ",
    "sse": "SSE",
    "varbrul": "VARBRUL",
    "z": "z",
}
# These say what a row is about, so they stand first, wherever its message has them.
_LABELS = {"action", "constraint", "fuller", "held_out", "sigma", "simpler"}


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
    p = "" if found.get("p") is None else f", p = {found['p']:.2g}".replace("-", "−")
    return f"{cell(found.get('mean', found.get('value')))} {ends}".strip() + p


def _is_cell(value: object) -> bool:
    if isinstance(value, list):
        return len(value) <= MAX_ROWS and not any(isinstance(it, Message) for it in value)
    if isinstance(value, Message):
        return {"low", "high"} <= vars(value).keys() <= _OF_INTERVALS
    return not isinstance(value, dict | bytes)


def _is_record(value: object) -> bool:
    return isinstance(value, Message) and not _is_cell(value)


def _flat(record: Message) -> dict[str, object]:
    """With the fields of the records within it, where it has none by those names."""
    own = vars(record)
    inner = [item for it in own.values() if _is_record(it) for item in vars(it).items()]
    return own | {key: value for key, value in inner if key not in own}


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
            row = by_name.setdefault(name, {"name": name})
            row |= vars(value) if _is_record(value) else {field.removesuffix("s"): value}
    if by_name:
        yield _table(next(iter(maps)), by_name.values(), len(by_name))
    for field, value in found.items():
        if isinstance(value, list) and isinstance(value[0], Prediction):
            yield _table(field, _outcomes(value), sum(len(it.candidates) for it in value))
        elif isinstance(value, list) and isinstance(value[0], Message):
            yield _table(field, map(_flat, value), len(value))
        elif _is_record(value):
            # Records of one kind, such as correlations by response and by item, are compared.
            alike = {heading(name): it for name, it in found.items() if type(it) is type(value)}
            if len(alike) == 1:
                yield _table(field, [vars(value)], 1)
            elif heading(field) == next(iter(alike)):
                rows = [{"": name} | vars(it) for name, it in alike.items()]
                yield _table(type(value).__name__, rows, len(rows))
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
    labels_first = sorted(keys, key=lambda key: key not in _LABELS)
    columns = {key: [row.get(key) for row in kept] for key in labels_first}
    columns = {
        key: values
        for key, values in columns.items()
        if all(map(_is_cell, values)) and any(it not in (None, []) for it in values)
    }
    rows = [list(map(cell, row)) for row in zip(*columns.values(), strict=True)]
    numeric = [not any(isinstance(it, str | list | bool) for it in c) for c in columns.values()]
    return Table(heading(field), list(map(heading, columns)), rows, numeric, count - len(kept))
