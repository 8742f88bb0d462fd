"""How `--help` is laid out: plain text, under headings, with values named as in the manual."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup

from wugd.cli import patterns

PER_CONSTRAINT = "X|X,X,…|NAME=X"
_LEGEND = (
    f"{PER_CONSTRAINT} is one number for all constraints, a list in their order, or a number for "
    "the one that is named. Repeat the option for more names."
)
_VALUES = {"int": "N", "float": "X", "str": "TEXT", "path": "PATH"}
# A longer name has its help on the next line.
_WIDEST = 24


class Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        commands: Any = self.commands
        _write(formatter, commands.rows())


class Command(TyperCommand):
    describe: Callable[[str], str] | None = None
    """Gives the help of a parameter that has none."""

    def invoke(self, ctx: Any) -> Any:
        if not patterns.SHELL_EXPANDS:
            patterns.expand_paths(self.params, ctx.params)
        return super().invoke(ctx)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [it for it in self.params if isinstance(it, TyperArgument)]
        return ["[OPTIONS]", *(_name(it) if it.required else f"[{_name(it)}]" for it in arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = []
        for parameter in self.get_params(ctx):
            if self.describe and not getattr(parameter, "help", None):
                vars(parameter)["help"] = self.describe(parameter.name or "")
            if not (record := parameter.get_help_record(ctx)):
                continue
            if isinstance(parameter, TyperArgument):
                help = record[1].removesuffix("[required]")
                rows.append(("Arguments", _name(parameter), help))
            else:
                name = re.sub(r"<(?:list\[)?(.*?)(?: range)?]?>", _value, record[0])
                rows.append((_heading(parameter, "Options"), name, record[1]))
        _write(formatter, sorted(rows, key=lambda row: row[0] != "Arguments"))
        if any(PER_CONSTRAINT in name for _, name, _ in rows):
            formatter.write_paragraph()
            formatter.write_text(_LEGEND)


def _name(argument: TyperArgument) -> str:
    name = argument.display_name_raw.strip("[].").upper()
    return name + "..." * (argument.nargs == -1)


def _value(kind: re.Match[str]) -> str:
    return _VALUES.get(kind[1], kind[1])


def _heading(item: object, usual: str) -> str:
    heading = getattr(item, "rich_help_panel", None)
    return heading if isinstance(heading, str) else usual


def _write(formatter: Any, rows: Iterable[tuple[str, str, str | None]]) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, name, help in rows:
        sections.setdefault(heading, []).append((name, help or ""))
    width = max(len(name) for section in sections.values() for name, _ in section)
    for heading, section in sections.items():
        with formatter.section(heading):
            formatter.write_dl(
                [(name.ljust(min(width, _WIDEST)), help) for name, help in section], _WIDEST
            )
