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
            metavar="NAME",
            help="The update rule: gla, perceptron, gradient, magri, demotion-only, edcd, "
            "edcd-vacation, symmetric-one, symmetric-skippable, weighted-uncancelled, "
            "weighted-all, highest-down, highest-down-2012 or high-down. By default, the "
            "framework's usual one.",
        ),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(help="Data to hear, over all stages; by default 40,000.")
    ] = None,
    seed: options.Seed = None,
    plasticity: Annotated[
        str | None,
        typer.Option(
            metavar="X,X,…", help="The step size in each stage, such as 2,0.2,0.02,0.002."
        ),
    ] = None,
    plasticity_noise: Annotated[
        float | None, typer.Option(help="Each step's SD, as a share of the plasticity.")
    ] = None,
    noise: options.Noise = None,
    temperature: options.Temperature = None,
    initial: Annotated[
        list[str] | None,
        per_constraint("Starting values: by default 100 in rankings, and weights 0."),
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
        float | None,
        typer.Option(help="How far apart --a-priori keeps a pair: 20 in Stochastic OT, or else 1."),
    ] = None,
    parsing: Annotated[
        str | None,
        typer.Option(metavar="expected|robust", help="Of hidden structure; by default expected."),
    ] = None,
    ties_are_errors: Annotated[
        bool | None,
        typer.Option(
            "--ties-are-errors/--break-ties",
            help="Whether a tie is an error; without noise, it is by default.",
        ),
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
