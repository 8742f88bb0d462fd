"""`wugd induce confusion`, `grounding`, `evolution` and `network`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from wugd.cli import options, tables
from wugd.cli.background import long
from wugd.cli.data import OpenFile, reads_data
from wugd.cli.running import run_and_print

if TYPE_CHECKING:
    from wugd.operations.induction.confusion import InduceFromConfusionResult
    from wugd.operations.induction.evolution import EvolveConstraintsResult
    from wugd.operations.induction.grounding import GroundConstraintsResult
    from wugd.operations.induction.network import TrainNetworkResult

app = typer.Typer()

Runs = Annotated[int | None, typer.Option(help="By default 1.")]


def _file(name: str, help: str) -> Any:
    return typer.Argument(metavar=name, parser=str, help=help)


@app.command()
@long
@reads_data
def confusion(
    data: Annotated[Any, _file("SOUNDS", "A table with the columns segment and prototype.")],
    tokens: Annotated[int | None, typer.Option(help="In each context; by default 10,000.")] = None,
    noise: Annotated[
        float | None, typer.Option(help="The SD of perception; by default 0.7.")
    ] = None,
    memory: Annotated[int | None, typer.Option(help="In tokens; by default 400.")] = None,
    threshold: Annotated[float | None, typer.Option(help="Of hits; by default 0.9.")] = None,
    alpha: Annotated[
        float | None, typer.Option(help="Of the test of hits; by default 0.01.")
    ] = None,
    runs: Runs = None,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Ban the sounds that a listener cannot hear well in a context (Flack)."""
    from wugd.operations.induction.confusion import induce_from_confusion

    given = {"data": data, "tokens": tokens, "noise": noise, "memory": memory, "alpha": alpha}
    given |= {"threshold": threshold, "runs": runs, "seed": seed}
    run_and_print(induce_from_confusion, _show_confusion, as_json, output, **given)


def _show_confusion(result: "InduceFromConfusionResult") -> str:
    rows = (
        [it.constraint, f"{it.hits:.3f}", f"{it.false_alarms:.3f}", f"{it.induced:.0%}"]
        for it in result.sounds
    )
    return tables.table(["Constraint", "Hits", "False alarms", "Induced"], rows)


@app.command()
@long
@reads_data
def grounding(
    data: Annotated[Any, _file("MAP", "A table of phonetic difficulty.")],
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Find the constraints that fit a map of phonetic difficulty (Hayes)."""
    from wugd.operations.induction.grounding import ground_constraints

    run_and_print(ground_constraints, _show_grounded, as_json, output, data=data)


def _show_grounded(result: "GroundConstraintsResult") -> str:
    rows = [[it.name, f"{it.effectiveness:.3f}"] for it in result.constraints if it.is_grounded]
    summary = tables.facts({"Grounded": f"{len(rows):,} of {len(result.constraints):,}"})
    return f"{tables.table(['Constraint', 'Effectiveness'], rows)}\n\n{summary}"


@app.command()
@long
@reads_data
def evolution(
    open_file: OpenFile,
    legal: Annotated[str, _file("LEGAL", "A list of forms of one length.")],
    illegal: Annotated[str, _file("ILLEGAL", "Another.")],
    population: Annotated[int | None, typer.Option(help="Constraints; by default 50.")] = None,
    mutation: Annotated[float | None, typer.Option(help="In each slot; by default 0.1.")] = None,
    trials: Annotated[int | None, typer.Option(help="The most in a run; by default 5000.")] = None,
    runs: Runs = None,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Breed constraints, which are parts of forms, until they sort the forms (Moreton)."""
    from wugd.operations.induction.evolution import evolve_constraints

    given = {"legal": open_file(legal), "illegal": open_file(illegal), "population": population}
    given |= {"mutation": mutation, "trials": trials, "runs": runs, "seed": seed}
    run_and_print(evolve_constraints, _show_evolved, as_json, output, **given)


def _show_evolved(result: "EvolveConstraintsResult") -> str:
    rows = ([name, str(copies)] for name, copies in result.constraints.items())
    summary = {
        "Runs that sorted the forms": f"{result.success:.0%} of {len(result.runs):,}",
        "Median trials": None if result.median is None else f"{result.median:g}",
    }
    return f"{tables.table(['Constraint', 'Copies'], rows)}\n\n{tables.facts(summary)}"


@app.command()
@long
@reads_data
def network(
    data: Annotated[Any, _file("ROOTS", "A list of roots of one length.")],
    features: Annotated[str, typer.Option(metavar="CHART", help="The feature chart.")],
    tests: Annotated[
        str | None, typer.Option(metavar="ROOTS", help="Those to score; by default the same.")
    ] = None,
    hidden: Annotated[int | None, typer.Option(help="Hidden units; by default 5.")] = None,
    steps: Annotated[int | None, typer.Option(help="By default 20,000.")] = None,
    rate: Annotated[float | None, typer.Option(help="By default 0.02.")] = None,
    spread: Annotated[
        float | None, typer.Option(help="Of the first weights; by default 0.5.")
    ] = None,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Train a network on roots, and score others from −1 to 1 (Alderete, Tupper & Frisch)."""
    from wugd.operations.induction.network import train_network

    given = {"data": data, "features": features, "tests": tests, "hidden": hidden, "steps": steps}
    given |= {"rate": rate, "spread": spread, "seed": seed}
    run_and_print(train_network, _show_roots, as_json, output, **given)


def _show_roots(result: "TrainNetworkResult") -> str:
    rows = ([it.form, it.label or "", f"{it.score:.3f}"] for it in result.scores)
    return tables.table(["Root", "Label", "Score"], rows, text_columns=2)
