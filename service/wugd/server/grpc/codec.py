"""Between protobuf messages and the operations' own, whose fields have the same names."""

import pkgutil
from importlib import import_module
from typing import Any

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.any_pb2 import Any as Packed
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError

from wugd import v1
from wugd._core import Control
from wugd.errors import InvalidInput
from wugd.messages import Encoded, Message
from wugd.operations import Operation, named_operation
from wugd.operations.admin.jobs import ShowJobResult, long_operation
from wugd.server.grpc.reading import ProtobufReader, parse
from wugd.v1.drawing_pb2 import ReportRequest
from wugd.v1.jobs_pb2 import SubmitJobRequest

for _module in pkgutil.iter_modules(v1.__path__):
    import_module(f"{v1.__name__}.{_module.name}")


def method_of(operation: Operation[Any, Any]) -> MethodDescriptor:
    name = f"{v1.__name__}.{operation.rpc.replace('/', '.')}"
    method: MethodDescriptor = descriptor_pool.Default().FindMethodByName(name)
    return method


class Codec:
    def __init__(self, operation: Operation[Any, Any]) -> None:
        method = method_of(operation)
        self._kind = method.input_type
        self._request = message_factory.GetMessageClass(method.input_type)
        self._result = message_factory.GetMessageClass(method.output_type)

    def parse(self, wire: bytes) -> Any:
        return parse(self._request, wire)

    def decode(self, wire: bytes, control: Control) -> dict[str, Any]:
        """A request's fields. A job's hold those of another operation's request."""
        reader = ProtobufReader(control)
        fields = reader.fields(self._kind, wire)
        if self._request is SubmitJobRequest:
            operation = long_operation(fields.get("operation", ""))
            kind, packed = method_of(operation).input_type, Packed(**fields.get("request", {}))
            if not packed.Is(kind):
                raise InvalidInput(f"request: {operation.name} takes a {kind.full_name}")
            fields["request"] = reader.fields(kind, packed.value)
        if self._request is ReportRequest:
            packed = Packed(**fields.get("result", {}))
            fields["result"] = _unpacked_result(fields.get("operation", ""), packed, reader)
        return fields

    def encode(self, result: Message | Encoded[Any]) -> bytes:
        # Messages concatenate as bytes.
        if isinstance(result, Encoded):
            return result.protobuf() + self._wire(result.fields)
        if isinstance(result, ShowJobResult) and result.result is not None:
            return self._with_packed_result(result)
        return self._wire(result.model_dump(exclude_none=True))

    def _wire(self, fields: dict[str, Any]) -> bytes:
        try:
            return self._result(**fields).SerializeToString()
        except TypeError:
            # The constructor is ten times as fast, but cannot fill a `google.protobuf.Value`.
            return json_format.ParseDict(fields, self._result()).SerializeToString()

    def _with_packed_result(self, job: ShowJobResult) -> bytes:
        operation = long_operation(job.operation)
        packed = {
            "type_url": f"type.googleapis.com/{method_of(operation).output_type.full_name}",
            "value": Codec(operation).encode(operation.result.model_validate(job.result)),
        }
        fields = job.model_dump(exclude_none=True, exclude={"result"}) | {"result": packed}
        return self._result(**fields).SerializeToString()


def _unpacked_result(operation: str, packed: Packed, reader: ProtobufReader) -> dict[str, Any]:
    """Unlike a request, a result needs its zeros and empty lists."""
    kind = method_of(named_operation(operation)).output_type
    result = message_factory.GetMessageClass(kind)()
    if packed.Is(kind):
        reader.count_all(reader.fields(kind, packed.value))
    try:
        if packed.Unpack(result):
            return json_format.MessageToDict(
                result, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
            )
    except (DecodeError, json_format.Error, ValueError):
        pass
    raise InvalidInput(f"result: {operation} gives a {kind.full_name}")
