"""The names that programs rely on. `python surface.py` prints them, as a release records them."""

import inspect
import json

import wugd
from wugd.cli.commands import root
from wugd.operations import all_operations


def commands(group=root, words="wugd"):
    for name in group.commands:
        command = group.commands[name]
        if hasattr(command, "commands"):
            yield from commands(command, f"{words} {name}")
            continue
        arguments = [it for it in command.params if it.param_type_name == "argument"]
        yield f"{words} {name}"
        yield from (f"{words} {name} <argument {n}>" for n, _ in enumerate(arguments, 1))
        for option in (it for it in command.params if it not in arguments):
            kind = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
            yield from (f"{words} {name} {it}{kind}" for it in option.opts + option.secondary_opts)


def functions():
    for name in wugd.__all__:
        yield f"wugd.{name}"
        if inspect.isfunction(function := getattr(wugd, name)):
            for at, it in enumerate(inspect.signature(function).parameters.values(), 1):
                if it.kind != it.VAR_KEYWORD:
                    yield f"wugd.{name}({it.name}=)"
                if it.kind == it.POSITIONAL_OR_KEYWORD:
                    yield f"wugd.{name}({it.name} at {at})"


def names():
    doors = (f"{it.rpc} {it.route}" for it in all_operations())
    return {*commands(), *functions(), *doors}


if __name__ == "__main__":
    print(json.dumps(sorted(names()), indent=0))
