"""`wugd experiment …`"""

from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import background, options, printing, tables
from wugd.cli.maxent import show_fit
from wugd.cli.running import run_and_print

if TYPE_CHECKING:
    from wugd.operations.experiments.experiments import (
        ExperimentSummary,
        ListExperimentsResult,
        Progress,
    )

app = typer.Typer(help="Run wug tests, and fit grammars to the answers.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A saved experiment.")]
Origins = Annotated[
    list[str] | None,
    typer.Option(metavar="ORIGIN", help="A web site, such as https://lab.example. Repeat it."),
]
Order = Annotated[
    str | None,
    typer.Option("--options", metavar="A,B", help="The order shown, if the files do not have it."),
]
Keys = Annotated[str | None, typer.Option(metavar="F,J", help="The key for each position.")]


def _reading(order: str | None, keys: str | None, where: list[str] | None) -> dict[str, object]:
    return {
        "options": order.split(",") if order else None,
        "keys": keys.split(",") if keys else None,
        "where": options.pairs("--where", where, "HEADING=CELL"),
    }


@app.command()
def create(
    experiment: Annotated[
        str, typer.Argument(help="A file, a bundled name (hungarian), or a saved name to copy.")
    ],
    name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None,
    model: Annotated[str | None, typer.Option(help="In place of the file's.")] = None,
    lexicon: Annotated[
        str | None, typer.Option(metavar="FILE", help="Real words, which are never generated.")
    ] = None,
    origin: Origins = None,
    as_json: options.Json = False,
) -> None:
    """Save an experiment with a copy of its model, and open it to participants."""
    from wugd.library.experiments import creation_fields
    from wugd.operations.experiments.experiments import create_experiment

    fields = creation_fields(experiment, name, model, lexicon)
    run_and_print(create_experiment, _show_summary, as_json, **fields, origins=origin)


def _facts(experiment: "ExperimentSummary") -> dict[str, object]:
    return {
        "Experiment": experiment.name,
        "Model": experiment.model,
        "State": "open" if experiment.open else "closed",
        "Page": f"{experiment.page}, at the address of `wugd serve`",
        "Origins": ", ".join(experiment.origins) or None,
    }


def _show_summary(experiment: "ExperimentSummary") -> str:
    return tables.facts(_facts(experiment))


@app.command("list")
def list_experiments(as_json: options.Json = False) -> None:
    """List the saved experiments."""
    from wugd.operations.experiments.experiments import list_experiments

    run_and_print(list_experiments, _show_list, as_json)


def _show_list(result: "ListExperimentsResult") -> str:
    rows = (
        [e.name, e.model, e.created, "open" if e.open else "closed", str(e.arrivals)]
        for e in result.experiments
    )
    return tables.table(["Experiment", "Model", "Created", "State", "Joined"], rows, text_columns=4)


@app.command()
def show(
    experiment: Name,
    limit: Annotated[int | None, typer.Option(help="Participants to list; by default 20.")] = None,
    as_json: options.Json = False,
) -> None:
    """Say how far an experiment and its participants have come."""
    from wugd.operations.experiments.experiments import show_experiment

    run_and_print(show_experiment, _show_progress, as_json, experiment=experiment, limit=limit)


def _show_progress(progress: "Progress") -> str:
    shares, minutes = progress.finished_by_share, progress.median_minutes
    facts = _facts(progress.experiment) | {
        "Finished": progress.finished,
        "By share": ", ".join(map(str, shares)) if len(shares) > 1 else None,
        "Running": progress.running,
        "Screened out": progress.screened_out or None,
        "Failed checks": progress.failed_checks or None,
        "Responses": progress.responses,
        "Median time": None if minutes is None else f"{minutes:.1f} minutes",
    }
    rows = [
        [p.id, p.state, "" if p.passed_checks else "failed", p.joined, f"{p.answered}/{p.total}"]
        for p in progress.participants
    ]
    header = ["Participant", "State", "Checks", "Joined", "Answered"]
    return tables.facts(facts) + (f"\n\n{tables.table(header, rows, 4)}" if rows else "")


