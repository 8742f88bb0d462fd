"""How models are named: `L` is the newest version of L, and `L@2` its second."""

import re
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator

from wugd import examples
from wugd.errors import InvalidInput

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
NAME_RULE = "name is 1 to 64 of A-Z a-z 0-9 . _ -, and starts with a letter or a digit"


class Reference(NamedTuple):
    name: str
    version: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := re.fullmatch(rf"({NAME})(?:@([0-9]{{1,9}}))?", text)):
            raise InvalidInput(
                f"'{text:.80}' is not a name: a model's {NAME_RULE}; a version may follow, as L@2"
            )
        return cls(match[1], int(match[2]) if match[2] else None)

    def __str__(self) -> str:
        return self.name if self.version is None else f"{self.name}@{self.version}"


def _check(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise InvalidInput(f"'{name:.80}' will not do: a model's {NAME_RULE}")
    if name in examples.NAMES:
        raise InvalidInput(f"'{name}' is the name of a bundled grammar; choose another")
    return name


ModelName = Annotated[str, AfterValidator(_check)]
"""A name to save under."""
