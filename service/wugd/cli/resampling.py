"""`wugd bootstrap`, `cross-validate` and `monte-carlo`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wugd.cli import options, tables
from wugd.cli.assumptions import Assumptions, takes_assumptions
from wugd.cli.background import long
from wugd.cli.data import Data, reads_data
from wugd.cli.learner import Learner, takes_learner
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print
from wugd.cli.signatures import with_group
from wugd.cli.tables import optional

if TYPE_CHECKING:
    from wugd.operations.inference.bootstrap import BootstrapResult
    from wugd.operations.inference.cross_validate import CrossValidateResult, Scored
    from wugd.operations.inference.monte_carlo import MonteCarloResult
    from wugd.operations.inference.replicates import Distribution

app = typer.Typer()

Fields = dict[str, Any]
Unit = Literal["token", "input", "participant"]
_MAX_FOLDS_SHOWN = 20


def _replicating(
    *,
    replicates: Annotated[int | None, typer.Option(help="By default 1,000.")] = None,
    level: Annotated[float | None, typer.Option(help="Of the intervals; by default 0.95.")] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="With --json, give every replicate's weights.")
    ] = False,
    seed: options.Seed = None,
    allow_negative: options.AllowNegative = False,
) -> Fields:
    return locals()


def _trials(
    *,
    choices: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A row for each trial, in place of the frequencies."),
    ] = None,
    participant: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The trials' column of participants.")
    ] = None,
) -> Fields:
    return locals()


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
@with_group("replicating", _replicating)
@with_group("table", _trials)
def bootstrap(
    data: Data,
    *,
    unit: Annotated[
        Unit | None,
        typer.Option(help="What is drawn: by default tokens, or inputs if --per-input."),
    ] = None,
    table: Fields,
    replicating: Fields,
    assumptions: Assumptions,
    per_input: options.PerInput = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Refit MaxEnt weights to data drawn with replacement, and give percentile intervals."""
    from wugd.operations.inference.bootstrap import bootstrap

    fields = {"unit": unit, "per_input": per_input, **table, **replicating, **assumptions}
    run_and_print(bootstrap, _show_bootstrap, as_json, output, data=data, **fields)


def _show_bootstrap(result: "BootstrapResult") -> str:
    header = ["Constraint", "Weight", "Median", f"{100 * result.level:g}% interval", "Std. error"]
    rows = (
        [it.constraint, optional(it.weight), *_spread(it), optional(it.standard_error)]
        for it in result.constraints
    )
    facts = {"Unit": f"{result.unit} ({result.units:,})", "Replicates": f"{result.replicates:,}"}
    return f"{tables.table(header, rows)}\n\n{tables.facts(facts)}"


def _spread(found: "Distribution") -> list[str]:
    if not found.unbounded:
        return [optional(found.median), tables.interval(found.low, found.high)]
    median, low, high = (
        optional(it) or "unbounded" for it in (found.median, found.low, found.high)
    )
    return [median, low if low == high else f"{low} to {high}"]


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
@with_group("replicating", _replicating)
def monte_carlo(
    data: Data,
    *,
    weights: options.Weights = None,
    temperature: options.Temperature = None,
    replicating: Fields,
    assumptions: Assumptions,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Test for under- and over-learning: simulate an experiment from a grammar, and refit."""
    from wugd.operations.inference.monte_carlo import monte_carlo

    fields = {"weights": options.weights(weights), "temperature": temperature, **replicating}
    run_and_print(monte_carlo, _show_learning, as_json, output, data=data, **fields, **assumptions)


def _show_learning(result: "MonteCarloResult") -> str:
    simulated = ["Simulated median", f"Middle {100 * result.level:g}%"]
    header = ["Constraint", "Expected", "Fitted", *simulated, "p", "Holm's p", "Verdict"]
    rows = (
        [
            *(it.constraint, tables.number(it.expected), optional(it.weight), *_spread(it)),
            *("" if p is None else tables.p_value(p) for p in (it.p, it.adjusted_p)),
            it.verdict,
        ]
        for it in result.constraints
    )
    facts = tables.facts({"Replicates": f"{result.replicates:,}"})
    return f"{tables.table(header, rows)}\n\n{facts}"


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
@takes_learner
@with_group("table", _trials)
def cross_validate(
    data: Data,
    *,
    unit: Annotated[Unit | None, typer.Option(help="What is held out; by default inputs.")] = None,
    folds: Annotated[int | None, typer.Option(help="By default 10.")] = None,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help="Make a fold of each unit.")
    ] = False,
    in_order: Annotated[
        bool, typer.Option("--in-order", help="Deal the units in turn, and not at random.")
    ] = False,
    sigmas: Annotated[
        str | None, typer.Option(metavar="X,X,…", help="Try each σ, and report the best.")
    ] = None,
    table: Fields,
    assumptions: Assumptions,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Also give the held-out probabilities.")
    ] = False,
    algorithm: Annotated[
        str | None, typer.Option(help="Learn as `wugd rank` does, with this algorithm.")
    ] = None,
    most_frequent: Annotated[
        bool, typer.Option("--most-frequent", help="For it, take one winner for each input.")
    ] = False,
    framework: Annotated[str | None, options.framework("batch maxent; others learn online")] = None,
    learner: Learner,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Learn without each fold of tokens, inputs or participants, and score it. It can tune σ."""
    from wugd.operations.inference.cross_validate import cross_validate

    run_and_print(
        cross_validate,
        _show_folds,
        as_json,
        output,
        data=data,
        unit=unit,
        folds=folds,
        leave_one_out=leave_one_out,
        in_order=in_order,
        sigmas=sigmas and sigmas.split(","),
        predictions=predictions,
        algorithm=algorithm,
        most_frequent=most_frequent,
        framework=framework,
        **table | assumptions | learner,
    )


def _show_folds(result: "CrossValidateResult") -> str:
    def scores(heading: str, rows: "list[tuple[str, Scored]]") -> str:
        cells = (
            [label, optional(it.log_likelihood) or "-inf", tables.number(it.mean_probability)]
            for label, it in rows
        )
        return tables.table([heading, "Log likelihood", "Mean probability"], cells)

    heading, folds = "Held out", list(enumerate(result.folds, 1))
    if len(folds) > _MAX_FOLDS_SHOWN:
        heading = f"Held out (the worst {_MAX_FOLDS_SHOWN})"
        folds = sorted(folds, key=lambda it: it[1].mean_probability)[:_MAX_FOLDS_SHOWN]
    labelled = [
        (f"{it.held_out or f'fold {n}'}{f' (each of {it.copies:,})' * (it.copies > 1)}", it)
        for n, it in folds
    ]
    facts = {
        "Unit": f"{result.unit} ({result.units:,})",
        "Folds": f"{sum(fold.copies for fold in result.folds):,}",
        "Learner": result.learner,
        "Best σ": result.sigma and f"{result.sigma:g}",
    }
    parts = [
        result.predictions and tables.predictions(result.predictions),
        scores(heading, [*labelled, ("(all, held out)", result), ("(all, seen)", result.training)]),
        result.tuning and scores("σ", [(f"{it.sigma:g}", it) for it in result.tuning]),
        tables.facts(facts),
    ]
    return "\n\n".join(part for part in parts if part)
