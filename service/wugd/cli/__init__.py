"""The `wugd` command. It imports only the command that it runs, and that only its operation."""

import atexit
import gc
import io
import os
import sys

from wugd.errors import InvalidInput, NotFound, WugdError


def main() -> None:
    _spare_start_up()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output would be in a code page that lacks IPA.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    from wugd.cli.commands import root

    try:
        root(prog_name="wugd")
    except WugdError as error:
        print(f"wugd: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInput | NotFound) else 1)


def _spare_start_up() -> None:
    """Nearly all that a command allocates is imported code, which is never garbage."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # The search for them reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
