"""Giving a command more options than its function has. Typer reads them from its signature."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any


def with_group(
    name: str, group: Callable[..., object]
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `group`, whose result it gets as its keyword-only `name`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            made = group(**{option: given.pop(option) for option in added})
            command(**given, **{name: made})

        parameters = [
            parameter
            for own in inspect.signature(command).parameters.values()
            for parameter in (added.values() if own.name == name else [own])
        ]
        return with_parameters(run, parameters, {})

    added = inspect.signature(group).parameters
    return decorate


def with_parameters(
    run: Callable[..., None],
    own: Iterable[inspect.Parameter],
    added: Mapping[str, tuple[object, object]],
) -> Callable[..., None]:
    """Show typer a command's own parameters, and more, each as its annotation and default."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    more = (inspect.Parameter(n, keyword, annotation=a, default=d) for n, (a, d) in added.items())
    parameters = [*own, *more]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
