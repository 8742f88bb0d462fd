"""One typed function per thing that wugd does. Every door binds these, and nothing else."""

from functools import cache
from importlib import import_module
from typing import Any

from wugd.operations.base import Context, Operation

__all__ = ["Context", "Operation", "all_operations"]


@cache
def all_operations() -> list[Operation[Any, Any]]:
    """Only the servers import them all. A command loads just the one that it runs."""
    from pkgutil import walk_packages

    names = (module.name for module in walk_packages(__path__, f"{__name__}."))
    found = [value for name in names for value in vars(import_module(name)).values()]
    return list(dict.fromkeys(value for value in found if isinstance(value, Operation)))
