"""Data frames and arrays, in and out. Neither pandas nor polars is imported unless it is named."""

import math
import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wugd._core import Tableaux, join_columns
from wugd.columns import Columns
from wugd.errors import InvalidInput
from wugd.formats.source import Source

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

# The names that pandas and polars make up for columns without a heading.
_UNNAMED = re.compile(r"Unnamed: \d+|_duplicated_\d+")


def frame_source(frame: Any) -> Source:
    """A pandas or polars frame, or an array with named fields, as the file it would save to."""
    if isinstance(frame, np.ndarray):
        names = frame.dtype.names
    else:
        if any(getattr(getattr(frame, "index", None), "names", ())):
            frame = frame.reset_index()
        names = getattr(frame, "columns", None)
    if names is None:
        raise InvalidInput(
            f"data: a {type(frame).__name__} without named columns is not a table; for arrays of "
            "violations, use tableaux_from_arrays"
        )
    if len(set(names)) < len(names):
        raise InvalidInput("data: two of its columns have the same name")
    header = [["" if _UNNAMED.fullmatch(str(name)) else str(name)] for name in names]
    columns = [_cells(np.asarray(frame[name])) for name in names]
    text = join_columns(header, "\t", True) + join_columns(columns, "\t", True)
    return Source(text, "frame", decimal="point")


def _cells(column: NDArray[Any]) -> Sequence[str] | NDArray[np.float64]:
    if column.dtype.kind in "biuf":
        return np.ascontiguousarray(column, np.float64)
    return [cell if isinstance(cell, str) else _text(cell) for cell in column.tolist()]


def _text(cell: object) -> str:
    text = cell.decode() if isinstance(cell, bytes) else str(cell)
    return {"None": "", "nan": "", "<NA>": "", "True": "1", "False": "0"}.get(text, text)


def tableaux_from_arrays(
    violations: "ArrayLike | sparray | spmatrix",
    frequencies: ArrayLike | None = None,
    *,
    sizes: ArrayLike | None = None,
    inputs: Sequence[object] | None = None,
    outputs: Sequence[object] | None = None,
    constraints: Sequence[str] | None = None,
) -> Tableaux:
    """Tableaux from an array of violations, and one of frequencies without its last axis.

    With three axes, they are inputs × candidates × constraints. With two, they are candidates ×
    constraints, and may be a SciPy sparse matrix. Then `sizes` has the number of candidates of each
    input, or else `inputs` has a label per row, and the rows with one label form a tableau. If an
    input repeats its `outputs`, as trials do, each run of rows forms its own.
    """
    marks: Any = violations
    if not (is_sparse := hasattr(marks, "tocsr")):
        marks = _numbers(marks, "violations")
    if marks.ndim not in (2, 3 - is_sparse) or not all(marks.shape):
        axes = "two axes" if is_sparse else "two or three axes"
        raise InvalidInput(f"violations: give an array of {axes}, not {marks.shape}")
    counts = (
        np.zeros(marks.shape[:-1]) if frequencies is None else _numbers(frequencies, "frequencies")
    )
    if counts.shape != marks.shape[:-1]:
        raise InvalidInput(f"frequencies: its shape is {counts.shape}, not {marks.shape[:-1]}")
    if marks.ndim == 2 and sizes is None and inputs is not None:
        inputs = _labels(inputs, len(counts), "inputs")
        outputs = outputs if outputs is None else _labels(outputs, len(counts), "outputs")
        order = _gathered(inputs, outputs)
        marks, counts = (marks.tocsr() if is_sparse else marks)[order], counts[order]
        inputs, outputs = [inputs[row] for row in order], outputs and [outputs[r] for r in order]
    labels, sizes = _inputs(marks.shape, sizes, inputs)
    if outputs is None:
        outputs = [number for size in sizes for number in range(1, size + 1)]
    if constraints is None:
        constraints = [f"C{number}" for number in range(1, marks.shape[-1] + 1)]
    names = _labels(constraints, marks.shape[-1], "constraints")
    lengths, violated, values = _sparse_rows(marks) if is_sparse else _dense_rows(marks)
    return Tableaux(
        Columns(
            constraints=names,
            short_names=names,
            inputs=labels,
            outputs_per_input=sizes,
            outputs=_labels(outputs, counts.size, "outputs"),
            frequencies=counts.ravel().astype(float).tolist(),
            parses_per_output=[1] * counts.size,
            parses=[""] * counts.size,
            multiplicities=[1.0] * counts.size,
            marks_per_parse=lengths.tolist(),
            mark_constraints=violated.tolist(),
            mark_counts=values.astype(float).tolist(),
        )
    )


