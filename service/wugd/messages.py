"""The pieces that requests and results are made of."""

import gc
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cached_property
from math import isfinite, nan
from typing import TYPE_CHECKING, Annotated, Any, Generic, Protocol, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import core_schema, from_json, to_json

from wugd.docstrings import field_docstring
from wugd.errors import InvalidInput, TooLarge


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
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = error.errors(include_url=False)[:3]
            raise InvalidInput("; ".join(map(_describe, faults))) from None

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


@dataclass(slots=True)
class Encoded(Generic[M]):
    """A result whose one long list, field 1 in its `.proto`, the Rust core writes as bytes."""

    result: type[M]
    fields: dict[str, Any]
    name: str
    json: Callable[[], bytes]
    protobuf: Callable[[], bytes]
    table: Callable[[], dict[str, list[Any]]] | None = None
    """The list as the result's main table."""

    def to_json(self) -> bytes:
        head = to_json(self.fields, exclude_none=True)[:-1]
        comma = b"," if len(head) > 1 else b""
        return b'%b%b"%b":%b}' % (head, comma, self.name.encode(), self.json())

    def __call__(self) -> dict[str, Any]:
        """The list as messages, under its name."""
        with building_many():
            return {self.name: getattr(self.result.model_validate_json(self.to_json()), self.name)}


_as_they_stand = vars(BaseModel)["__dict__"]


class Lazy(Message):
    # A result whose costly fields are worked out when one of them, or the whole, is first read.
    # Pydantic prints, compares, copies, pickles and serialises a message through its `__dict__`.

    def put_off(self, names: Iterable[str], compute: Callable[[], dict[str, Any]]) -> Self:
        fields = vars(self)
        for name in names:
            del fields[name]
        fields["_compute"] = compute
        return self

    @property
    def unread(self) -> "Encoded[Self] | None":
        """The result as the core writes it, for as long as its list has not been read."""
        fields = dict(_as_they_stand.__get__(self))
        compute = fields.pop("_compute", None)
        if not isinstance(compute, Encoded):
            return None
        return replace(compute, fields={name: it for name, it in fields.items() if it is not None})

    def to_json(self) -> bytes:
        unread = self.unread
        # In its other lists the core leaves out empty fields, which pydantic writes.
        return unread.to_json() if unread and unread.name == "predictions" else super().to_json()

    def _whole(self) -> dict[str, Any]:
        fields: dict[str, Any] = _as_they_stand.__get__(self)
        if compute := fields.get("_compute"):
            found = fields | compute()
            fields = {name: found[name] for name in type(self).model_fields}
            _as_they_stand.__set__(self, fields)
        return fields

    # Type checkers would take any misspelt field for one that is put off.
    if not TYPE_CHECKING:
        __dict__ = property(_whole, _as_they_stand.__set__)

        def __getattr__(self, name):
            is_field = name in type(self).model_fields
            return self._whole()[name] if is_field else super().__getattr__(name)


def decoded(result: M | Encoded[M]) -> M:
    """The result as a message, whose list is built when it is first read."""
    if not isinstance(result, Encoded):
        return result
    message = result.result.model_validate(result.fields | {result.name: []})
    assert isinstance(message, Lazy)
    return message.put_off([result.name], result)


