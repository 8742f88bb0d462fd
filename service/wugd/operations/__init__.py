"""One typed function per thing that wugd does. Every door binds these, and nothing else."""

from functools import cache
from importlib import import_module
from typing import Any

from wugd.errors import InvalidInput
from wugd.messages import listing
from wugd.operations.base import Context, Operation

__all__ = ["Context", "Operation", "all_operations", "named_operation"]


@cache
def all_operations() -> list[Operation[Any, Any]]:
    """Only the servers import them all. A command loads just the one that it runs."""
    from pkgutil import walk_packages

    names = (module.name for module in walk_packages(__path__, f"{__name__}."))
    found = [value for name in names for value in vars(import_module(name)).values()]
    return list(dict.fromkeys(value for value in found if isinstance(value, Operation)))


def named_operation(name: str) -> Operation[Any, Any]:
    known = {operation.name: operation for operation in all_operations()}
    if name not in known:
        raise InvalidInput(f"operation: none is named '{name:.80}'; there are {listing([*known])}")
    return known[name]
