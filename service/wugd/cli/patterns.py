"""File patterns and `~`, which Windows's shells leave to the program.

Typer would expand every word, and so take the constraint `*V` for the files that end in V.
"""

# pathlib would drop the `./` that tells a file from a saved name.
# ruff: noqa: PTH111, PTH207
import os
import re
from collections.abc import Iterable
from glob import glob
from pathlib import Path
from typing import Any

SHELL_EXPANDS = os.name != "nt"
# The names that help gives to values which are paths.
_PATH = re.compile(r"(NAME\|)?(FILES?|DATA|LANGUAGES|(IL)?LEGAL|MODELS?|GRAMMAR|OUTPUT|FOLDER)")


def expand_paths(parameters: Iterable[Any], values: dict[str, Any]) -> None:
    """Expand, in place, the values of those parameters that name files."""
    for parameter in parameters:
        if not _PATH.fullmatch((parameter.metavar or parameter.name).strip("[].").upper()):
            continue
        value = values.get(parameter.name)
        if isinstance(value, str):
            values[parameter.name] = os.path.expanduser(value)
        elif isinstance(value, Path):
            values[parameter.name] = value.expanduser()
        elif isinstance(value, list | tuple):
            values[parameter.name] = [path for word in value for path in _matches(word)]


def _matches(word: str) -> list[str]:
    word = os.path.expanduser(word)
    return [word] if os.path.lexists(word) else sorted(glob(word, recursive=True)) or [word]
