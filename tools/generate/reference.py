"""The manual's reference page."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from wugd.cli.commands import SECTIONS
from wugd.docstrings import field_docstring
from wugd.library import values
from wugd.operations import Operation, all_operations
from wugd.operations.parameters import LocalReading, Parameter, parameters, reading_parameters
from wugd.presentation import Analysis

_HEAD = """<!-- Generated from wugd.operations by `make generate`. Do not edit. -->
# Commands and functions

Each operation is a command, a Python function, a REST route and a gRPC method. A *field* has the
same name in Python, in JSON and in gRPC. A field without an option is not typed on the command
line. A few commands have more options, which `wugd COMMAND --help` lists. [Results](results.md)
says what every result can do.

## Options for reading

These go with every operation that reads a table. In REST and gRPC they stand beside its content.
"""


def files() -> dict[Path, str]:
    lines = [_HEAD, *_table(parameters(LocalReading), [])]
    order = list(SECTIONS)
    operations = sorted(all_operations(), key=lambda it: order.index(_package(it)))
    for package, own in groupby(operations, _package):
        lines += ["", f"## {SECTIONS[package]}", *(line for it in own for line in _entry(it))]
    return {Path("docs/reference.md"): "\n".join(lines) + "\n"}


def _package(operation: Operation[Any, Any]) -> str:
    return operation.run.__module__.split(".")[2]


def _entry(operation: Operation[Any, Any]) -> Iterator[str]:
    names = [f"wugd.{operation.name}", operation.route, operation.rpc]
    names = [f"wugd {operation.command}"] * bool(operation.command) + names
    own = parameters(operation.request)
    more = " It takes the [options for reading](#options-for-reading)." * bool(
        reading_parameters(own)
    )
    more += " It can run as a [job](jobs.md)." * operation.long
    yield from ("", f"### {' '.join(operation.words) or operation.name}", "")
    yield from (operation.summary + more, "", " · ".join(f"`{name}`" for name in names), "")
    yield from _table(own, operation.arguments)
    fields = [name for name in operation.result.model_fields if name not in Analysis.model_fields]
    meanings = {name: field_docstring(operation.result, name) for name in fields}
    yield from ("", f"Its result has {', '.join(f'`{name}`' for name in fields)}.")
    if rows := [f"| `{name}` | {_cell(text)} |" for name, text in meanings.items() if text]:
        yield from ("", "| Result | Meaning |", "|---|---|", *rows)


def _table(own: dict[str, Parameter], arguments: list[str]) -> Iterator[str]:
    if own:
        yield from ("| Field | Option | Meaning |", "|---|---|---|")
    for name, it in own.items():
        typed = name.upper() if name in arguments else values.flags(it)[0]
        choices = f" One of {', '.join(it.choices)}." * bool(it.choices)
        option = "" if it.option.hidden else f"`{typed}`"
        yield f"| `{name}` | {option} | {_cell(it.help + choices)} |"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|").replace("*", "\\*").replace("<", "&lt;")
