"""One typed function per thing that wugd does. Every door binds these, and nothing else."""

from importlib import import_module
from typing import Any

from wugd.operations.base import Context, Operation

__all__ = ["Context", "Operation", "all_operations"]

# Imported only by the servers, so that a command loads just the operation that it runs.
_MODULES = [
    "learning.fit",
    "inference.selection",
    "inference.compare",
    "inference.bootstrap",
    "inference.cross_validate",
    "inference.monte_carlo",
    "inference.varbrul",
    "grammars.tableau",
    "grammars.evaluate",
    "grammars.predict",
    "grammars.parse",
    "grammars.models",
    "learning.rank",
    "learning.learn",
    "typology.learnability",
    "typology.iterate",
    "typology.typology",
    "experiments.wugs",
    "experiments.power",
    "experiments.adaptive",
    "typology.candidates",
    "experiments.score",
    "experiments.scale",
    "induction.environments",
    "study",
    "induction.phonotactics.learn",
    "induction.phonotactics.score",
    "induction.phonotactics.sample",
    "induction.phonotactics.evaluate",
    "induction.phonotactics.export",
    "induction.neighbours",
    "induction.alternations",
    "induction.confusion",
    "induction.grounding",
    "induction.evolution",
    "induction.network",
    "admin.jobs",
    "admin.keys",
    "files.inspect",
    "files.convert",
    "experiments.experiments",
    "experiments.participants",
    "experiments.responses",
    "files.draw",
]


def all_operations() -> list[Operation[Any, Any]]:
    modules = [vars(import_module(f"{__name__}.{name}")) for name in _MODULES]
    found = [value for module in modules for value in module.values()]
    return list(dict.fromkeys(value for value in found if isinstance(value, Operation)))
