"""What a local caller may give for each kind of field. Here a string may be a path."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

from wugd._core import Tableaux
from wugd.formats import Source
from wugd.grammar import Grammar
from wugd.messages import Message
from wugd.models import Model


class Frame(Protocol):
    """A pandas or polars frame, or a NumPy array with named fields."""

    @property
    def shape(self) -> tuple[int, ...]: ...


class HasModel(Protocol):
    """The result of a fit, or of another learner."""

    @property
    def model(self) -> Model: ...


PathOrName: TypeAlias = str | PathLike[str]
FileLike: TypeAlias = PathOrName | Source | Frame
DataLike: TypeAlias = FileLike | Tableaux | Mapping[Any, Any] | Iterable[str | Mapping[str, Any]]
"""Also words in a list, or a table's rows by heading."""
SeveralData: TypeAlias = DataLike | Iterable[DataLike]
ModelLike: TypeAlias = PathOrName | Source | Model | HasModel
GrammarLike: TypeAlias = ModelLike | Grammar
Texts: TypeAlias = str | Iterable[str]
Values: TypeAlias = float | Sequence[float] | Mapping[str, float]
"""One number for all constraints, one each in order, or numbers by name."""
Weights: TypeAlias = Values | FileLike | HasModel
Rankings: TypeAlias = PathOrName | Iterable[PathOrName | Sequence[str] | Message]
"""Pairs, chains such as "A >> B", and files of either."""
Classes: TypeAlias = Mapping[str, str] | PathOrName | Iterable[PathOrName]
Design: TypeAlias = PathOrName | Mapping[str, Any] | Message
Inputs: TypeAlias = Texts | Tableaux
Items: TypeAlias = FileLike | Iterable[str]
Candidates: TypeAlias = Mapping[str, Sequence[Any]]
Pictures: TypeAlias = Message | Iterable[Message | Mapping[str, Any]]
Result: TypeAlias = Message | Mapping[str, Any]
