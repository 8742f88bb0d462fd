"""`wugd rank` and `learn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, printing, tables
from wugd.cli.background import long
from wugd.cli.data import Data, reads_data
from wugd.cli.learner import Learner, takes_learner
from wugd.cli.output import check_output
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.learning.learn import LearnResult
    from wugd.operations.learning.rank import Pair, RankResult

app = typer.Typer()


@app.command()
@long
@pictured
@reads_data
def rank(
    data: Data,
    algorithm: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="rcd (the default), bcd, lfcd, edcd, hg, bayesian or strata."
        ),
    ] = None,
    grammar: options.GrammarName = None,
    a_priori: options.APriori = None,
    classes: options.Classes = None,
    specificity: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE|'SPECIFIC >> GENERAL'", help="For lfcd; by default, from the marks."
        ),
    ] = None,
    most_frequent: Annotated[
        bool, typer.Option("--most-frequent", help="Only each input's commonest output wins.")
    ] = False,
    error_rate: Annotated[
        float | None,
        typer.Option(help="The chance of a wrong datum, for bayesian; by default 0.05."),
    ] = None,
    seed: options.Seed = None,
    hasse: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE.svg|FILE.dot", help="Write a Hasse diagram of the arguments."),
    ] = None,
    own_candidates: options.OwnCandidates = False,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Also give the data's probabilities.")
    ] = False,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Find a ranking, or HG weights, that gives the observed winners, or show why none does."""
    from wugd.operations.learning.rank import rank

    for path in hasse or []:
        if path.suffix.lower() not in (".svg", ".dot"):
            raise InvalidInput(f"--hasse: {path} should end in .svg or .dot")
        check_output(str(path))
    result = run_and_print(
        rank,
        _show_ranking,
        as_json,
        output,
        data=data,
        algorithm=algorithm,
        grammar=grammar,
        a_priori=a_priori,
        classes=classes,
        specificity=specificity,
        most_frequent=most_frequent,
        error_rate=error_rate,
        seed=seed,
        diagram=bool(hasse),
        own_candidates=own_candidates,
        predictions=predictions,
        save=save,
        public=public,
    )
    for path in hasse or []:
        _write_diagram(result, path)


def _write_diagram(result: "RankResult", path: Path) -> None:
    from wugd.formats import writing

    diagram = result.svg if path.suffix.lower() == ".svg" else result.dot
    if diagram is None:
        printing.warnings([f"There is no ranking to draw, so {path} was not written."])
    else:
        writing.save(path, diagram.encode())


def _show_ranking(result: "RankResult") -> str:
    if result.conflict:
        grammar = "No weights give" if result.algorithm == "hg" else "No ranking gives"
        return f"{grammar} all of these at once:\n\n{_show_pairs(result.conflict)}"
    parts = [tables.predictions(result.predictions)] if result.predictions else []
    if result.algorithm == "hg":
        parts.append(tables.weights(result.weights))
    elif result.posterior:
        rows = (
            [
                tables.strata(h.strata),
                tables.number(h.probability),
                f"{h.rankings:g}",
                f"{h.errors:g}",
            ]
            for h in result.posterior
        )
        parts.append(tables.table(["Strata", "Posterior", "Rankings", "Errors"], rows))
    else:
        rows = ([str(n), ", ".join(names)] for n, names in enumerate(result.strata, 1))
        parts.append(tables.table(["Stratum", "Constraints"], rows, text_columns=2))
    if result.arguments:
        parts.append(tables.table(["Ranking arguments"], ([str(a)] for a in result.arguments)))
    summary = {
        "Necessary": ", ".join(result.necessary) or None,
        "Taken as faithfulness": ", ".join(result.faithfulness) or None,
        "Squared error": None
        if result.squared_error is None
        else tables.number(result.squared_error),
        "Saved as": result.saved,
    }
    return "\n\n".join(filter(None, [*parts, tables.facts(summary)]))


def _show_pairs(pairs: "list[Pair]") -> str:
    rows = (
        [str(pair), ", ".join(pair.prefer_winner) or "(none)", ", ".join(pair.prefer_loser)]
        for pair in pairs
    )
    return tables.table(["Pair", "Prefer the winner", "Prefer the loser"], rows, text_columns=3)


@app.command()
@long
@pictured
@reads_data
@takes_learner
def learn(
    data: Data,
    *,
    framework: Annotated[str | None, options.framework("stochastic-ot")] = None,
    grammar: options.GrammarName = None,
    learner: Learner,
    order: Annotated[
        str | None,
        typer.Option(metavar="random|file", help="The order of the data; by default random."),
    ] = None,
    runs: Annotated[
        int | None, typer.Option(help="Learners to run in parallel; by default 1.")
    ] = None,
    first_run: Annotated[int | None, typer.Option(help="The first run's number.")] = None,
    checkpoints: Annotated[int | None, typer.Option(help="Points on the learning curve.")] = None,
    predictions: Annotated[bool, typer.Option(help="Give the data's probabilities.")] = True,
    own_candidates: options.OwnCandidates = False,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Learn weights or ranking values from one datum at a time, as the GLA does."""
    from wugd.operations.learning.learn import learn

    run_and_print(
        learn,
        _show_learning,
        as_json,
        output,
        data=data,
        framework=framework,
        grammar=grammar,
        order=order,
        runs=runs,
        first_run=first_run,
        checkpoints=checkpoints,
        predictions=predictions,
        own_candidates=own_candidates,
        save=save,
        public=public,
        **learner,
    )


def _show_learning(result: "LearnResult") -> str:
    parts = [tables.predictions(result.predictions)] if result.predictions else []
    first = result.runs[0]
    if first.curve:
        rows = (
            [str(point.trial), str(point.errors), *map(tables.number, point.weights.values())]
            for point in first.curve
        )
        parts.append(tables.table(["Trial", "Errors", *result.weights], rows, text_columns=0))
    if result.mean_weights:
        columns = result.weights, result.mean_weights, result.standard_deviations
        rows = ([name, *(tables.number(c[name]) for c in columns)] for name in result.weights)
        parts.append(tables.table(["Constraint", "First run", "Mean", "SD"], rows))
    else:
        parts.append(tables.weights(result.weights))
    settled = sum(run.status == "settled" for run in result.runs)
    summary = {
        "Learner": f"{result.framework} with {result.rule}",
        "Trials": f"{result.trials:,} (seed {result.seed})",
        "Settled": f"{settled} of {len(result.runs)} runs",
        "Errors at the end": f"{first.error_rate:.2%}",
        "Samples per input": result.samples,
        "Saved as": result.saved,
    }
    return "\n\n".join([*parts, tables.facts(summary)])
