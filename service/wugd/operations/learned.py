"""A result that can stand for the model that was learned."""

from collections.abc import Callable
from typing import Self

from wugd.errors import InvalidInput
from wugd.messages import Lazy
from wugd.models import Model
from wugd.presentation import Analysis


class Learned(Lazy, Analysis):
    # In a slot, the model is no part of the result's JSON or of its equality.
    __slots__ = ("_make_model",)

    def with_model(self, make: Callable[[], Model]) -> Self:
        object.__setattr__(self, "_make_model", make)
        return self

    @property
    def model(self) -> Model:
        """What was learned, ready to predict with or to save."""
        make: Callable[[], Model] | None = getattr(self, "_make_model", None)
        if make is None:
            raise InvalidInput(
                "this result has no model: none was found, or the result is a copy or came from a "
                "job. Give `save` a name, and use that name"
            )
        return make()
