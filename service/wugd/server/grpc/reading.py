"""A protobuf message as a request's fields. A large one is read in pieces."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto

from wugd import _core
from wugd.errors import InvalidInput
from wugd.messages import ConstraintValues
from wugd.messages.pieces import LongList, WideObject
from wugd.server.core.reading import PIECE_BYTES, Reader

WHOLE_BYTES = 8 * PIECE_BYTES
"""Protobuf is so much quicker to parse than JSON."""


def parse(kind: type[Proto], wire: bytes) -> Any:
    try:
        return kind.FromString(wire)
    except DecodeError:
        raise InvalidInput(f"this is not a {kind.DESCRIPTOR.name}") from None


class ProtobufReader(Reader):
    def fields(self, kind: Descriptor, wire: bytes) -> dict[str, Any]:
        """The fields that are set, as plain values."""
        if len(wire) <= WHOLE_BYTES:
            return self._fields_of(parse(message_factory.GetMessageClass(kind), wire))
        known = kind.fields_by_number
        if (found := _core.protobuf_pieces(wire, list(known), PIECE_BYTES)) is None:
            raise InvalidInput(f"this is not a {kind.name}")
        fields = {known[it].name: self._field(known[it], *found[it]) for it in found}
        return _marked(kind, {name: it for name, it in fields.items() if it is not None})

    def count_all(self, value: object) -> None:
        """Read a value to its end and keep nothing, to refuse one with too many items."""
        if isinstance(value, Mapping | list | LongList):
            for item in value.values() if isinstance(value, Mapping) else value:
                self.count_all(item)

    def _field(self, field: FieldDescriptor, records: bytes, pieces: list[_core.Piece]) -> object:
        if len(pieces) == 1 and (pieces[0].value is None or not field.is_repeated):
            return self._piece(field, records, pieces[0])
        if not field.is_repeated:
            raise InvalidInput(f"{field.name}: it is sent {sum(it.members for it in pieces)} times")
        empty: Any = {} if _is_map(field) else []
        reads = [partial(self._piece, field, records, piece, empty) for piece in pieces]
        return WideObject(reads) if _is_map(field) else LongList(reads)

    def _piece(self, field: Any, records: bytes, piece: _core.Piece, unset: Any = None) -> Any:
        # Protobuf's own messages may nest without end, which only its parser checks.
        is_own = field.message_type and field.message_type.file.package != "google.protobuf"
        if piece.value is None or not is_own or _is_map(field):
            kind = message_factory.GetMessageClass(field.containing_type)
            fields = self._fields_of(parse(kind, records[piece.start : piece.end]))
            return fields.get(field.name, unset)
        self.count(1)
        fields = self.fields(field.message_type, records[piece.value : piece.end])
        return [fields] if field.is_repeated else fields

    def _fields_of(self, message: Any) -> dict[str, Any]:
        fields = {field.name: self._plain(field, value) for field, value in message.ListFields()}
        return _marked(message.DESCRIPTOR, fields)

    def _plain(self, field: FieldDescriptor, value: Any) -> object:
        if not field.is_repeated:
            return value if field.message_type is None else self._fields_of(value)
        if field.type in (field.TYPE_MESSAGE, field.TYPE_STRING):
            self.count(len(value))
        if field.message_type is None:
            return value[:]
        if _is_map(field):
            item = field.message_type.fields_by_name["value"]
            return {key: self._plain(item, value[key]) for key in value}
        return list(map(self._fields_of, value))


def _is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def _marked(kind: Descriptor, fields: dict[str, Any]) -> dict[str, Any]:
    """An empty `by_name` marks the long form, where `default` is not a constraint's name."""
    return {"by_name": {}} | fields if kind.name == ConstraintValues.__name__ else fields
