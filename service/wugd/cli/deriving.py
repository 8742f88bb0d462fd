"""An operation's command: its arguments, its options and their help, from its request."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from wugd.cli.adapters import ADAPTERS
from wugd.cli.help import PER_CONSTRAINT
from wugd.cli.running import Invocation
from wugd.library import values
from wugd.operations import Operation
from wugd.operations.parameters import LocalReading, Parameter, parameters, reading_parameters
from wugd.presentation import BaseResult, FileResult

_TYPES: dict[str, type] = {"flag": bool, "integer": int, "number": float}
_VALUE_NAMES = {"file": "FILE", "grammar": "GRAMMAR", "model": "MODEL", "values": PER_CONSTRAINT}
_LONGEST_CHOICES = 40


def command(operation: Operation[Any, Any]) -> Callable[..., None]:
    """A function whose signature tells Typer what the command takes."""
    adapt: Callable[..., object] = ADAPTERS.get(operation.name) or Invocation.run
    _, *added = inspect.signature(adapt).parameters.values()
    # An adapter's own parameter takes the place of the field of that name.
    special = {it.name: it for it in added}
    fields = {name: it for name, it in _fields(operation).items() if name not in special}
    common = _common(operation)

    def run(**given: Any) -> None:
        parsed = {name: values.parsed(it, given[name]) for name, it in fields.items()}
        invocation = Invocation(operation, parsed, **{name: given[name] for name in common})
        adapt(invocation, **{name: given.get(name) for name in special})

    declared = {name: _declare(it, operation.arguments) for name, it in fields.items()}
    declared |= {name: (it.annotation, it.default) for name, it in special.items() if it.annotation}
    declared = {name: declared[name] for name in operation.arguments} | declared | common
    run.__doc__ = operation.run.__doc__
    run.__annotations__ = {name: kind for name, (kind, _) in declared.items()}
    vars(run)["__signature__"] = inspect.Signature(
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=usual)
            for name, (kind, usual) in declared.items()
        ]
    )
    return run


def _fields(operation: Operation[Any, Any]) -> dict[str, Parameter]:
    every = parameters(operation.request)
    every |= reading_parameters(every)
    return {name: it for name, it in every.items() if not it.option.hidden}


def _declare(parameter: Parameter, arguments: list[str]) -> tuple[Any, object]:
    """Its annotation and its default. None leaves the default to the request."""
    kind: Any = _TYPES.get(parameter.kind, str) if parameter.shape == "one" else str
    # An option that takes a number or a word, as X|none, is left to the request.
    kind = str if "|" in parameter.option.value else kind
    kind = list[str] if values.is_repeated(parameter) else kind
    is_required = parameter.is_required or arguments[:1] == [parameter.name]
    if parameter.name in arguments:
        info = typer.Argument(metavar=parameter.name.upper())
    else:
        panel = "Reading the file" if parameter.owner is LocalReading else None
        flags, value = values.flags(parameter), _value_name(parameter)
        info = typer.Option(*flags, metavar=value, rich_help_panel=panel, show_default=False)
    return Annotated[kind | None, info], inspect.Parameter.empty if is_required else None


def _value_name(parameter: Parameter) -> str | None:
    if parameter.option.value:
        return parameter.option.value
    if parameter.choices:
        listed = "|".join(parameter.choices)
        return listed if len(listed) <= _LONGEST_CHOICES else "NAME"
    if parameter.shape == "mapping":
        return "NAME=VALUE"
    return "X,X,…" if values.has_commas(parameter) else _VALUE_NAMES.get(parameter.kind)


def _common(operation: Operation[Any, Any]) -> dict[str, tuple[Any, object]]:
    """The options that say what to do with the result. `Invocation` has a field for each."""

    def option(kind: Any, flags: str, value: str | None, help: str) -> tuple[Any, object]:
        info = typer.Option(*flags.split(), metavar=value, help=help, rich_help_panel="The result")
        return Annotated[kind | None, info], None

    result = operation.result
    common = {"as_json": option(bool, "--json", None, "Print one JSON object.")}
    if issubclass(result, FileResult):
        help = "Write the file here; by default, print it."
        common["output_file"] = option(str, "--output -o", "FILE", help)
    elif result.present is not BaseResult.present:
        help = "Write the result as .json, .csv, .tsv, .xlsx, .tex, .html or .md."
        common["output_file"] = option(str, "--output -o", "FILE", help)
    if result.illustrate is not BaseResult.illustrate:
        help = "Draw it as .svg, .png or .pdf. With {name} in FILE, a file for each picture."
        common["plots"] = option(list[str], "--plot", "FILE", help)
        help = "Write one HTML page with its tables and pictures."
        common["report"] = option(str, "--report", "FILE", help)
    if operation.long:
        help = "Queue it as a job, and print the job's ID."
        common["background"] = option(bool, "--background", None, help)
        help = "With --background: the same key gives the same job."
        common["job_key"] = option(str, "--idempotency-key", "TEXT", help)
    return common


def describe(operation: Operation[Any, Any], name: str) -> str:
    """A field's help. It is read from the source, so only `--help` asks for it."""
    fields = _fields(operation)
    if (parameter := fields.get(name)) is None:
        return ""

    def as_typed(found: re.Match[str]) -> str:
        if found[1] in operation.arguments:
            return found[1].upper()
        return values.flags(fields[found[1]])[0].split("/")[0] if found[1] in fields else found[1]

    sentences = [re.sub(r"`([^`]*)`", as_typed, parameter.help)]
    if parameter.choices and _value_name(parameter) == "NAME":
        sentences.append(f"One of {', '.join(parameter.choices)}.")
    if parameter.kind in ("grammar", "model") and "file" not in sentences[0]:
        sentences.append("A file serves too.")
    is_option = name not in operation.arguments
    if is_option and values.is_repeated(parameter) and parameter.kind != "values":
        sentences.append("Repeat it for more.")
    return " ".join(sentences)
