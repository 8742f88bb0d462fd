"""The unit that is resampled or held out: a token, an input or a participant."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from wugd import formats
from wugd._core import Pool, Tableaux, outline
from wugd.errors import InvalidInput, at
from wugd.experiments.choices import corpus_of, without_strays
from wugd.formats import WordList
from wugd.operations.base import Context
from wugd.operations.experiments.choices import Candidates
from wugd.operations.inputs.data import Upload, source_of
from wugd.operations.learning.fit import Refitting

Unit = Literal["token", "input", "participant"]


class Resampling(Refitting):
    unit: Unit | None = None
    per_input: bool = False
    """Scale each tableau's frequencies to sum to 1. The unit is then the input."""
    choices: Upload = None
    """A row for each trial, with its input and choice, in place of the data's frequencies. With
    a grammar and the unit `participant`, the data may be this table."""
    participant: str = "participant"
    """The heading of that table's column of participants."""

    def pool(
        self, unit: Unit, context: Context, may_sum: bool = True
    ) -> tuple[Tableaux, Pool, Sequence[str]]:
        """Also the participants' names, if they are the unit. Unless they `may_sum` over
        lattices, the tableaux list every candidate."""
        if self.per_input and unit != "input":
            raise InvalidInput(f"unit: per_input counts inputs, so the unit cannot be the {unit}")
        chosen: dict[str, list[int]] = {}
        if self.choices is None and unit != "participant":
            tableaux = self.evidence(context) if may_sum else self.load(context)[0]
        else:
            tableaux, chosen = self._trials(unit == "participant", may_sum, context)
        with at(self.data_name):
            pool = Pool(tableaux, self.per_input, unit, list(chosen.values()))
        return tableaux, pool, list(chosen)

    def _trials(
        self, by_participant: bool, may_sum: bool, context: Context
    ) -> tuple[Tableaux, dict[str, list[int]]]:
        grammar, control = self.load_grammar(context), context.control
        source = source_of(self.choices) if self.choices else grammar and self.source()
        if not source:
            raise InvalidInput(
                "unit: participants come from a table with a row for each trial; give it as the "
                "data, with a grammar, or as choices, beside the tableaux"
            )
        trials = formats.read_choices(source, group=self.participant if by_participant else None)
        if by_participant and set(trials.counts or []) - {1}:
            raise InvalidInput(
                f"{source.name}: it has counts, and participants need a row for each trial"
            )
        counted = None
        if grammar and not self.choices:
            words = WordList(source.name, trials.lines, trials.items, trials=trials)
            corpus, _ = corpus_of(grammar, words, self.own_candidates, control)
            counted = corpus.evidence(control) if may_sum else corpus.tableaux(control)
        tableaux = self.load(context)[0] if counted is None else counted
        candidates = Candidates(outline(tableaux), grammar or tableaux, control)
        trials = without_strays(trials, candidates)
        self._notes = [*self._notes, *trials.notes]
        with at(source.name):
            outputs = candidates.chosen(trials)
        chosen: dict[str, list[int]] = {}
        for participant, output in zip(trials.groups or [], outputs.tolist(), strict=False):
            chosen.setdefault(participant, []).append(output)
        if counted is None:
            frequencies = np.bincount(outputs, trials.counts, len(candidates.outputs))
            counted = tableaux.with_frequencies(frequencies.tolist())
        return counted, chosen
