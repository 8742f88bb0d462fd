"""The commands that are no operation: they run the service, or reach its files."""

import gc
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from wugd.server.start import Addresses

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
# Sooner than a short command, to keep the pauses brief.
_COLLECT_AFTER = 50_000


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", envvar="WUGD_HOST", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, envvar="WUGD_PORT", help="For REST.")
    ] = 8000,
    grpc_port: Annotated[
        int, typer.Option(min=0, max=65535, envvar="WUGD_GRPC_PORT", help="For gRPC.")
    ] = 50051,
    processes: Annotated[
        int,
        typer.Option(min=1, max=256, envvar="WUGD_PROCESSES", help="How many share the ports."),
    ] = 1,
    worker: Annotated[
        bool, typer.Option(envvar="WUGD_RUN_WORKER", help="Run jobs too, in a second process.")
    ] = True,
) -> None:
    """Serve the workbench, REST and gRPC."""
    from wugd.server.start import serve

    gc.set_threshold(_COLLECT_AFTER)
    serve(host, port, grpc_port, processes, worker, _announce)


def _announce(at: "Addresses") -> None:
    key = f"in {at.key_file}" if at.key_file else "from `wugd keys create`"
    page = f"sign-in?code={at.sign_in}  (signs you in, once)" if at.sign_in else ""
    lines = [
        f"Web   {at.rest}/workbench/{page}",
        f"REST  {at.rest}  (documents at {at.rest}/docs)",
        f"gRPC  {at.grpc}",
        f"Key   {key}; public models need none",
        "",
        "Try:",
        f"""  curl {at.rest}/v1/models/hungarian/predict -d '{{"inputs": ["hádél"]}}'""",
    ]
    print("\n".join(lines), flush=True)


def worker(
    threads: Annotated[
        int | None, typer.Option(min=1, help="For its jobs; by default, one a core.")
    ] = None,
    attached: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run jobs until stopped. Start one on each machine that shares WUGD_DATABASE_URL."""
    if threads:
        os.environ["RAYON_NUM_THREADS"] = str(threads)
    from wugd.jobs.process import work
    from wugd.operations import all_operations

    def announce() -> None:
        if not attached:
            print("Waiting for jobs. Ctrl-C stops this worker, and no job is lost.", flush=True)

    gc.set_threshold(_COLLECT_AFTER)
    work(all_operations(), announce, attached)


def key() -> None:
    """Print this machine's own key to the service, which has the scope admin."""
    from wugd.location import Location
    from wugd.operations import Context

    print(Context().store.keys.owner_key(Location.from_environment().key_file()))


def backup(
    file: Annotated[Path, typer.Argument(help="A new file.")], as_json: Json = False
) -> None:
    """Write all models, keys, jobs and experiments to one file. The service may be running."""
    from wugd.library.backups import backup

    _print_rows(backup(file), as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="From `wugd backup`.")], as_json: Json = False
) -> None:
    """Fill an empty store, SQLite or PostgreSQL, from a backup of either."""
    from wugd.library.backups import restore

    _print_rows(restore(file), as_json)


def _print_rows(rows: dict[str, int], as_json: bool) -> None:
    from wugd.presentation import Table, terminal

    records = ({"table": name, "rows": count} for name, count in sorted(rows.items()))
    table = Table("Rows", records, {"Table": "table", "Rows": "rows"})
    print(json.dumps({"rows": rows}) if as_json else terminal.render_part(table))


def watch(
    job: Annotated[str, typer.Argument(help="As --background printed it.")], as_json: Json = False
) -> None:
    """Wait for a job with a progress bar, and show it. Exits with 1 unless it succeeds."""
    from wugd.cli.running import Invocation, progress_bar
    from wugd.library.jobs import watch_job
    from wugd.operations.admin.jobs import show_job

    with progress_bar() as control:
        for status in watch_job(job):
            control.report(status.stage or status.state, status.done, status.total)
    if Invocation(show_job, {"job": job}, as_json).run().state != "succeeded":
        raise typer.Exit(1)
