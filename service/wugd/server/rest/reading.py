"""A JSON body as a request's fields. A large one is read in pieces."""

import re
from functools import partial
from typing import Any

from pydantic_core import from_json

from wugd import _core
from wugd.errors import InvalidInput
from wugd.messages import parse_json
from wugd.messages.pieces import MAX_FIELDS, LongList, WideObject
from wugd.server.core.reading import PIECE_BYTES, Reader

# Each level of a large value is scanned once more. No request has half as many.
_MAX_DEPTH = 24
_OPENING = re.compile(rb"[ \t\r\n]*+[\[{]")


def read_json(body: bytes, in_url: dict[str, Any], control: _core.Control) -> object:
    if len(body) <= PIECE_BYTES:
        fields = parse_json(body)
    else:
        _core.check_json(body)
        fields = _JsonReader(body, control).value(0, len(body), 0)
    return fields | in_url if isinstance(fields, dict) else fields


class _JsonReader(Reader):
    def __init__(self, text: bytes, control: _core.Control) -> None:
        super().__init__(control)
        self._text = text

    def value(self, start: int, end: int, depth: int) -> object:
        if not (opening := _OPENING.match(self._text, start)):
            return _parse(self._text[start:end], start)
        if depth > _MAX_DEPTH:
            raise InvalidInput("the request's lists or objects are nested too deeply")
        pieces = _core.json_pieces(self._text, opening.end() - 1, PIECE_BYTES)
        if opening[0].endswith(b"["):
            return LongList([partial(self._items_of, piece, depth) for piece in pieces])
        members = WideObject([partial(self._members_of, piece, depth) for piece in pieces])
        return members if sum(piece.members for piece in pieces) > MAX_FIELDS else dict(members)

    def _items_of(self, piece: _core.Piece, depth: int) -> Any:
        if piece.value is None:
            return self._whole(b"[%b]", piece)
        self.count(1)
        return [self.value(piece.value, piece.end, depth + 1)]

    def _members_of(self, piece: _core.Piece, depth: int) -> Any:
        if piece.value is None:
            return self._whole(b"{%b}", piece)
        self.count(1)
        key = _parse(self._text[piece.start : piece.value - 1], piece.start)
        return {key: self.value(piece.value, piece.end, depth + 1)}

    def _whole(self, brackets: bytes, piece: _core.Piece) -> Any:
        self.count(piece.items)
        return _parse(brackets % self._text[piece.start : piece.end], piece.start)


def _parse(text: bytes, start: int) -> Any:
    """`check_json` has not looked into strings, whose UTF-8 may be faulty."""
    try:
        return from_json(text, cache_strings="keys")
    except ValueError as error:
        raise InvalidInput(f"this is not JSON: {error}, counting from byte {start:,}") from None
