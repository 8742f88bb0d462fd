"""A result goes to standard output, and remarks on it to standard error."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from wugd.cli.output import check_output

if TYPE_CHECKING:
    from wugd.messages import Encoded, Message


def result(result: "Message | Encoded[Any]", as_json: bool, content: bytes = b"") -> None:
    """Its JSON, or else the file that it holds, byte for byte."""
    sys.stdout.buffer.write(result.to_json() + b"\n" if as_json else content)


def file(found: "Message", as_json: bool, content: bytes, output: str | None) -> None:
    """Write the file that a result holds to `output`, or print it if there is none."""
    if output:
        from wugd.formats.writing import save

        check_output(output)
        save(output, content)
    result(found, as_json, b"" if output else content)


def notes(remarks: Iterable[str]) -> None:
    sys.stderr.writelines(f"Note: {remark}\n" for remark in remarks)


def warnings(remarks: Iterable[str]) -> None:
    sys.stderr.writelines(f"Warning: {remark}\n" for remark in remarks)
