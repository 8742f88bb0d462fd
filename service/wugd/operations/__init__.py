"""One typed function per thing that wugd does. Every door binds these, and nothing else."""

from importlib import import_module
from typing import Any

from wugd.operations.base import Context, Operation

__all__ = ["Context", "Operation", "all_operations"]

# Imported only by the servers, so that a command loads just the operation that it runs.
_MODULES = [
    "fit",
    "selection",
    "compare",
    "bootstrap",
    "cross_validate",
    "monte_carlo",
    "varbrul",
    "tableau",
    "evaluate",
    "predict",
    "parse",
    "models",
    "rank",
    "learn",
    "learnability",
    "iterate",
    "typology",
    "wugs",
    "power",
    "adaptive",
    "candidates",
    "score",
    "scale",
    "environments",
    "study",
    "phonotactics.learn",
    "phonotactics.score",
    "phonotactics.sample",
    "phonotactics.evaluate",
    "phonotactics.export",
    "induction.neighbours",
    "induction.alternations",
    "induction.confusion",
    "induction.grounding",
    "induction.evolution",
    "induction.network",
    "jobs",
    "keys",
    "inspect",
    "convert",
    "experiments",
    "participants",
    "responses",
    "draw",
]


def all_operations() -> list[Operation[Any, Any]]:
    modules = [vars(import_module(f"{__name__}.{name}")) for name in _MODULES]
    found = [value for module in modules for value in module.values()]
    return list(dict.fromkeys(value for value in found if isinstance(value, Operation)))
