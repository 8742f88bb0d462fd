"""A file's content, and how to read it."""

import codecs
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from wugd._core import is_utf8
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats.headings import role_named

MAX_BYTES = 500_000_000
# A zip archive (xlsx, ods) or a compound file (xls).
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


@dataclass(frozen=True)
class Source:
    content: bytes | str = field(repr=False)
    name: str = "data"
    encoding: str | None = None
    """Needed only for encodings other than UTF-8, UTF-16 and Windows-1252."""
    decimal: Literal["point", "comma"] | None = None
    """Needed only where no number shows whether 1,234 is above a thousand."""
    sheet: str | None = None
    """The name of a workbook's sheet; needed only if several hold tables. In a Praat
    Collection, that of an object."""
    range: str | None = None
    """The cells to read, header included, such as B4:I48."""
    distribution: "Source | None" = None
    """A second file with the frequencies: a Praat PairDistribution or a list of counted pairs."""
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """By role, a column's heading or number, or "" for none. Needed only for unusual headings."""

    def __post_init__(self) -> None:
        _check_size(self.name, len(self.content))
        if self.decimal not in (None, "point", "comma"):
            raise InvalidInput(f"decimal: should be 'point' or 'comma', not {self.decimal!r}")
        if not isinstance(self.columns or {}, Mapping):
            raise InvalidInput("columns: give headings by role, such as {'input': 'noun'}")
        by_role = {role_named(str(k)): str(it or "") for k, it in (self.columns or {}).items()}
        object.__setattr__(self, "columns", by_role)

    @classmethod
    def open(cls, path: str | os.PathLike[str], **options: Any) -> Self:
        """A path may end in the name of a sheet, as `book.xlsx#Chart` does."""
        name = os.fspath(path)
        book, _, sheet = name.rpartition("#")
        if sheet and os.path.lexists(book) and not os.path.lexists(name):
            return cls.open(book, **options | {"sheet": sheet})
        try:
            with Path(path).open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                _check_size(name, size)
                # A pipe has no size, and may have no end.
                content = file.read(-1 if size else MAX_BYTES + 1)
        except OSError as error:
            raise InvalidInput(f"{name}: cannot read the file: {error.strerror}") from None
        return cls(content, name, **options)

    @property
    def is_workbook(self) -> bool:
        return isinstance(self.content, bytes) and self.content.startswith(_WORKBOOK_SIGNATURES)

    @cached_property
    def sheets(self) -> dict[str, bytes]:
        """A workbook's sheets, as tab-separated text."""
        from wugd.formats.workbook import read_sheets

        assert isinstance(self.content, bytes)
        return read_sheets(self.content)

    def text(self) -> str:
        with at(self.name):
            return self.utf8.decode()

    @cached_property
    def utf8(self) -> bytes:
        """The text as Rust reads it. A UTF-8 file is not copied."""
        content = self.content
        if self.is_workbook:
            raise InvalidInput("it is a workbook or an archive, not text")
        try:
            if isinstance(content, bytes) and (self.encoding or not is_utf8(content)):
                content = content.decode(self.encoding or _detect(content))
            if isinstance(content, str):
                content = content.encode()
        except LookupError:
            raise InvalidInput(f"'{self.encoding}' is not the name of an encoding") from None
        except ValueError as error:
            raise InvalidInput(f"the text cannot be decoded: {error}") from None
        return content.removeprefix(codecs.BOM_UTF8)


def _detect(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # With no sample to judge, the first encoding that fits every byte wins. A table is no prose.
    match = from_bytes(
        content,
        cp_isolation=["utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InvalidInput(
            "it is not text in UTF-8, UTF-16 or Windows-1252; name its encoding with --encoding"
        )
    return match.encoding


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"{name}: it is larger than the limit of {MAX_BYTES // 10**6} MB")
