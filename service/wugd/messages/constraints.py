"""Settings that have a number for each constraint, and the names that they go by."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Protocol, Self

from pydantic import (
    BeforeValidator,
)

from wugd.errors import InvalidInput
from wugd.messages.base import Message, listing
from wugd.messages.pieces import InPieces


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
        is_long = any(isinstance(item, dict | list | InPieces) for item in value.values())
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

    def listed(self, text: str, field: str) -> list[int]:
        """The positions of names between commas, in any case where that is clear. A name may hold
        commas itself, so the longest that fits is taken."""
        folded = Counter(map(str.casefold, self._positions))
        known = {it.casefold(): it for it in self._positions if folded[it.casefold()] == 1}
        pieces, found = text.split(","), list[int]()
        longest = 1 + max(name.count(",") for name in self._positions)
        while pieces:
            joined = [",".join(pieces[:size]).strip() for size in range(1, longest + 1)]
            size = max((n for n, it in enumerate(joined, 1) if it.casefold() in folded), default=1)
            name = joined[size - 1]
            found.append(self.position(known.get(name.casefold(), name), field))
            del pieces[:size]
        return list(dict.fromkeys(found))
