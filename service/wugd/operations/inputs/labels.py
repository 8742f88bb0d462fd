"""The names of the candidates in tableaux."""

from collections.abc import Iterator
from itertools import chain, repeat

from wugd._core import Tableaux


def output_labels(tableaux: Tableaux) -> Iterator[tuple[str, str]]:
    """The input and output of each output."""
    inputs = map(repeat, tableaux.inputs, tableaux.outputs_per_input)
    return zip(chain.from_iterable(inputs), tableaux.outputs, strict=True)