@contextmanager
def building_many() -> Iterator[None]:
    """Messages hold no cycles, yet looking for them takes longer than building a long list."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Fault(Message):
    code: str
    """Stable, and the same on every door."""
    message: str
    """The place and the cause."""


class Candidate(Message):
    output: str
    violations: list[float] = []
    """One count per constraint, in their order."""
    frequency: float | None = Field(None, ge=0)
    """How often the output was observed."""
    parse: str | None = None
    """Its hidden structure. Candidates with one output and different parses sound alike."""


def _candidate(value: object) -> object:
    return {"output": value} if isinstance(value, str) else value


class Tableau(Message):
    input: str
    candidates: list[
        Annotated[Candidate, BeforeValidator(_candidate, json_schema_input_type=Candidate | str)]
    ] = Field(min_length=1)


class Outcome(Message):
    output: str
    probability: float
    frequency: float | None = None
    """How often the output was observed, where the prediction is for data."""
    standard_error: float | None = None
    """Where probabilities were sampled."""


class Prediction(Message):
    input: str
    candidates: list[Outcome]
    remainder: float | None = None
    """Where only the likeliest outputs are listed, the probability of all the others."""

    @property
    def probabilities(self) -> dict[str, float]:
        return {candidate.output: candidate.probability for candidate in self.candidates}


class ConstraintValues(Message):
    """A number for each constraint. In JSON it may be one number, a list, or numbers by name."""

    default: float | None = None
    """For every constraint that is not named."""
    by_name: dict[str, float] = {}
    """By full or short name."""
    in_order: list[float] = []
    """One per constraint, in their order."""

    def resolve(self, names: "Names", field: str) -> list[float | None]:
        """One value, or None, per constraint."""
        values: list[float | None] = list(self.in_order) or [self.default] * len(names.full)
        if len(values) != len(names.full):
            raise InvalidInput(
                f"{field}: {len(values)} given, but there are {len(names.full)} constraints "
                f"({listing(names.full)})"
            )
        named: dict[int, str] = {}
        for name, value in self.by_name.items():
            position = names.position(name, field)
            if named.setdefault(position, name) != name:
                raise InvalidInput(f"{field}: '{named[position]}' and '{name}' are one constraint")
            values[position] = value
        return values

    def resolve_own(self, names: "Names", field: str) -> list[float | None]:
        """The same without the default."""
        return self.model_copy(update={"default": None}).resolve(names, field)

    def resolve_all(self, names: "Names", field: str) -> list[float]:
        values = self.resolve(names, field)
        if missing := [name for name, v in zip(names.full, values, strict=True) if v is None]:
            raise InvalidInput(f"{field}: there is no value for {listing(missing)}")
        return [value for value in values if value is not None]


def _constraint_values(value: Any) -> object:
    if hasattr(value, "to_dict"):
        value = value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, ConstraintValues):
        return value
    if isinstance(value, Mapping):
        # A constraint may itself be named "default", so only a nested value marks the long form.
        is_long = any(isinstance(item, dict | list) for item in value.values())
        return value if is_long else {"by_name": value}
    return {"in_order" if isinstance(value, list | tuple) else "default": value}


PerConstraint = Annotated[
    ConstraintValues,
    BeforeValidator(
        _constraint_values,
        json_schema_input_type=float | list[float] | dict[str, float] | ConstraintValues,
    ),
]


class _Constrained(Protocol):
    """A grammar or tableaux."""

    @property
    def constraints(self) -> Sequence[str]: ...
    @property
    def short_names(self) -> Sequence[str]: ...


@dataclass
class Names:
    """Constraints' names, by which every setting is matched."""

    full: Sequence[str]
    short: Sequence[str] = ()

    @classmethod
    def of(cls, source: _Constrained) -> Self:
        return cls(source.constraints, source.short_names)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.short):
            positions.setdefault(name, []).append(position)
        return positions | {name: [position] for position, name in enumerate(self.full)}

    def position(self, name: str, field: str) -> int:
        match self._positions.get(name, []):
            case [position]:
                return position
            case []:
                close = get_close_matches(name[:100], self._positions, n=1)
                hint = f"did you mean '{close[0]}'?" if close else f"there are {listing(self.full)}"
                raise InvalidInput(f"{field}: no constraint is named '{name:.100}'; {hint}")
            case _:
                raise InvalidInput(f"{field}: several constraints have the short name '{name}'")


def listing(names: Sequence[str], most: int = 20) -> str:
    """Names as a phrase: "A, B and C"."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def finite(value: float) -> float | None:
    """JSON has no other numbers, so a result leaves those out."""
    return float(value) if isfinite(value) else None


def with_gaps(rows: Iterable[Mapping[str, object]]) -> list[dict[str, object]]:
    """Rows for a table, without their lists and maps. An absent number leaves a blank cell."""
    return [
        {k: nan if it is None else it for k, it in row.items() if not isinstance(it, list | dict)}
        for row in rows
    ]


def in_utc(time: datetime) -> datetime:
    """A time from the store, in UTC. SQLite forgets the zone, and PostgreSQL answers in its own."""
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


def iso_8601(time: datetime) -> str:
    return in_utc(time).isoformat(timespec="seconds")
