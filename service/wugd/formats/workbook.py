"""Workbooks (xlsx, xls, ods) as delimited text, so that every layout is read in one way."""

import json
import subprocess
import sys

from wugd.errors import InvalidInput, TooLarge
from wugd.formats import unpack

MAX_SECONDS = 60


def read_sheets(content: bytes) -> dict[str, bytes]:
    """Each sheet's cells from A1 on, with formulas replaced by their stored values."""
    too_large = TooLarge(
        f"a workbook may unpack to {unpack.MAX_UNPACKED_BYTES // 10**6} MB and span "
        f"{unpack.MAX_CELLS:,} cells at most; save a larger table as CSV"
    )
    if len(content) > unpack.MAX_UNPACKED_BYTES:
        raise too_large
    try:
        command = [sys.executable, "-P", unpack.__file__]
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large from None
    if done.returncode == unpack.TOO_LARGE or b"memory allocation" in done.stderr:
        raise too_large
    if done.returncode:
        cause = json.loads(done.stdout) if done.returncode == unpack.UNREADABLE else "it is damaged"
        # The library gives the same cause for an ods file with too many repeated cells.
        hint = f"; or {too_large}" if b"opendocument.spreadsheet" in content[:200] else ""
        raise InvalidInput(f"it cannot be read as an xlsx, xls or ods workbook: {cause}{hint}")
    return {name: text.encode() for name, text in json.loads(done.stdout).items()}
