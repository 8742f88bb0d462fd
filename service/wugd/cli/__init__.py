"""The `wugd` command. Each command imports its operation only when it runs."""

import gc
import io
import sys
from typing import Annotated

import typer

from wugd._core import VERSION
from wugd.cli import (
    backups,
    design,
    experiments,
    files,
    findings,
    hidden,
    induction,
    jobs,
    keys,
    maxent,
    models,
    participants,
    phonotactics,
    pictures,
    ranking,
    resampling,
    selection,
    serve,
    simulations,
    study,
    typology,
)
from wugd.errors import InvalidInput, NotFound, WugdError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(maxent.app)
app.add_typer(selection.app)
app.add_typer(resampling.app)
app.add_typer(hidden.app)
app.add_typer(files.app)
app.add_typer(ranking.app)
app.add_typer(typology.app)
app.add_typer(simulations.app)
app.add_typer(phonotactics.app, name="phonotactics")
app.add_typer(findings.app)
app.add_typer(study.app)
app.add_typer(pictures.app)
app.add_typer(models.app, name="models")
app.add_typer(induction.app, name="induce")
app.add_typer(design.app, name="design")
app.add_typer(experiments.app, name="experiment")
app.add_typer(participants.app, name="participant")
app.add_typer(serve.app)
app.add_typer(backups.app)
app.add_typer(keys.app, name="keys")
app.add_typer(jobs.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wugd {VERSION}")
        raise typer.Exit


@app.callback()
def _wugd(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Constraint-based phonology: tableaux, fits and live predictions."""


def main() -> None:
    # At Python's usual 700, the search for cycles takes a tenth of a command's time.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output would be in a code page that lacks IPA.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        app()
    except WugdError as error:
        print(f"wugd: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInput | NotFound) else 1)
