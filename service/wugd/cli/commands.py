"""The tree of commands. Each is built only when it is asked for."""

from collections import UserDict
from functools import partial
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.main import get_command, get_group

from wugd._core import VERSION
from wugd.cli.help import Command, Group
from wugd.cli.index import COMMANDS

# The headings of `wugd --help`, in order, by the package of the operations under each.
SECTIONS = {
    "files": "Files and pictures",
    "grammars": "Grammars",
    "learning": "Learning weights and rankings",
    "inference": "Statistics",
    "typology": "Typology and learnability",
    "induction": "Learning constraints",
    "experiments": "Wug tests",
    "study": "Studies",
    "admin": "The service",
}
_GROUPS = {
    "design": "Design a wug test: its words, size and order.",
    "experiment": "Run wug tests, and fit grammars to the answers.",
    "induce": "Induce constraints, by seven published methods.",
    "jobs": "List, show, watch, cancel and delete jobs.",
    "keys": "Make, list and revoke keys to the service.",
    "models": "List, show, import, export and delete models.",
    "participant": "Take part in an experiment, or delete one who did.",
    "alternations": "Learn a grammar from pairs of words.",
    "phonotactics": "Learn which words a language allows, and score them.",
}
# The commands that are no operation, since only this machine's user may run them.
_LOCAL = ("serve", "worker", "key", "backup", "restore", "jobs watch")


def _local(words: str) -> Any:
    from wugd.cli import local

    return getattr(local, words.split()[-1])


def _leaf(words: str) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    register = app.command(words.split()[-1], cls=Command)
    if words in _LOCAL:
        register(_local(words))
        return get_command(app)
    from wugd.cli import deriving

    module, name, _ = COMMANDS[words]
    operation = getattr(import_module(f"wugd.operations.{module}"), name)
    register(deriving.command(operation))
    made = get_command(app)
    vars(made)["describe"] = partial(deriving.describe, operation)
    return made


class _Commands(UserDict[str, Any]):
    """Those that follow `prefix`. By its next word, it holds the first command of each."""

    def __init__(self, prefix: str = "") -> None:
        super().__init__()
        self.prefix = prefix
        for words in (*COMMANDS, *_LOCAL):
            if words.startswith(prefix):
                self.data.setdefault(words.removeprefix(prefix).split()[0], words)

    def __getitem__(self, name: str) -> Any:
        if (words := self.prefix + name) == self.data[name]:
            return _leaf(words)
        commands, help = _Commands(f"{words} "), self._summary(name)
        group = Group(name=name, help=help, no_args_is_help=True, rich_markup_mode=None)
        group.commands = commands
        return group

    def rows(self) -> list[tuple[str, str, str]]:
        """Each one's heading, name and summary."""
        if self.prefix:
            return [("Commands", name, self._summary(name)) for name in self]
        return [
            (heading, name, self._summary(name))
            for package, heading in SECTIONS.items()
            for name, first in self.data.items()
            if COMMANDS.get(first, ["admin"])[0].split(".")[0] == package
        ]

    def _summary(self, name: str) -> str:
        first = self.data[name]
        return _GROUPS.get(self.prefix + name) or (
            COMMANDS[first][2] if first in COMMANDS else _local(first).__doc__
        )


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wugd {VERSION}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Print the version.")
_app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`wugd COMMAND --help` gives a command's options. Try `wugd predict hungarian hádél`.",
)


@_app.callback()
def _wugd(version: Annotated[bool, _VERSION] = False) -> None:
    """Constraint-based phonology: tableaux, fits and live predictions."""


root = get_group(_app)
root.commands = _Commands()
