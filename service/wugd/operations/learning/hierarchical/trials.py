"""Single responses, each with its tableau and its cells in the columns that the model names."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress, repeat

import numpy as np
from numpy.typing import NDArray

from wugd import formats
from wugd._core import Control, Tableaux
from wugd.errors import InvalidInput, TooLarge, at
from wugd.experiments import choices
from wugd.experiments.corpus import ungenerated_option_notes
from wugd.formats import Responses, Source, WordList
from wugd.formats.further_columns import Column, read_further
from wugd.formats.headings import fold
from wugd.formats.labels import MISSING_LABELS, one_spelling
from wugd.formats.responses import kind_of, read_allomorph_counts
from wugd.grammar import Corpus, Grammar
from wugd.operations.base import Context
from wugd.operations.inputs.candidates import Candidates, Indices, numbered, offered
from wugd.operations.learning.hierarchical.options import Structure, WithTrials

FEWEST_PARTICIPANTS = 5
IMPLICIT = ("item", "input", "output")
"""These name the input or the output, where no column has the heading."""
_NO_NUMBER = ("n/a", "nan")


@dataclass
class Trials:
    name: str
    grammar: Grammar | None
    tableaux: Tableaux
    """Those of the trials, with how often each output was chosen or rated."""
    outputs: Indices
    counts: NDArray[np.float64]
    ratings: list[float] | None
    lines: Sequence[int]
    columns: dict[str, Column]
    """By their folded names."""
    notes: list[str]
    decimal: str | None = None

    @property
    def owners(self) -> Indices:
        """Each trial's tableau."""
        sizes = self.tableaux.outputs_per_input
        return np.repeat(np.arange(len(sizes)), sizes)[self.outputs]

    def column(self, name: str) -> Column:
        if (key := fold(name)) not in self.columns:
            if key not in IMPLICIT:
                raise InvalidInput(
                    f"{self.name}: there is no column '{name:.60}'; beside tableaux, give a table "
                    "of trials with --choices"
                )
            labels = self.tableaux.outputs if key == "output" else self.tableaux.inputs
            places = self.outputs if key == "output" else self.owners
            self.columns[key] = Column(key, list(map(labels.__getitem__, places.tolist())))
        return self.columns[key]

    @property
    def has_participants(self) -> bool:
        return _has_participants(self.columns, self.counts.tolist())


def _has_participants(columns: Mapping[str, Column], counts: Sequence[float] | None) -> bool:
    """Whether enough of them gave several responses for their variation to be estimated."""
    cells = columns["participant"].cells if "participant" in columns else []
    responses = Counter(cells)
    for cell, count in zip(cells, counts or (), strict=False):
        if count != 1:
            responses[cell] += int(count) - 1
    several = (count > 1 for cell, count in responses.items() if cell not in MISSING_LABELS)
    return sum(several) >= FEWEST_PARTICIPANTS


def wanted_columns(structure: Structure) -> list[str]:
    """With those of the default model, if it may apply."""
    may_default = not (structure.has_random_effects or structure.independent)
    return [*structure.named_columns, *["participant", "item"] * may_default]


def read_trials(
    request: WithTrials, table: Source | None, is_needed: bool, context: Context
) -> Trials | None:
    """None, unless they are needed, if the default is a plain fit."""
    grammar, control = request.load_grammar(context), context.control
    if table is None:
        if request.rating:
            raise InvalidInput(
                "rating: give the table of ratings as the data, with a grammar, or with --choices"
            )
        tableaux, grammar = request.load(context)
        return _of_frequencies(request.data_name, grammar, tableaux, request.notes)
    rows = _rows(table, request.rating, grammar)
    if rows is None:
        tableaux, grammar = request.load(context)
        return _of_frequencies(request.data_name, grammar, tableaux, request.notes)
    optional = {"participant", *IMPLICIT} - {*request.named_columns}
    optional |= {name for name in request.named_columns if fold(name) in IMPLICIT}
    columns = read_further(table, rows.lines, wanted_columns(request), optional)
    if not (is_needed or _has_participants(columns, rows.counts)):
        return None
    source: Grammar | Tableaux
    notes: list[str]
    if grammar and not request.choices and not grammar.compiled.waits_for_data:
        source, notes = grammar, []
    elif grammar and not request.choices and (corpus := request.corpus(context)):
        source, notes = corpus.grammar, []
    else:
        source, grammar = request.load(context)
        notes = request.notes
    if request.own_candidates and not request.choices and not rows.options and rows.outputs:
        heard = dict[str, dict[str, None]]()
        for word, output in zip(rows.items, rows.outputs, strict=True):
            heard.setdefault(word, {})[output] = None
        rows.options = [tuple(heard[word]) for word in rows.items]
    try:
        trials = of_responses(rows, columns, source, control)
    except TooLarge as error:
        if is_needed:
            raise TooLarge(f"{error}; a hierarchical fit lists every candidate") from None
        request.notes.append(
            "The candidates are too many for a hierarchical fit, so responses were treated as "
            "independent, and the errors are too small. `bootstrap` resamples participants."
        )
        return None
    return replace(
        trials, grammar=trials.grammar or grammar, notes=notes + trials.notes, decimal=table.decimal
    )


