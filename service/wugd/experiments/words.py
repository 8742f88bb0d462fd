"""Wug words: like a lexicon's, not in it, and in the cells of a design."""

import tomllib
from collections import Counter
from importlib.resources import files
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field

from wugd import _core, examples, formats
from wugd._core import Control
from wugd.errors import InvalidInput, TooLarge
from wugd.grammar import Grammar
from wugd.messages import Message
from wugd.models import Model
from wugd.models.phonotactics import sample_words

MAX_BATCH = 100_000
DEFAULT_COUNT = 20
_STOCK = 100_000
"""The words that are drawn from a phonotactic model, to fill the cells from."""
Bundled = Literal["hungarian"]
BUNDLED = get_args(Bundled)

OR_JUST_ONE = BeforeValidator(
    lambda given: [given] if isinstance(given, str) else given,
    json_schema_input_type=list[str] | str,
)
Patterns = Annotated[list[str], OR_JUST_ONE, Field(max_length=64)]


class Cell(Message):
    """So many words that match some patterns and not others."""

    name: str = Field(min_length=1, max_length=200)
    count: int = Field(1, ge=1, le=MAX_BATCH)
    must: Patterns = []
    """Sequences of terms, as in a rule's context, such as `C C #`. A word has each somewhere."""
    must_not: Patterns = []
    """A word has none of these."""


class WugDesign(Message):
    """What the words resemble, and the cells that a batch of them fills."""

    bundled: Bundled | None = None
    """A design that comes with wugd. It supplies whatever is not given here."""
    lexicon: list[str] = []
    """Real words, which are never drawn. Without `ngrams` or `phonotactics`, wugs resemble them."""
    order: int = Field(3, ge=1, le=8)
    """The length of the n-grams that are counted in the lexicon."""
    ngrams: dict[str, Annotated[float, Field(ge=0, le=1e15)]] = {}
    """Counts of n-grams, such as `# h í`, for wugs to resemble."""
    phonotactics: str | None = None
    """The name of a phonotactic model, for wugs to resemble."""
    cells: list[Cell] = Field([], max_length=256)
    must: Patterns = []
    """For every cell, beside its own."""
    must_not: Patterns = []
    shortest: int | None = Field(None, ge=1, le=40)
    """In segments; by default 2."""
    longest: int | None = Field(None, ge=1, le=40)
    """In segments; by default 12."""

    def completed(self) -> Self:
        """With all that the bundled design supplies."""
        if self.bundled is None:
            return self
        folder = files(examples) / "wugs"
        fields = tomllib.loads((folder / f"{self.bundled}.toml").read_text(encoding="utf-8"))
        if not self.ngrams and not self.phonotactics:
            fields["ngrams"] = read_ngrams(
                formats.Source((folder / f"{self.bundled}.tsv").read_bytes())
            )
        return self.checked(fields | self.model_dump(exclude={"bundled"}, exclude_defaults=True))


def design_from_options(
    design: WugDesign | None, count: int | None = None, **parts: Any
) -> WugDesign:
    """Patterns join the design's, and other parts replace its own."""
    if design is None:
        cell = {"name": "any", "count": DEFAULT_COUNT if count is None else count}
        design = WugDesign.checked({"cells": [cell]})
    elif count is not None:
        raise InvalidInput("count: a design's cells have their own counts")
    parts = {name: part for name, part in parts.items() if part is not None}
    for name in parts.keys() & {"must", "must_not"}:
        design = design.completed()
        parts[name] = getattr(design, name) + parts[name]
    return WugDesign.checked(dict(design) | parts)


class Wug(Message):
    word: str
    cell: str


class WugMaker:
    """A design, compiled. Making one takes tens of milliseconds, so keep it; threads may share it.

    A cell that cannot be filled is refused here. `phonotactics` is the model that the design names.
    """

    def __init__(
        self,
        grammar: Grammar,
        design: WugDesign,
        phonotactics: Model | None = None,
        control: Control | None = None,
    ) -> None:
        design = design.completed()
        self.cells = design.cells
        self.size = sum(cell.count for cell in self.cells)
        """The number of words in a batch."""
        if self.size > MAX_BATCH:
            raise TooLarge(f"cells: a batch has at most {MAX_BATCH:,} words, not {self.size:,}")
        _check(design)
        shortest, longest = design.shortest or min(2, design.longest or 2), design.longest or 12
        if shortest > longest:
            raise InvalidInput(f"shortest is {shortest}, but longest is {longest}")
        fields = design.model_dump() | {"shortest": shortest, "longest": longest}
        fields["stock"] = stock = (
            sample_words(phonotactics, _STOCK, 0, shortest, longest, control)
            if phonotactics
            else []
        )
        if grammar.compiled.has_open_inventory:
            segments = dict.fromkeys(it for ngram in design.ngrams for it in ngram.split())
            grammar = grammar.widened([*design.lexicon, *segments, *stock])
        self._maker = _core.WugMaker(grammar.compiled, fields, control)
        self.warnings = self._maker.warnings
        # A cell with too few new words shows now, and not when a participant joins.
        self._maker.batch(0, 0, control)

    def batch(self, seed: int, number: int = 0, control: Control | None = None) -> list[Wug]:
        """Different words for all the cells, in order. `seed` and `number` (below 2⁶⁴) fix them."""
        words = self._maker.batch(seed, number, control)
        return [
            Wug(word=word, cell=cell.name)
            for cell, own in zip(self.cells, words, strict=True)
            for word in own
        ]


def _check(design: WugDesign) -> None:
    if not (design.lexicon or design.ngrams or design.phonotactics):
        raise InvalidInput("wugs need something to resemble: give lexicon, ngrams or phonotactics")
    if design.ngrams and design.phonotactics:
        raise InvalidInput("give ngrams or phonotactics, not both")
    if not design.cells:
        raise InvalidInput("cells: a design needs at least one")
    ((name, times),) = Counter(cell.name for cell in design.cells).most_common(1)
    if times > 1:
        raise InvalidInput(f"cells: {times} are named '{name}'")


def read_ngrams(source: formats.Source) -> dict[str, float]:
    """Rows of an n-gram, with spaces between its segments, and its count."""
    table = formats.read_words(source)
    if table.outputs is not None or table.frequencies is None:
        raise InvalidInput(f"{source.name}: each row needs an n-gram, such as '# a b', and a count")
    counts = dict.fromkeys(table.inputs, 0.0)
    for ngram, count in zip(table.inputs, table.frequencies, strict=True):
        counts[ngram] += count
    return counts
