"""What every request and result is: checked on the way in, and JSON on the way out."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import core_schema, from_json

from wugd.docstrings import field_docstring
from wugd.errors import InvalidInput, TooLarge
from wugd.messages.pieces import MAX_FIELDS, InPieces, WideObject

_TOO_WIDE = f"there are over {MAX_FIELDS:,} fields, and most are unknown"


class Message(BaseModel):
    # Schemas are built on first use, so that a command pays only for its own.
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        val_json_bytes="base64",
        ser_json_bytes="base64",
    )

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /
    ) -> core_schema.CoreSchema:
        schema = handler(cls)
        _limit_faults(handler.resolve_ref_schema(schema))
        return schema

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        described = handler(schema)
        properties = handler.resolve_ref_schema(described).get("properties", {})
        for name, field in cls.model_fields.items():
            if (key := field.alias or name) in properties and (text := field_docstring(cls, name)):
                properties[key].setdefault("description", text)
        return described

    @classmethod
    def checked(cls, fields: object) -> Self:
        """Validate, and report a fault as wugd's own error, with its place."""
        if isinstance(fields, dict) and len(fields) > MAX_FIELDS:
            raise InvalidInput(_TOO_WIDE)
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = error.errors(include_url=False)
        for fault in faults:
            if isinstance(given := fault["input"], InPieces) and given.error:
                raise given.error
        raise InvalidInput("; ".join(map(_describe, faults[:3])))

    @classmethod
    def from_json(cls, text: str | bytes, /, **more: object) -> Self:
        fields = parse_json(text)
        return cls.checked(fields | more if more and isinstance(fields, dict) else fields)

    @classmethod
    def from_toml(cls, text: str) -> Self:
        import tomllib

        try:
            return cls.checked(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InvalidInput(f"this is not TOML: {error}") from None
        except RecursionError:
            raise TooLarge("its lists or tables are nested too deeply") from None

    def to_json(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self, exclude_none=True)


def _limit_faults(schema: Any) -> None:
    """Pydantic would describe every faulty item and every unknown field, which may be millions.

    So a collection stops at its first fault, and a message takes no `WideObject`.
    """
    if not isinstance(schema, dict) or schema.get("fail_fast") or schema.get("strict"):
        return
    kind = schema.get("type")
    if kind in ("list", "tuple", "set", "frozenset", "dict"):
        schema["fail_fast"] = True
    elif kind in ("model-fields", "typed-dict"):
        schema["strict"] = True
    for key, inner in schema.items():
        if key == "fields":
            inner = list(inner.values())
        if key in ("fields", "choices", "steps") or key.endswith("schema"):
            for part in inner if isinstance(inner, list) else [inner]:
                _limit_faults(part)


def parse_json(text: str | bytes) -> Any:
    try:
        return from_json(text, cache_strings="keys")
    except ValueError as error:
        raise InvalidInput(f"this is not JSON: {error}") from None


def _describe(fault: Mapping[str, Any]) -> str:
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if fault["type"] == "extra_forbidden":
        cause = "there is no such field"
    elif fault["type"] == "model_type" and isinstance(fault["input"], WideObject):
        cause = _TOO_WIDE
    elif fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
        cause += f", not {fault['input']!r:.60}"
    return f"{place.removeprefix('.'):.200}: {cause}" if place else str(cause)


def sent_as(schema: object, *loaded: type) -> GetPydanticSchema:
    """A field that a remote caller sends as `schema`, and a local one may give already loaded."""

    def validate(value: object, as_sent: Callable[[object], object]) -> object:
        return value if isinstance(value, loaded) else as_sent(value)

    return GetPydanticSchema(
        lambda _, build: core_schema.no_info_wrap_validator_function(validate, build(schema))
    )


# Pydantic's own base64 is the URL-safe kind, which most decoders refuse or silently garble.
Binary = Annotated[
    bytes,
    PlainSerializer(lambda content: b64encode(content).decode(), when_used="json"),
    WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
]

M = TypeVar("M", bound=Message)


class Fault(Message):
    code: str
    """Stable, and the same on every door."""
    message: str
    """The place and the cause."""


def listing(names: Sequence[str], most: int = 20) -> str:
    """Names as a phrase: "A, B and C"."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
