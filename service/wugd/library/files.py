"""Reading and writing files, and frames."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from wugd import formats
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.formats import FeatureChart, Prior, Responses, Source, WordList, writing
from wugd.formats.constraints import Spread
from wugd.library.calls import call
from wugd.library.opening import open_data
from wugd.library.types import FileLike, PathOrName
from wugd.operations.files.convert import convert
from wugd.operations.parameters import LocalReading
from wugd.presentation import BaseResult
from wugd.presentation.files import table_file


def read_tableaux(file: FileLike, *, control: Control | None = None, **options: Any) -> Tableaux:
    """Read tableaux from a file or a frame.

    The options, for this and the other readers, are `encoding`, `decimal`, `sheet`, `range`,
    `columns` and `distribution`.
    """
    return formats.read_tableaux(_source(file, options), control)


def read_words(
    file: FileLike, allomorphs: Sequence[Sequence[str]] = (), **options: Any
) -> WordList:
    """Read a word list. `allomorphs` are a grammar's, which may head columns of counts."""
    return formats.read_words(_source(file, options), allomorphs)


def read_chart(file: FileLike, segments: Collection[str] = (), **options: Any) -> FeatureChart:
    """Read a feature chart. Any `segments` that it should have settle which way round it is."""
    return formats.read_chart(_source(file, options), segments)


def read_ratings(file: FileLike, **options: Any) -> Responses:
    """Read rated items. `item`, `rating`, `versus`, `output` and `group` name columns."""
    return formats.read_ratings(_taking_options(file, options), **options)


def read_choices(file: FileLike, **options: Any) -> Responses:
    """Read a row for each trial. `item`, `choice` and `group` name columns."""
    return formats.read_choices(_taking_options(file, options), **options)


def read_prior(file: FileLike, spread: Spread | None = None, **options: Any) -> Prior:
    """Read a prior. `spread` says what its third column holds, unless a heading does."""
    return formats.read_prior(_source(file, options), spread)


def read_weights(file: FileLike, **options: Any) -> dict[str, float]:
    return formats.read_weights(_source(file, options))


def read_classes(file: FileLike, **options: Any) -> dict[str, str]:
    return formats.read_classes(_source(file, options))


def read_rankings(file: FileLike, **options: Any) -> list[tuple[str, str]]:
    """Read a priori rankings, as (higher, lower) pairs."""
    return formats.read_rankings(_source(file, options))


def write(result: BaseResult | Tableaux, output: PathOrName, *, table: str | None = None) -> None:
    """Write tableaux, or a result: whole as JSON, the grammar that it made, or its tables.

    CSV takes only the main table, unless `table` gives another's title.
    """
    format = writing.format_of(output)
    if isinstance(result, Tableaux):
        call(convert, data=result, output=output)
    elif format == "json":
        writing.save(output, result.to_json() + b"\n")
    elif format == "grammar" and isinstance(text := getattr(result, "grammar", None), str):
        writing.save(output, text.encode())
    elif (
        format in writing.TYPESET and getattr(result, "steps", None) and hasattr(result, "typeset")
    ):
        writing.save(output, result.typeset(format))
    else:
        writing.save(output, table_file(result, format, table))


def to_frame(result: BaseResult | Tableaux, library: Literal["pandas", "polars"] = "pandas") -> Any:
    """Tableaux, or a result's main table, such as its predictions or weights, as a data frame."""
    from wugd.formats.frames import make_frame, tableau_columns

    if isinstance(result, Tableaux):
        return make_frame(tableau_columns(result), library)
    return result.to_frame(library)


def _source(file: FileLike, options: dict[str, Any]) -> Source:
    source = open_data(file, **{name: it for name, it in options.items() if it is not None})
    if not isinstance(source, Source):
        raise InvalidInput(f"give a path, a Source or a data frame, not a {type(file).__name__}")
    return source


def _taking_options(file: FileLike, settings: dict[str, Any]) -> Source:
    """The file with the options for reading, which are taken out of `settings`."""
    return _source(file, {name: settings.pop(name, None) for name in LocalReading.model_fields})
