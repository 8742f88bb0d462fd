"""The options that say what a MaxEnt fit assumes."""

from typing import Annotated, Any

import typer

from wugd.cli import options
from wugd.cli.data import PriorSpread
from wugd.cli.options import constraint_values, per_constraint
from wugd.cli.signatures import with_group

Assumptions = dict[str, Any]
"""The parameter `assumptions` of a command marked with `takes_assumptions`: request fields."""


def _assumptions(
    *,
    grammar: options.GrammarName = None,
    sigma: Annotated[
        list[str] | None, per_constraint("The prior's standard deviation; by default, no prior.")
    ] = None,
    mu: Annotated[list[str] | None, per_constraint("The prior's mean; by default 0.")] = None,
    prior: Annotated[
        str | None, typer.Option(metavar="FILE", help="A prior for each constraint: name, μ, σ.")
    ] = None,
    prior_spread: PriorSpread = None,
    fixed: Annotated[list[str] | None, per_constraint("Weights that are not fitted.")] = None,
    own_candidates: options.OwnCandidates = False,
) -> Assumptions:
    return locals() | {
        "sigma": constraint_values("--sigma", sigma),
        "mu": constraint_values("--mu", mu),
        "fixed": constraint_values("--fixed", fixed),
    }


takes_assumptions = with_group("assumptions", _assumptions)
