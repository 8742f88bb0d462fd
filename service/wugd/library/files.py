"""Reading and writing files, and frames."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from wugd import formats
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput
from wugd.formats import FeatureChart, Prior, Responses, Source, WordList, writing
from wugd.formats.constraints import Spread
from wugd.library.calls import DataLike, Frame, GrammarLike, PathOrName, call, open_data
from wugd.messages import Message
from wugd.operations.files import convert as _convert
from wugd.operations.files import inspect as _inspect
from wugd.operations.tables import further_tables, main_table

FileLike: TypeAlias = PathOrName | Source | Frame
_OPTIONS = ("encoding", "decimal", "sheet", "range", "columns", "distribution")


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
    return formats.read_ratings(_with_options(_source(file, {}), options), **options)


def read_choices(file: FileLike, **options: Any) -> Responses:
    """Read a row for each trial. `item`, `choice` and `group` name columns."""
    return formats.read_choices(_with_options(_source(file, {}), options), **options)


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


def inspect(
    data: DataLike, grammar: GrammarLike | None = None, **settings: Any
) -> _inspect.InspectResult:
    """Say what a file holds and how it was read.

    The settings are the readers' options, `kind` and `prior_spread`.
    """
    return call(_inspect.inspect, data=_with_options(data, settings), grammar=grammar, **settings)


def convert(
    data: DataLike, output: PathOrName | None = None, **settings: Any
) -> _convert.ConvertResult:
    """Give tableaux in the format `to`, or write them to `output`, whose ending names one.

    The other settings are the readers' options, `grammar`, `weights`, `framework`, `temperature`
    and `digits`.
    """
    if output is not None and not settings.get("to"):
        settings["to"] = writing.format_of(output)
    result = call(_convert.convert, data=_with_options(data, settings), **settings)
    if output is not None:
        writing.save(output, result.to_bytes())
    return result


def write(result: Message | Tableaux, output: PathOrName) -> None:
    """Write tableaux, or a result: whole as JSON, the grammar that it made, or its main table."""
    format = writing.format_of(output)
    if isinstance(result, Tableaux):
        convert(result, output)
    elif format == "json":
        writing.save(output, result.to_json() + b"\n")
    elif format == "grammar" and isinstance(text := getattr(result, "grammar", None), str):
        writing.save(output, text.encode())
    else:
        writing.save(
            output, writing.write_table(main_table(result), format, further_tables(result))
        )


def to_frame(result: Message | Tableaux, library: Literal["pandas", "polars"] = "pandas") -> Any:
    """Tableaux, or a result's main table, such as its predictions or weights, as a data frame."""
    from wugd.formats.frames import make_frame, tableau_columns

    columns = tableau_columns(result) if isinstance(result, Tableaux) else main_table(result)
    return make_frame(columns, library)


def _source(file: FileLike, options: dict[str, Any]) -> Source:
    source = open_data(file)
    if not isinstance(source, Source):
        raise InvalidInput(f"give a path, a Source or a data frame, not a {type(file).__name__}")
    if options.get("distribution") is not None:
        options = options | {"distribution": _source(options["distribution"], {})}
    return replace(source, **options) if options else source


def _with_options(data: Any, settings: dict[str, Any]) -> Any:
    """The data with the readers' options, which are taken out of `settings`."""
    options = {name: settings.pop(name) for name in _OPTIONS if name in settings}
    return _source(data, options) if options else data