@app.command()
def update(
    experiment: Name,
    is_open: Annotated[
        bool | None,
        typer.Option("--open/--close", help="Whether anyone may join.", show_default=False),
    ] = None,
    allow: Origins = None,
    disallow: Origins = None,
    as_json: options.Json = False,
) -> None:
    """Close or open an experiment, or change the web sites that may run it."""
    from wugd.operations.experiments.experiments import update_experiment

    changes = {"open": is_open, "allow": allow, "disallow": disallow}
    run_and_print(update_experiment, _show_summary, as_json, experiment=experiment, **changes)


@app.command()
def export(
    experiment: Name,
    table: Annotated[
        str | None, typer.Option(help="responses (the default), ratings or participants.")
    ] = None,
    output: options.FileOutput = None,
    as_json: options.Json = False,
) -> None:
    """Write the responses as tidy CSV."""
    from wugd.library.calls import call
    from wugd.operations.experiments.responses import export_experiment

    found = call(export_experiment, experiment=experiment, table=table)
    printing.file(found, as_json, found.text.encode(), output)


@app.command("import")
def import_responses(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="In CSV or JSON.")],
    order: Order = None,
    keys: Keys = None,
    where: options.Where = None,
    output: options.FileOutput = None,
    as_json: options.Json = False,
) -> None:
    """Write jsPsych exports as tidy CSV."""
    from wugd.library.experiments import import_responses

    found = import_responses(files, **_reading(order, keys, where))
    printing.file(found, as_json, found.text.encode(), output)
    answers = f"{found.answered:,} trials answered and {found.unanswered:,} unanswered"
    printing.notes([f"{answers}; {found.skipped:,} other rows."])


@app.command()
@background.long
def fit(
    responses: Annotated[
        list[str], typer.Argument(metavar="NAME|FILE...", help="An experiment, or jsPsych exports.")
    ],
    grammar: options.GrammarName = None,
    sigma: Annotated[list[str] | None, options.per_constraint("The prior's SD.")] = None,
    mu: Annotated[list[str] | None, options.per_constraint("The prior's mean.")] = None,
    fixed: Annotated[list[str] | None, options.per_constraint("Weights not to fit.")] = None,
    allow_negative: options.AllowNegative = False,
    finished_only: Annotated[
        bool, typer.Option("--finished-only", help="Leave out those who have not finished.")
    ] = False,
    keep_failed: Annotated[
        bool, typer.Option("--keep-failed", help="Keep those who failed the attention checks.")
    ] = False,
    order: Order = None,
    keys: Keys = None,
    where: options.Where = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Also give probabilities and counts.")
    ] = False,
    save: options.Save = None,
    public: options.Public = None,
    as_json: options.Json = False,
) -> None:
    """Fit MaxEnt weights to the answers."""
    from wugd.library.calls import is_path
    from wugd.library.experiments import open_files
    from wugd.operations.experiments.responses import fit_responses

    first = responses[0]
    are_files = len(responses) > 1 or is_path(first) or first.endswith((".csv", ".json"))
    run_and_print(
        fit_responses,
        show_fit,
        as_json,
        **({"files": open_files(responses)} if are_files else {"experiment": first}),
        **_reading(order, keys, where),
        grammar=grammar,
        sigma=options.constraint_values("--sigma", sigma),
        mu=options.constraint_values("--mu", mu),
        fixed=options.constraint_values("--fixed", fixed),
        allow_negative=allow_negative,
        finished_only=finished_only,
        keep_failed=keep_failed,
        predictions=predictions,
        save=save,
        public=public,
    )


@app.command()
def delete(
    experiment: Name,
    with_participants: Annotated[
        bool, typer.Option("--with-participants", help="Delete their responses too.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Delete an experiment."""
    from wugd.operations.experiments.experiments import delete_experiment

    run_and_print(
        delete_experiment,
        lambda gone: f"Deleted {gone.name}, and participants: {gone.participants:,}.",
        as_json,
        experiment=experiment,
        with_participants=with_participants,
    )
