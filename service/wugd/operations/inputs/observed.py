"""How an experiment's responses come into a request, and are matched to a model's candidates."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray

from wugd import formats
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import Responses, Source
from wugd.formats.headings import fold
from wugd.formats.responses import kind_of, read_allomorph_counts
from wugd.grammar import Grammar
from wugd.messages import Message, Option, sent_as
from wugd.models import Model, NamedModel
from wugd.operations.base import Context
from wugd.operations.inputs.candidates import Candidates, Indices, numbered, offered
from wugd.operations.inputs.data import Data, Noting, WithData

Measure = Literal["choices", "ratings"]


@dataclass
class Observed:
    """Responses, each a value for one of the outputs of some tableaux."""

    measure: Measure
    model: Model
    """With the tableaux's constraints."""
    tableaux: Tableaux
    starts: Indices
    """Each tableau's first output, and then the number of outputs."""
    frequencies: NDArray[np.float64]
    """By output: how often it was chosen, or rated."""
    outputs: Indices
    """From here on, one for each response."""
    values: NDArray[np.float64]
    """A rating, or the share of some choices."""
    counts: NDArray[np.float64]
    """How many choices or ratings that is."""
    groups: tuple[list[str], Indices] | None
    """Their names, and each response's among them."""
    covers_all_candidates: bool = False

    def tableau_of(self, outputs: Indices) -> Indices:
        return np.searchsorted(self.starts, outputs, "right") - 1

    def pooled(self) -> "Observed":
        """With one response for each output in each group. A row with a count is no response by
        itself: an item has one for each choice, however rare that was."""
        names, groups = self.groups or ([], np.zeros_like(self.outputs))
        cells = groups * self.starts[-1] + self.outputs
        _, rows, numbers = np.unique(cells, return_index=True, return_inverse=True)
        counts, shares = means(numbers, self.counts, self.values)
        own = (names, groups[rows]) if names else None
        return replace(self, outputs=self.outputs[rows], values=shares, counts=counts, groups=own)


def means(
    numbers: Indices, counts: NDArray[np.float64], *columns: NDArray[np.float64]
) -> list[NDArray[np.float64]]:
    """For each number, the sum of its counts and each column's mean."""
    totals = np.bincount(numbers, counts).astype(float)
    return [totals, *(np.bincount(numbers, counts * it) / totals for it in columns)]


class ResponseSettings(Message):
    item: str | None = None
    """The heading of the column of inputs. This and the next five are for a table of responses."""
    choice: str | None = None
    """That of the choices: whole outputs, or allomorphs."""
    rating: str | None = None
    """That of the ratings."""
    versus: str | None = None
    """That of a rival's ratings, which are subtracted to give a preference."""
    rated: str | None = None
    """That of the outputs that were rated."""
    where: Annotated[dict[str, str], Option(value="HEADING=CELL")] = {}
    """Read only the rows that have these cells, by heading."""
    target: str | None = None
    """The allomorph or output to score, for every input. By default the first of two, or all."""
    per_input: bool = False
    """In the likelihood, scale each input's choices to sum to 1."""


