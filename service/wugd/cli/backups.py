"""`wugd backup` and `wugd restore`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from wugd.cli import options, tables

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file.")], as_json: options.Json = False
) -> None:
    """Write all models, keys, jobs and experiments to one file. The service may be running."""
    from wugd.library.backups import backup

    _print(backup(file), as_json)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="From `wugd backup`.")], as_json: options.Json = False
) -> None:
    """Fill an empty store, SQLite or PostgreSQL, from a backup of either."""
    from wugd.library.backups import restore

    _print(restore(file), as_json)


def _print(rows: dict[str, int], as_json: bool) -> None:
    cells = ([name, f"{count:,}"] for name, count in sorted(rows.items()))
    print(json.dumps({"rows": rows}) if as_json else tables.table(["Table", "Rows"], cells))
