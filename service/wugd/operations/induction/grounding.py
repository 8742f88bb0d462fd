"""Inductive grounding: constraints that fit a map of phonetic difficulty (Hayes 1999)."""

from wugd import _core
from wugd.errors import InvalidInput, at
from wugd.formats.phonetics import read_difficulty
from wugd.messages import Message
from wugd.operations.base import Context, operation
from wugd.operations.inputs.data import NeededFile, source_of
from wugd.presentation import Analysis, Facts, Parts, Shown, Table, cells


class GroundConstraintsRequest(Message):
    data: NeededFile
    """A label for each dimension, such as context and place, and then a difficulty or a grid."""


class Grounded(Message):
    name: str
    values: list[str]
    """By dimension, the value that it bans, or "" for any."""
    effectiveness: float
    is_grounded: bool


class GroundConstraintsResult(Analysis):
    constraints: list[Grounded]
    """Every one that bans some cell, the most effective first."""

    def summary(self) -> str:
        grounded = sum(it.is_grounded for it in self.constraints)
        return f"Of {cells.plural(self.constraints, 'constraint')}, {grounded:,} are grounded."

    def present(self) -> Parts:
        yield Table("Constraints", (it.model_dump(exclude={"values"}) for it in self.constraints))
        grounded = [it for it in self.constraints if it.is_grounded]
        shown: Shown = {"Effectiveness": ("effectiveness", cells.decimals(3))}
        yield Table("Grounded", grounded, {"Constraint": "name", **shown})
        yield Facts({"Grounded": f"{len(grounded):,} of {len(self.constraints):,}"})


@operation(
    GroundConstraintsRequest,
    GroundConstraintsResult,
    rpc="InductionService/GroundConstraints",
    route="POST /v1/induce/grounding",
    command="induce grounding DATA",
    long=True,
)
def ground_constraints(
    request: GroundConstraintsRequest, context: Context
) -> GroundConstraintsResult:
    """Judge every constraint against a map of phonetic difficulty (Hayes 1999)."""
    source = source_of(request.data)
    cells = read_difficulty(source)
    with at(source.name):
        if len(cells) < 2:
            raise InvalidInput("a map needs two cells to compare")
        found = _core.ground_constraints(list(cells.items()), context.control)
    constraints = [
        {
            **it,
            "name": "*" + " ".join(filter(None, it["values"])),
            "values": [value or "" for value in it["values"]],
        }
        for it in sorted(found, key=lambda it: -it["effectiveness"])
    ]
    return GroundConstraintsResult.checked({"constraints": constraints})
