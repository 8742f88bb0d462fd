"""`wugd serve`, `worker` and `key`."""

import gc
import os
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from wugd.server.start import Addresses

app = typer.Typer()

# Sooner than a short command, to keep the pauses brief.
_COLLECT_AFTER = 50_000


@app.command()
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


@app.command()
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


@app.command()
def key() -> None:
    """Print this machine's own key to the service, which has the scope admin."""
    from wugd.location import Location
    from wugd.operations import Context

    print(Context().store.keys.owner_key(Location.from_environment().key_file()))