def _gathered(inputs: Sequence[object], outputs: Sequence[object] | None) -> NDArray[np.intp]:
    """The order that brings each input's rows together, unless they are trials."""
    if outputs is not None and len(set(zip(inputs, outputs, strict=True))) < len(inputs):
        return np.arange(len(inputs))
    firsts: dict[object, int] = {}
    return np.argsort(list(map(firsts.setdefault, inputs, count())), kind="stable")


def _inputs(
    shape: tuple[int, ...], sizes: ArrayLike | None, inputs: Sequence[object] | None
) -> tuple[list[str], list[int]]:
    """Each tableau's label, and its number of candidates."""
    if len(shape) == 3:
        if sizes is not None:
            raise InvalidInput("sizes: it goes with violations that have two axes")
        sizes = [shape[1]] * shape[0]
    if sizes is None:
        labels = _labels(["input"] * shape[0] if inputs is None else inputs, shape[0], "inputs")
        starts = [row for row, label in enumerate(labels) if not row or label != labels[row - 1]]
        return [labels[row] for row in starts], np.diff([*starts, shape[0]]).tolist()
    sizes, rows = _numbers(sizes, "sizes"), math.prod(shape[:-1])
    if sizes.ndim != 1 or not ((sizes >= 1) & (sizes == np.floor(sizes))).all():
        raise InvalidInput("sizes: give a list of whole numbers above 0, one for each input")
    if sizes.sum() != rows:
        raise InvalidInput(f"sizes: they add up to {sizes.sum():g}, but there are {rows} rows")
    labels = _labels(range(1, len(sizes) + 1) if inputs is None else inputs, len(sizes), "inputs")
    return labels, sizes.astype(int).tolist()


def _dense_rows(marks: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """How many marks each row has, and their constraints and counts."""
    marks = marks.reshape(-1, marks.shape[-1])
    rows, violated = np.nonzero(marks)
    return np.bincount(rows, minlength=len(marks)), violated, marks[rows, violated]


def _sparse_rows(marks: Any) -> tuple[NDArray[Any], ...]:
    rows = marks.tocsr(copy=True)
    rows.sum_duplicates()
    return np.diff(rows.indptr), rows.indices, _numbers(rows.data, "violations")


def _numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "biuf" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{name}: this is not an array of numbers: {error}") from None


def _labels(given: Sequence[object], size: int, name: str) -> list[str]:
    labels = list(map(str, np.asarray(given, object).ravel().tolist()))
    if len(labels) != size:
        raise InvalidInput(f"{name}: {len(labels)} given, where the violations have {size}")
    return labels


def tableau_columns(tableaux: Tableaux) -> dict[str, Any]:
    """One row per candidate, which `frame_source` reads back."""
    lists = tableaux.columns()
    parses = lists["parses_per_output"]
    inputs = np.repeat(np.array(lists["inputs"], object), lists["outputs_per_input"])
    columns: dict[str, Any] = {
        "input": np.repeat(inputs, parses).tolist(),
        "output": np.repeat(np.array(lists["outputs"], object), parses).tolist(),
        **({"hidden": lists["parses"]} if any(lists["parses"]) else {}),
        "frequency": np.repeat(tableaux.frequencies, parses),
    }
    if set(lists["multiplicities"]) != {1.0}:
        columns["multiplicity"] = lists["multiplicities"]
    if taken := columns.keys() & tableaux.constraints:
        raise InvalidInput(f"the constraint '{taken.pop()}' has the name of another column")
    return columns | dict(zip(tableaux.constraints, tableaux.violations.T, strict=True))


def make_frame(columns: Mapping[str, Any], library: Literal["pandas", "polars"]) -> Any:
    if library not in ("pandas", "polars"):
        raise InvalidInput(f"library: should be 'pandas' or 'polars', not {library!r}")
    return import_module(library).DataFrame(dict(columns))
