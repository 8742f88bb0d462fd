"""Which commands there are, and the module of each."""

from collections import UserDict
from collections.abc import Iterator
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.main import get_command, get_command_name, get_group
from typer.models import CommandInfo

from wugd._core import VERSION
from wugd.cli.help import Command, Group

# In the order of `wugd --help`: its headings, and under them each module's commands.
SECTIONS = {
    "Data": {"files": "inspect convert"},
    "Grammars": {
        "maxent": "tableau fit evaluate predict",
        "hidden": "parse sample",
        "ranking": "rank learn",
        "models": "models",
    },
    "Statistics": {
        "selection": "drop-one stepwise compare varbrul",
        "resampling": "bootstrap cross-validate monte-carlo",
        "findings": "score scale environments",
    },
    "Typology and learnability": {
        "typology": "typology bounding acceptability bands",
        "simulations": "learnability iterate",
    },
    "Learning constraints": {"phonotactics": "phonotactics", "induction": "induce"},
    "Wug tests": {"design": "design", "experiments": "experiment", "participants": "participant"},
    "Pictures and studies": {"draw": "draw report", "study": "study"},
    "The service": {
        "serve": "serve worker key",
        "keys": "keys",
        "jobs": "jobs",
        "backups": "backup restore",
    },
}


class _Commands(UserDict[str, Any]):
    """Holds the names of modules, and gives a command only when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        module, heading = self.data[name]
        app: typer.Typer = import_module(f"wugd.cli.{module}").app
        own = typer.Typer(add_completion=False, rich_markup_mode=None)
        for info in _registered(app):
            info.cls = Command
            if info.callback and get_command_name(info.callback.__name__) == name:
                own.registered_commands.append(info)
        if own.registered_commands:
            command = get_command(own)
        else:
            # A name that is none of the module's commands stands before all of them.
            own.add_typer(app, name=name, cls=Group)
            command = get_group(own).commands[name]
        vars(command)["rich_help_panel"] = heading
        return command


def _registered(app: typer.Typer) -> Iterator[CommandInfo]:
    yield from app.registered_commands
    for group in app.registered_groups:
        if group.typer_instance:
            yield from _registered(group.typer_instance)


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
root.commands = _Commands(
    {
        name: (module, heading)
        for heading, modules in SECTIONS.items()
        for module, names in modules.items()
        for name in names.split()
    }
)
