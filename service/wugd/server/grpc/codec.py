"""Between protobuf messages and the operations' own, whose fields have the same names."""

import pkgutil
from importlib import import_module
from typing import Any

from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto

from wugd import v1
from wugd.errors import InvalidInput
from wugd.messages import ConstraintValues, Encoded, Message
from wugd.operations import Operation
from wugd.operations.admin.jobs import ShowJobResult, long_operation
from wugd.operations.files.draw import named_operation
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
        self._request = message_factory.GetMessageClass(method.input_type)
        self._result = message_factory.GetMessageClass(method.output_type)
        self._has_values = _has_values(method.output_type)

    def parse(self, wire: bytes) -> Any:
        try:
            return self._request.FromString(wire)
        except DecodeError:
            raise InvalidInput(f"this is not a {self._request.DESCRIPTOR.name}") from None

    def decode(self, wire: bytes) -> dict[str, Any]:
        """A request's fields. A job's hold those of another operation's request."""
        message = self.parse(wire)
        fields = fields_of(message)
        if isinstance(message, SubmitJobRequest):
            operation = long_operation(message.operation)
            expected = method_of(operation).input_type
            if not message.request.Is(expected):
                raise InvalidInput(f"request: {operation.name} takes a {expected.full_name}")
            fields["request"] = Codec(operation).decode(message.request.value)
        if isinstance(message, ReportRequest):
            fields["result"] = _unpacked_result(message)
        return fields

    def encode(self, result: Message | Encoded[Any]) -> bytes:
        # The constructor is ten times as fast as json_format, and messages concatenate as bytes.
        if isinstance(result, Encoded):
            return result.protobuf() + self._result(**result.fields).SerializeToString()
        if isinstance(result, ShowJobResult) and result.result is not None:
            return self._with_packed_result(result)
        fields = result.model_dump(exclude_none=True)
        if self._has_values:
            return json_format.ParseDict(fields, self._result()).SerializeToString()
        return self._result(**fields).SerializeToString()

    def _with_packed_result(self, job: ShowJobResult) -> bytes:
        operation = long_operation(job.operation)
        packed = {
            "type_url": f"type.googleapis.com/{method_of(operation).output_type.full_name}",
            "value": Codec(operation).encode(operation.result.model_validate(job.result)),
        }
        fields = job.model_dump(exclude_none=True, exclude={"result"}) | {"result": packed}
        return self._result(**fields).SerializeToString()


def _unpacked_result(request: ReportRequest) -> dict[str, Any]:
    """Unlike a request, a result needs its zeros and empty lists."""
    kind = method_of(named_operation(request.operation)).output_type
    result = message_factory.GetMessageClass(kind)()
    try:
        if request.result.Unpack(result):
            return json_format.MessageToDict(
                result, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
            )
    except (DecodeError, json_format.Error, ValueError):
        pass
    raise InvalidInput(f"result: {request.operation} gives a {kind.full_name}")


def _has_values(message: Descriptor) -> bool:
    """Whether it holds a `google.protobuf.Value`, which the constructor cannot fill."""
    parts = [field.message_type for field in message.fields if field.message_type]
    return message.name == "Value" or (message.name != "ListValue" and any(map(_has_values, parts)))


def fields_of(message: Proto) -> dict[str, Any]:
    """The fields that are set, as plain values."""
    fields = {field.name: _plain(field, value) for field, value in message.ListFields()}
    # An empty `by_name` marks the long form, where `default` is not a constraint's name.
    is_long_form = message.DESCRIPTOR.name == ConstraintValues.__name__
    return {"by_name": {}} | fields if is_long_form else fields


def _plain(field: FieldDescriptor, value: Any) -> object:
    if field.message_type is None:
        return value[:] if field.is_repeated else value
    if field.message_type.GetOptions().map_entry:
        item = field.message_type.fields_by_name["value"]
        return {key: _plain(item, value[key]) for key in value}
    return list(map(fields_of, value)) if field.is_repeated else fields_of(value)
