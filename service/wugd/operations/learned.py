"""A result that can stand for the model that was learned."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from wugd.errors import InvalidInput
from wugd.messages import Lazy
from wugd.models import Model
from wugd.presentation import Analysis


class Learned(Lazy, Analysis):
    # In a slot, these are no part of the result's JSON or of its equality.
    __slots__ = ("_makers",)

    def with_makers(self, makers: Mapping[str, Callable[[], Any]]) -> Self:
        object.__setattr__(self, "_makers", makers)
        return self

    def _made(self, name: str) -> Any:
        if (make := getattr(self, "_makers", {}).get(name)) is None:
            raise InvalidInput(
                f"this result has no {name}: none was found, or the result is a copy, or came "
                "from a job or a file"
            )
        return make()

    @property
    def model(self) -> Model:
        """What was learned, ready to predict with or to save."""
        model: Model = self._made("model")
        return model