def _rows(table: Source, rating: str | None, grammar: Grammar | None) -> Responses | None:
    """None for a list of words alone, as phonotactic grammars take."""
    if rating:
        return formats.read_ratings(table, rating=rating)
    if grammar and kind_of(table) != "choice":
        words = formats.read_words(table, grammar.allomorphs)
        if words.counts:
            counts = {
                it: dict(zip(words.lines, own, strict=True)) for it, own in words.counts.items()
            }
            return read_allomorph_counts(table, counts, item=None, group=None, where={})
        if words.outputs is None:
            return None
        listed = words.lines, words.inputs, words.outputs, None, words.frequencies
        return Responses(table.name, *listed, None, "output", words.notes)
    return formats.read_choices(table)


def _of_frequencies(
    name: str, grammar: Grammar | None, tableaux: Tableaux, notes: list[str]
) -> Trials:
    if not tableaux.total_frequency:
        raise InvalidInput(f"{name}: no candidate has a frequency above 0")
    outputs = np.flatnonzero(tableaux.frequencies)
    counts = tableaux.frequencies[outputs]
    return Trials(name, grammar, tableaux, outputs, counts, None, [], {}, [*notes])


def of_responses(
    rows: Responses,
    named: Mapping[str, Column],
    source: Grammar | Tableaux,
    control: Control | None,
    has_lines: bool = True,
) -> Trials:
    """`named` has a cell for each row. A row with a blank one is left out. The rows' numbers are
    quoted only if they are the lines of a file."""
    columns, notes = {fold(name): it for name, it in named.items()}, list(rows.notes)
    is_kept = [True] * len(rows.lines)
    for heading, cells in {it.heading: it.cells for it in columns.values()}.items():
        if blanks := {it for it in set(cells) if it in MISSING_LABELS or it.lower() in _NO_NUMBER}:
            before = sum(is_kept)
            is_kept = [kept and it not in blanks for kept, it in zip(is_kept, cells, strict=True)]
            if blank := before - sum(is_kept):
                notes.append(f"Left out {blank:,} row{'s' * (blank > 1)} with no {heading}.")
    if not any(is_kept):
        raise InvalidInput(" ".join([f"{rows.name}: no row is left to fit.", *notes]))
    # Whatever rows the matching leaves out, their places follow the rest.
    places = list(map(str, compress(range(len(is_kept)), is_kept)))
    rows = replace(rows.keeping(is_kept), groups=places, notes=notes)
    with _placing(rows, source, has_lines):
        if rows.ratings is None:
            rows, candidates, items = offered(source, rows, control)
            tableaux = candidates.tableaux
            outputs = candidates.find_all(items, rows.outputs or [], rows.lines * has_lines)
            if rows.options and (whole := choices.matcher_for(source, rows.items, control)):
                shown = {word: candidates.candidates(word) for word in candidates.numbers}
                rows.notes += (
                    ungenerated_option_notes(shown, whole)
                    if shown.keys() <= whole.numbers.keys()
                    else []
                )
        else:
            tableaux, outputs = _rated(rows, source, control)
    counts = np.array(rows.counts, float) if rows.counts else np.ones(len(outputs))
    if not counts.any():
        raise InvalidInput(" ".join([f"{rows.name}: no response is left to fit.", *rows.notes]))
    tableaux = tableaux.with_frequencies(
        np.bincount(outputs, counts, len(tableaux.outputs)).tolist()
    )
    rows = rows.keeping((counts > 0).tolist())
    kept, notes = list(map(int, rows.groups or [])), list(rows.notes)
    for key, (heading, cells) in columns.items():
        own = cells if len(kept) == len(cells) else list(map(cells.__getitem__, kept))
        # In a word, case may be distinctive.
        spelled = own if own == rows.items else one_spelling(own, repeat(1), notes)
        columns[key] = Column(heading, list(spelled))
    grammar = source if isinstance(source, Grammar) else None
    outputs, counts = outputs[counts > 0], counts[counts > 0]
    notes = list(dict.fromkeys(notes))
    return Trials(
        rows.name,
        grammar,
        tableaux,
        outputs,
        counts,
        rows.ratings,
        rows.lines * has_lines,
        columns,
        notes,
    )


@contextmanager
def _placing(rows: Responses, source: Grammar | Tableaux, has_lines: bool) -> Iterator[None]:
    """Gives an error the file's name and, if a word is at fault, its line."""
    try:
        with at(rows.name):
            yield
    except TooLarge:
        raise
    except InvalidInput:
        if has_lines and isinstance(source, Grammar):
            Corpus(source, WordList(rows.name, rows.lines, rows.items)).evidence()
        raise


def _rated(
    rows: Responses, source: Grammar | Tableaux, control: Control | None
) -> tuple[Tableaux, Indices]:
    """Tableaux that have the rated forms, and each row's form in them."""
    if isinstance(source, Grammar) and (source.may_need_lattices or source.compiled.ignores_input):
        forms, outputs = numbered(list(zip(rows.items, rows.outputs or rows.items, strict=True)))
        return choices.tableaux(source, [(word, [form]) for word, form in forms], control), outputs
    candidates = Candidates.of(source, rows.items, control)
    items = candidates.tableaux_of(rows)
    if rows.outputs:
        return candidates.tableaux, candidates.find_all(items, rows.outputs, rows.lines)
    if allomorph := candidates.allomorph_in(rows.heading):
        return candidates.tableaux, candidates.targets(allomorph)[items]
    if len(candidates.outputs) > len(candidates.inputs):
        raise InvalidInput("say which form each row rates, in a column headed 'output'")
    return candidates.tableaux, candidates.starts[items]
