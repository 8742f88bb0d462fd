"""The library's typed functions, and the index of commands."""

import ast
import re
import textwrap
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from wugd.library import types
from wugd.library.calls import opener
from wugd.operations import Operation, all_operations
from wugd.operations.parameters import Parameter, parameters, reading_parameters
from wugd.presentation import FileResult

PACKAGE = Path("service/wugd")
FUNCTIONS = PACKAGE / "library/generated"
_NOTICE = "# Generated from wugd.operations by `make generate`. Do not edit.\n"
_PLAIN = {"flag": "bool", "integer": "int", "number": "float", "text": "str", "values": "Values"}
_BY_NAME = {
    "weights": "Weights",
    "pictures": "Pictures",
    "result": "Result",
    "distribution": "FileLike",
}
_EXTRAS = {
    "candidates": ("Candidates", "Inputs that bring their own candidates. They follow `inputs`."),
    "output": ("PathOrName", "A file to write it to."),
    "control": ("Control", "Follows the progress, limits the work, or cancels it."),
}


def files() -> dict[Path, str]:
    stub = PACKAGE / "__init__.pyi"
    imports = map(ast.unparse, ast.parse(stub.read_text("utf-8")).body)
    lines = [line for line in imports if ".generated." not in line]
    # A function that is written by hand stands in place of the generated one.
    by_hand = {line.split()[-1] for line in lines}
    operations = sorted((it for it in all_operations() if it.name not in by_hand), key=_module)
    made = {FUNCTIONS / "__init__.py": _NOTICE, PACKAGE / "cli/index.py": _index()}
    for module, group in groupby(operations, _module):
        name, own = module.replace(".", "_"), list(group)
        made[FUNCTIONS / f"{name}.py"] = _functions(module, own)
        lines += [f"from .library.generated.{name} import {it.name} as {it.name}" for it in own]
    return made | {stub: "\n".join(lines) + "\n"}


def _module(operation: Operation[Any, Any]) -> str:
    return operation.run.__module__.removeprefix("wugd.operations.")


def _index() -> str:
    rows = [
        f"{' '.join(it.words)!r}: {(_module(it), it.name, it.summary)!r},\n"
        for it in all_operations()
        if it.command
    ]
    about = '"""Each command\'s module, operation and summary, so that help imports none."""\n'
    return f"{_NOTICE}# ruff: noqa: E501\n{about}\nCOMMANDS = {{\n{''.join(rows)}}}\n"


def _functions(module: str, operations: list[Operation[Any, Any]]) -> str:
    package, _, name = f"wugd.operations.{module}".rpartition(".")
    imports = [
        "from collections.abc import Iterable, Mapping",
        "from typing import Any, Literal",
        "from wugd._core import Control",
        "from wugd.library.calls import call",
        f"from wugd.library.types import {', '.join(types.__annotations__)}",
        f"from {package} import {name} as _operations",
    ]
    functions = [_function(operation, imports) for operation in operations]
    return "\n".join([_NOTICE, *imports, *functions])


def _function(operation: Operation[Any, Any], imports: list[str]) -> str:
    own = parameters(operation.request)
    own |= reading_parameters(own)
    described = {name: (_type(it), it.help) for name, it in own.items()}
    has = {
        "candidates": {"inputs", "tableaux"} <= own.keys(),
        "output": issubclass(operation.result, FileResult),
        "control": not operation.quick,
    }
    described |= {name: extra for name, extra in _EXTRAS.items() if has[name]}
    first = (operation.positional or " ".join(operation.arguments)).split()
    rest = [name for name in described if name not in first]

    def declared(name: str) -> str:
        kind, parameter = described[name][0], own.get(name)
        if parameter and name in first and (parameter.is_required or first.index(name) < needed):
            return f"{name}: {kind},"
        is_off = parameter and parameter.default is False
        return f"{name}: bool = False," if is_off else f"{name}: {kind} | None = None,"

    needed = max(
        (at for at, it in enumerate(first) if it in own and own[it].is_required), default=0
    )
    signature = [*map(declared, first), *["*,"] * bool(rest), *map(declared, rest)]
    result, unwrap = operation.result, ""
    if operation.returns:
        result, unwrap = result.model_fields[operation.returns].annotation, f".{operation.returns}"
    docstring = "\n".join(
        _docstring(operation, {name: described[name][1] for name in first + rest})
    )
    return (
        f"def {operation.name}({''.join(signature)}) -> {_name(result, imports)}:\n"
        f'    """{docstring.strip()}\n    """\n'
        f"    return call(_operations.{operation.name}, **locals()){unwrap}\n"
    )


def _docstring(operation: Operation[Any, Any], helps: dict[str, str]) -> Iterator[str]:
    for paragraph in (operation.run.__doc__ or "").split("\n\n"):
        yield _wrapped(paragraph, 7, 4).removeprefix("   ") + "\n"
    if helps:
        yield "    Args:"
    yield from (_wrapped(f"{name}: {help}", 8, 12) for name, help in helps.items())


def _wrapped(text: str, first: int, later: int) -> str:
    words = re.sub(r"\s+", " ", text).strip().replace("\\", "\\\\")
    return textwrap.fill(words, 96, initial_indent=" " * first, subsequent_indent=" " * later)


def _type(parameter: Parameter) -> str:
    if found := opener(parameter):
        return found.takes
    if parameter.name in _BY_NAME:
        return _BY_NAME[parameter.name]
    one = (
        f"Literal{list(parameter.choices)}"
        if parameter.choices
        else _PLAIN.get(parameter.kind, "Any")
    )
    return {"one": one, "list": f"Iterable[{one}]", "mapping": f"Mapping[str, {one}]"}[
        parameter.shape
    ]


def _name(annotation: Any, imports: list[str]) -> str:
    if items := get_args(annotation):
        return f"list[{_name(items[0], imports)}]"
    if annotation.__module__ != "builtins":
        imports.append(f"from {annotation.__module__} import {annotation.__name__}")
    return str(annotation.__name__)
