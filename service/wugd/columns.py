"""Tableaux as plain lists: the form in which they cross into Rust and into model files."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

Count = Annotated[int, Field(ge=0, lt=2**32)]


class Columns(TypedDict):
    """Each group of lists has one item per constraint, input, output, parse or nonzero mark.

    Without hidden structure, every output has one parse, with an empty label and multiplicity 1.
    """

    constraints: list[str]
    short_names: list[str]

    inputs: list[str]
    outputs_per_input: list[Count]

    outputs: list[str]
    frequencies: list[float]
    parses_per_output: list[Count]

    parses: list[str]
    multiplicities: list[float]
    marks_per_parse: list[Count]

    mark_constraints: list[Count]
    mark_counts: list[float]
