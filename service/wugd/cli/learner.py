"""The options that describe an online learner."""

from typing import Annotated, Any

import typer

from wugd.cli import options
from wugd.cli.options import constraint_values, per_constraint
from wugd.cli.signatures import with_group

Learner = dict[str, Any]
"""The parameter `learner` of a command marked with `takes_learner`: fields of its request."""


def _learner(
    *,
    rule: Annotated[
        str | None,
        typer.Option(
            help="gla, perceptron, gradient, magri, demotion-only, edcd, edcd-vacation, "
            "symmetric-one, symmetric-skippable, weighted-uncancelled, weighted-all, highest-down, "
            "highest-down-2012 or high-down. By default, the framework's usual one."
        ),
    ] = None,
    trials: Annotated[int | None, typer.Option(help="Over all stages; by default 40,000.")] = None,
    seed: options.Seed = None,
    plasticity: Annotated[
        str | None, typer.Option(metavar="X,X,…", help="One per stage, such as 2,0.2,0.02,0.002.")
    ] = None,
    plasticity_noise: Annotated[
        float | None, typer.Option(help="Each step's SD, as a share of the plasticity.")
    ] = None,
    noise: options.Noise = None,
    temperature: options.Temperature = None,
    initial: Annotated[
        list[str] | None, per_constraint("By default 100 for rankings and 0 for weights.")
    ] = None,
    initial_markedness: Annotated[
        float | None, typer.Option(help="Where markedness starts.")
    ] = None,
    initial_faithfulness: Annotated[
        float | None, typer.Option(help="Where faithfulness starts.")
    ] = None,
    classes: options.Classes = None,
    rates: Annotated[list[str] | None, per_constraint("Multiplies steps; 0 freezes.")] = None,
    allow_negative: options.AllowNegative = False,
    a_priori: options.APriori = None,
    a_priori_gap: Annotated[
        float | None, typer.Option(help="By default 20 in Stochastic OT, and otherwise 1.")
    ] = None,
    parsing: Annotated[
        str | None, typer.Option(help="Of hidden structure: expected (the default) or robust.")
    ] = None,
    ties_are_errors: Annotated[
        bool | None,
        typer.Option("--ties-are-errors/--break-ties", help="By default errors, without noise."),
    ] = None,
    per_input: options.PerInput = False,
    samples: options.Samples = None,
) -> Learner:
    return locals() | {
        "plasticity": None if plasticity is None else plasticity.split(","),
        "initial": constraint_values("--initial", initial),
        "rates": constraint_values("--rates", rates),
    }


takes_learner = with_group("learner", _learner)
