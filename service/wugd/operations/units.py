"""The unit that is resampled or held out: a token, an input or a participant."""

from collections.abc import Sequence
from itertools import repeat
from typing import Literal

from wugd import formats
from wugd._core import Pool, Tableaux
from wugd.errors import InvalidInput, at
from wugd.experiments.choices import corpus_of, without_strays
from wugd.formats import WordList
from wugd.operations.base import Context
from wugd.operations.choices import Candidates
from wugd.operations.data import Upload, source_of
from wugd.operations.fit import Refitting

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

    def pool(self, unit: Unit, context: Context) -> tuple[Tableaux, Pool, Sequence[str]]:
        """Also the participants' names, if they are the unit."""
        if self.per_input and unit != "input":
            raise InvalidInput(f"unit: per_input counts inputs, so the unit cannot be the {unit}")
        chosen: dict[str, list[int]] = {}
        if self.choices is None and unit != "participant":
            tableaux, _ = self.load(context)
        else:
            tableaux, chosen = self._trials(unit == "participant", context)
        with at(self.data_name):
            pool = Pool(tableaux, self.per_input, unit, list(chosen.values()))
        return tableaux, pool, list(chosen)

    def _trials(
        self, by_participant: bool, context: Context
    ) -> tuple[Tableaux, dict[str, list[int]]]:
        grammar = None if self.choices else self.load_grammar(context)
        source = source_of(self.choices) if self.choices else grammar and self.source()
        if not source:
            raise InvalidInput(
                "unit: participants come from a table with a row for each trial; give it as the "
                "data, with a grammar, or as choices, beside the tableaux"
            )
        trials = formats.read_choices(source, group=self.participant if by_participant else None)
        if grammar:
            words = WordList(source.name, trials.lines, trials.items, trials=trials)
            tableaux = corpus_of(grammar, words, False, context.control)[0].tableaux(
                context.control
            )
        else:
            tableaux, _ = self.load(context)
        candidates = Candidates(tableaux, grammar or tableaux, context.control)
        trials = without_strays(trials, candidates)
        self._notes = [*self._notes, *trials.notes]
        if by_participant and set(trials.counts or []) - {1}:
            raise InvalidInput(
                f"{source.name}: it has counts, and participants need a row for each trial"
            )
        with at(source.name):
            outputs = candidates.chosen(trials).tolist()
        frequencies, chosen = [0.0] * sum(tableaux.outputs_per_input), dict[str, list[int]]()
        for output, count in zip(outputs, trials.counts or repeat(1.0), strict=False):
            frequencies[output] += count
        for participant, output in zip(trials.groups or [], outputs, strict=False):
            chosen.setdefault(participant, []).append(output)
        return tableaux.with_frequencies(frequencies), chosen
