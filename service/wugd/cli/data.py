"""The options that say how to read a command's DATA."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any, Literal

import typer

from wugd.cli.signatures import with_parameters

_READING: dict[str, tuple[Any, str | None, str]] = {
    "sheet": (str, "NAME", "A workbook's sheet, if several hold tables."),
    "range": (str, "CELLS", "The cells to read, header included, such as B4:I48."),
    "column": (
        list[str],
        "ROLE=HEADING",
        "Which column has a role, such as input, output, frequency, choice, participant or rating. "
        "Repeat it for more columns.",
    ),
    "distribution": (str, "FILE", "A file of frequencies, such as Praat's PairDistribution."),
    "encoding": (str, "NAME", "The file's encoding, unless UTF-8, UTF-16 or Windows-1252."),
    "decimal": (
        Literal["point", "comma"],
        None,
        "What stands before decimals, if 1,234 is unclear.",
    ),
}

Data = Annotated[
    Any,
    typer.Argument(
        metavar="DATA", parser=str, help="A file of tableaux or, with --grammar, a word list."
    ),
]
"""The parameter `data` of a command marked with `reads_data`, which gets it as a `Source`."""
OpenFile = Callable[[str], Any]
PriorSpread = Annotated[
    Literal["sigma", "variance", "maxent-grammar-tool"] | None,
    typer.Option(help="What a prior file's third column holds, unless its heading says."),
]


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading a file.

    Its `data` is opened with them. A command without `data` takes `open_file`, which does that.
    """
    signature = inspect.signature(command)

    @wraps(command)
    def run(**given: Any) -> None:
        from wugd.cli.options import pairs
        from wugd.formats import Source

        reading = {name: given.pop(name) for name in _READING}
        reading["columns"] = pairs("--column", reading.pop("column"), "ROLE=HEADING")
        if reading["distribution"]:
            shared = {name: reading[name] for name in ("encoding", "decimal")}
            reading["distribution"] = Source.open(reading["distribution"], **shared)
        open_file: OpenFile = partial(Source.open, **reading)
        opened = {"data": open_file(given["data"])} if "data" in given else {"open_file": open_file}
        command(**given | opened)

    option = partial(typer.Option, rich_help_panel="Reading the file")
    added = {
        name: (Annotated[kind | None, option(metavar=value, help=help)], None)
        for name, (kind, value, help) in _READING.items()
    }
    own = (p for p in signature.parameters.values() if p.name != "open_file")
    return with_parameters(run, own, added)