class WithResponses(ResponseSettings, Noting):
    model: NamedModel
    """A bundled or saved name, or one version, as `L@2`."""
    data: Annotated[Data | Source | Tableaux, sent_as(Data, Source, Tableaux)]
    """A table of choices or ratings, or what `fit` takes: tableaux or a word list with counts."""

    def observe(self, context: Context, group: str | None = None) -> Observed:
        model, self._notes = context.model(self.model), []
        grammar = model.source if isinstance(model.source, Grammar) else None
        counted = WithData(data=self.data, grammar=grammar)
        source, is_named = counted.source(), bool(self.item or self.where or group)
        if source is None and (self._kind() or is_named):
            raise InvalidInput("columns can be named only for a table, in text or content")
        if source and (rows := self._rows(source, grammar, group)):
            with at(source.name):
                observed = self._of_rows(model, rows, context.control)
        else:
            tableaux, _ = counted.load(context)
            self._notes += counted.notes
            with at(counted.data_name):
                on_data = model if grammar else model.on(tableaux)
                observed = self._of_counts(on_data, tableaux, context.control)
        if self.per_input:
            totals = np.add.reduceat(observed.frequencies, observed.starts[:-1])
            observed.frequencies /= np.repeat(np.where(totals, totals, 1), np.diff(observed.starts))
        return observed

    def _kind(self) -> str | None:
        is_rated = self.rating or self.versus or self.rated
        if is_rated and self.choice:
            raise InvalidInput("name a column of choices or one of ratings, not both")
        return "rating" if is_rated else "choice" if self.choice else None

    def _rows(self, source: Source, grammar: Grammar | None, group: str | None) -> Responses | None:
        """None for a file that is read as `fit` reads it."""
        if kind := self._kind() or kind_of(source):
            return self._read(source, kind, group)
        try:
            words = formats.read_words(source, grammar.allomorphs if grammar else ())
        except InvalidInput:
            words = None
        if words and words.outputs is None and words.counts is None:
            # Items with one number each count nothing, so the numbers are ratings.
            return self._read(source, "rating", group)
        if not (self.item or self.where or group):
            return None
        if words and words.counts:
            lines, columns = words.lines, words.counts.items()
            counts = {name: dict(zip(lines, own, strict=True)) for name, own in columns}
            return read_allomorph_counts(
                source, counts, item=self.item, group=group, where=self.where
            )
        return self._read(source, "choice", group)

    def _read(self, source: Source, kind: str, group: str | None) -> Responses:
        shared: dict[str, Any] = {"item": self.item, "group": group, "where": self.where}
        if kind == "choice":
            rows = formats.read_choices(source, choice=self.choice, **shared)
        else:
            shared |= {"rating": self.rating, "versus": self.versus, "output": self.rated}
            rows = formats.read_ratings(source, **shared)
        if not (self.choice or self.rating):
            if fold(rows.heading) == "response" and set(rows.ratings or [2]) <= {-1, 0, 1}:
                raise InvalidInput(
                    f"{source.name}: its responses look like positions, which need the order that "
                    "was shown; import them first or, if they are ratings, say --rating response"
                )
            self._notes.append(f"Took '{rows.heading or 'the numbers'}' as the {kind}s.")
        return rows

    def _of_rows(self, model: Model, rows: Responses, control: Control | None) -> Observed:
        rows, candidates, items = offered(model.source, rows, control)
        self._notes += rows.notes
        answers = rows.outputs and candidates.find_all(items, rows.outputs, rows.lines)
        counts = np.array(rows.counts) if rows.counts else np.ones(len(items))
        if rows.ratings is None:
            assert isinstance(answers, np.ndarray)
            kept, outputs = self._scored(candidates, items, counts)
            values, counted = (outputs == answers[kept]).astype(float), (answers, counts)
        else:
            if answers is None:
                target = self.target or candidates.allomorph_in(rows.heading)
                kept, outputs = self._scored(candidates, items, counts, target)
                if len(kept) > len(items):
                    raise InvalidInput("say which outputs were rated, with --rated or --target")
            else:
                is_target = not self.target or answers == candidates.targets(self.target)[items]
                kept = np.flatnonzero(counts * is_target)
                outputs = np.asarray(answers)[kept]
            values, counted = np.array(rows.ratings)[kept], (outputs, counts[kept])
        if not len(kept):
            raise InvalidInput("it has no responses to score")
        names, groups = numbered(rows.groups or [])
        observed = Observed(
            "choices" if rows.ratings is None else "ratings",
            model,
            candidates.tableaux,
            candidates.starts,
            np.bincount(*counted, minlength=candidates.starts[-1]).astype(float),
            outputs,
            values,
            counts[kept],
            (names, groups[kept]) if names else None,
            len(kept) > int(np.count_nonzero(counts)),
        )
        return observed.pooled() if rows.counts else observed

    def _of_counts(self, model: Model, tableaux: Tableaux, control: Control | None) -> Observed:
        candidates = Candidates(tableaux, model.source, control)
        frequencies = tableaux.frequencies.copy()
        if not tableaux.total_frequency:
            raise InvalidInput("it has no responses to score: every frequency is 0")
        totals = np.add.reduceat(frequencies, candidates.starts[:-1])
        kept, outputs = self._scored(candidates, np.arange(len(totals)), totals)
        return Observed(
            "choices",
            model,
            tableaux,
            candidates.starts,
            frequencies,
            outputs,
            frequencies[outputs] / totals[kept],
            totals[kept],
            None,
            len(kept) > int(np.count_nonzero(totals)),
        )

    def _scored(
        self,
        candidates: Candidates,
        items: Indices,
        counts: NDArray[np.float64],
        target: str | None = None,
    ) -> tuple[Indices, Indices]:
        """The rows that count, once for each output of their item to score, and those outputs."""
        rows, starts = np.flatnonzero(counts), candidates.starts
        if target := target or self.target:
            return rows, candidates.targets(target)[items[rows]]
        firsts, sizes = starts[items[rows]], np.diff(starts)[items[rows]]
        if len(rows) and sizes.max() <= 2:
            # The second says the same as the first, and would inflate every correlation.
            example = candidates.outputs[firsts[0]]
            self._notes.append(f"Scored each input's first candidate, such as '{example:.60}'.")
            return rows, firsts
        offsets = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return np.repeat(rows, sizes), np.repeat(firsts, sizes) + offsets
