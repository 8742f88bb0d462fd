"""`wugd keys …`"""

from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.running import run_and_print
from wugd.scopes import Scope

if TYPE_CHECKING:
    from wugd.operations.admin.keys import ListKeysResult

app = typer.Typer(help="Make, list and revoke keys to the service.", no_args_is_help=True)

_Name = Annotated[str, typer.Argument(help="Whose key it is, or what it is for.")]
_SCOPES = "predict uses saved models; write does all else but manage keys; admin does that too."


@app.command()
def create(
    name: _Name,
    scope: Annotated[Scope, typer.Option(help=_SCOPES)] = "predict",
    as_json: options.Json = False,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    from wugd.operations.admin.keys import create_key

    run_and_print(create_key, lambda made: made.key, as_json, name=name, scope=scope)


@app.command("list")
def list_keys(as_json: options.Json = False) -> None:
    """List the keys' names and scopes."""
    from wugd.operations.admin.keys import list_keys

    run_and_print(list_keys, _show_list, as_json)


def _show_list(result: "ListKeysResult") -> str:
    rows = ([key.name, key.scope, key.created] for key in result.keys)
    return tables.table(["Key", "Scope", "Created"], rows, text_columns=3)


@app.command()
def revoke(name: _Name, as_json: options.Json = False) -> None:
    """Revoke a key. Within a second, no server accepts it."""
    from wugd.operations.admin.keys import revoke_key

    run_and_print(revoke_key, lambda key: f"Revoked {key.name}.", as_json, name=name)
