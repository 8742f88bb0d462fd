"""`wugd participant …`: taking part in an experiment, to try it out or to enter paper forms."""

from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, printing, tables
from wugd.cli.experiments import Name
from wugd.cli.running import run_and_print

if TYPE_CHECKING:
    from wugd.experiments.file import Ending
    from wugd.operations.experiments.participants import Participation, Receipt, Trial, Welcome

app = typer.Typer(help="Take part in an experiment, or delete one who did.", no_args_is_help=True)

Token = Annotated[str, typer.Argument(metavar="TOKEN", help="The one that joining gave.")]


@app.command()
def welcome(experiment: Name, as_json: options.Json = False) -> None:
    """Show the consent form, the screening questions and the instructions."""
    from wugd.operations.experiments.participants import show_welcome

    run_and_print(show_welcome, _show_welcome, as_json, experiment=experiment)


def _show_welcome(welcome: "Welcome") -> str:
    asked = (f"{q.name}: {q.question} {' | '.join(q.options)}" for q in welcome.screening)
    parts = [welcome.title, welcome.consent, *asked, welcome.instructions]
    return "\n\n".join(part.strip() for part in parts if part)


@app.command()
def join(
    experiment: Name,
    consent: Annotated[bool, typer.Option("--consent", help="It has been given.")] = False,
    screening: Annotated[
        list[str] | None, typer.Option(metavar="NAME=ANSWER", help="Repeat it for each question.")
    ] = None,
    recruiter_id: Annotated[
        str | None, typer.Option(help="If the experiment collects one.")
    ] = None,
    idempotency_key: Annotated[
        str | None, typer.Option(help="Random; giving it again gives the same participant.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Get a token and trials."""
    from wugd.operations.experiments.participants import join_experiment

    run_and_print(
        join_experiment,
        _show_participation,
        as_json,
        experiment=experiment,
        consent=consent,
        screening=options.pairs("--screening", screening, "NAME=ANSWER"),
        recruiter_id=recruiter_id,
        idempotency_key=idempotency_key,
    )


@app.command()
def show(participant: Token, as_json: options.Json = False) -> None:
    """Show a participant's trials, and which are answered."""
    from wugd.operations.experiments.participants import show_participant

    run_and_print(show_participant, _show_participation, as_json, participant=participant)


def _show_participation(own: "Participation") -> str:
    facts = tables.facts({"Token": own.participant, "Id": own.id, "State": own.state})
    return _with_trials(facts, own.trials, own.ending)


def _with_trials(head: str, trials: "list[Trial]", ending: "Ending | None") -> str:
    header = ["Trial", "Task", "Input", "Options", "Answered"]
    rows = [
        [str(t.trial), t.task, t.input, " | ".join(t.options), "yes" * t.answered] for t in trials
    ]
    last = [ending.message, ending.code, ending.redirect] if ending else []
    return "\n\n".join(filter(None, [head, tables.table(header, rows, 5) if rows else "", *last]))


@app.command()
def respond(
    participant: Token,
    trial: int,
    choice: Annotated[str | None, typer.Argument(help="An option, or a typed answer.")] = None,
    ratings: Annotated[
        list[str] | None, typer.Option(metavar="OPTION=N", help="Repeat it for each option.")
    ] = None,
    rt: Annotated[float | None, typer.Option(help="The response time, in milliseconds.")] = None,
    as_json: options.Json = False,
) -> None:
    """Answer a trial."""
    from wugd.operations.experiments.participants import respond

    # A form may have = before its clitic.
    rated = options.pairs("--ratings", ratings, "OPTION=N", str.rpartition)
    answer = {"choice": choice, "ratings": rated, "rt": rt}
    run_and_print(respond, _show_receipt, as_json, participant=participant, trial=trial, **answer)


def _show_receipt(receipt: "Receipt") -> str:
    head = f"Trial {receipt.trial} is stored; {receipt.remaining} to go."
    return _with_trials(head, [receipt.next] if receipt.next else [], receipt.ending)


@app.command()
def recording(
    experiment: Name,
    audio: Annotated[str, typer.Argument(help="Its id, from a trial.")],
    output: options.FileOutput = None,
    as_json: options.Json = False,
) -> None:
    """Write a recording that a trial plays."""
    from wugd.library.experiments import get_recording

    found = get_recording(experiment, audio)
    printing.file(found, as_json, found.content, output)


@app.command()
def delete(
    participant: Annotated[str, typer.Argument(metavar="ID", help="As in the export.")],
    as_json: options.Json = False,
) -> None:
    """Delete a participant, with all their answers."""
    from wugd.operations.experiments.experiments import delete_participant

    run_and_print(
        delete_participant,
        lambda gone: f"Deleted {gone.id}, and responses: {gone.responses:,}.",
        as_json,
        participant=participant,
    )
