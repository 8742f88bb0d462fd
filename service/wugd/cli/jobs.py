"""`wugd jobs …`"""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.pictures import pictured
from wugd.cli.running import progress_bar, run_and_print

if TYPE_CHECKING:
    from wugd.operations.admin.jobs import JobStatus, ListJobsResult, ShowJobResult

app = typer.Typer(help="List, show, watch and cancel jobs.", no_args_is_help=True)

Job = Annotated[str, typer.Argument(metavar="ID", help="As --background printed it.")]


@app.command("list")
def list_jobs(
    state: Annotated[
        str | None,
        typer.Option(
            metavar="STATE", help="Only queued, running, succeeded, failed or cancelled ones."
        ),
    ] = None,
    limit: Annotated[int | None, typer.Option(help="The most to list; by default 100.")] = None,
    as_json: options.Json = False,
) -> None:
    """List jobs, newest first."""
    from wugd.operations.admin.jobs import list_jobs

    run_and_print(list_jobs, _show_list, as_json, state=state, limit=limit)


def _show_list(result: "ListJobsResult") -> str:
    rows = ([j.job, j.operation, j.state, j.created, _progress(j) or ""] for j in result.jobs)
    return tables.table(["Job", "Operation", "State", "Created", "Progress"], rows, text_columns=5)


def _progress(status: "JobStatus") -> str | None:
    total = "" if status.total is None else f" of {status.total:,}"
    return status.stage and f"{status.stage}: {status.done:,}{total}"


@app.command()
@pictured
def show(job: Job, as_json: options.Json = False) -> None:
    """Show a job's state and progress, and its result or the cause of its failure."""
    from wugd.operations.admin.jobs import show_job

    run_and_print(show_job, _show_job, as_json, job=job)


def _show_job(job: "ShowJobResult") -> str:
    facts = {
        "Job": job.job,
        "Operation": job.operation,
        "State": job.state,
        "Progress": _progress(job),
        "Created": job.created,
        "Finished": job.finished,
        "Cause": job.error and job.error.message,
    }
    result = "" if job.result is None else json.dumps(job.result, indent=2, ensure_ascii=False)
    return f"{tables.facts(facts)}\n\n{result}".rstrip()


@app.command()
def watch(job: Job, as_json: options.Json = False) -> None:
    """Wait for a job with a progress bar, and show it. Exits with 1 unless it succeeds."""
    from wugd.library.jobs import watch_job

    with progress_bar() as control:
        for status in watch_job(job):
            control.report(status.stage or status.state, status.done, status.total)
    show(job=job, as_json=as_json)
    if status.state != "succeeded":
        raise typer.Exit(1)


@app.command()
def cancel(job: Job, as_json: options.Json = False) -> None:
    """Stop a job. One that has ended, or has already saved its model, is left as it is."""
    from wugd.operations.admin.jobs import cancel_job

    run_and_print(cancel_job, lambda status: f"Job {job}: {status.state}.", as_json, job=job)
