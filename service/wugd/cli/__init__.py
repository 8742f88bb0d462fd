"""The `wugd` command. It imports only the command that it runs, and that only its operation."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

from wugd.errors import InvalidInput, NotFound, WugdError


def main() -> None:
    """Run as a process of its own, which spares what it can of starting and stopping."""
    # Nearly all that a command allocates is imported code, which is never garbage.
    gc.set_threshold(500_000)
    # The search for them reads every installed package's metadata.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    status = 1

    # Registered first, it runs after all other clean-up, when only objects are left to free.
    @atexit.register
    def leave() -> None:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):
                stream.flush()
        os._exit(status)

    try:
        run()
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise


def run() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    try:
        _dispatch()
    except WugdError as error:
        print(f"wugd: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInput | NotFound) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"wugd: {error}", file=sys.stderr)
        sys.exit(1)


def _dispatch() -> None:
    from wugd.cli.commands import root

    if sys.stdout is None:
        raise InvalidInput("standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output would be in a code page that lacks IPA.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    for word in sys.argv[1:]:
        # Python keeps bytes that it cannot decode as surrogates, which only a path can hold.
        shown = word.encode(errors="replace").decode()
        if shown != word and not os.path.lexists(word):
            raise InvalidInput(f"'{shown:.80}' is not in {sys.getfilesystemencoding().upper()}")
    try:
        root(prog_name="wugd", windows_expand_args=False)
    finally:
        sys.stdout.flush()
