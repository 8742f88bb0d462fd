"""The unit that is resampled or held out: a token, an input or a participant."""

from collections.abc import Sequence
from itertools import repeat
from typing import ClassVar, Literal

import numpy as np

from wugd import formats
from wugd._core import Pool, Tableaux, outline
from wugd.errors import InvalidInput, at
from wugd.experiments.corpus import corpus_of, without_unmatched_answers
from wugd.formats import Source, WordList
from wugd.formats.participants import participant_heading
from wugd.operations.base import Context
from wugd.operations.inputs.candidates import Candidates
from wugd.operations.inputs.data import WithChoices
from wugd.operations.learning.settings import Refitting

Unit = Literal["token", "input", "participant"]

_MAX_TRIALS = 10_000_000


class Resampling(Refitting):
    _USUAL_UNIT: ClassVar[Unit] = "token"

    unit: Unit | None = None
    """By default the participant, if the data have several."""
    per_input: bool = False
    """Scale each tableau's frequencies to sum to 1. The unit is then the input."""
    participant: str = "participant"
    """In a table of trials, the heading of the participants' column, unless it is a usual one."""

    def chosen_unit(self, context: Context) -> Unit:
        """One participant's responses are not independent, so participants come first."""
        if self.unit is None:
            source = None if self._needs_inputs() else self.table_of_trials()
            heading = self._participant_heading(source) if source else None
            trials = formats.read_choices(source, group=heading) if source and heading else None
            has_several = trials and len(set(trials.groups or [])) > 1
            usual = "input" if self._needs_inputs() else self._USUAL_UNIT
            self.unit = "participant" if has_several else usual
        return self.unit

    def _needs_inputs(self) -> bool:
        return self.per_input

    def _participant_heading(self, source: Source) -> str | None:
        named = self.participant != Resampling.model_fields["participant"].default
        return self.participant if named else participant_heading(source)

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
            source = self.table_of_trials() if unit == "participant" else None
            heading = (self._participant_heading(source) or self.participant) if source else None
            tableaux, chosen = count_trials(self, context, may_sum, heading)
        with at(self.data_name):
            pool = Pool(tableaux, self.per_input, unit, list(chosen.values()))
        return tableaux, pool, list(chosen)


def count_trials(
    request: WithChoices, context: Context, may_sum: bool, heading: str | None = None
) -> tuple[Tableaux, dict[str, list[int]]]:
    """The tableaux with the trials' counts, and the outputs that each participant chose, if the
    `heading` of their column is given."""
    grammar, control = request.load_grammar(context), context.control
    if not (source := request.table_of_trials()):
        raise InvalidInput(
            "unit: participants come from a table with a row for each trial; give it as the "
            "data, with a grammar, or as choices, beside the tableaux"
        )
    trials = formats.read_choices(source, group=heading)
    counts = trials.counts or []
    if heading and (any(count % 1 for count in counts) or sum(counts) > _MAX_TRIALS):
        raise InvalidInput(
            f"{source.name}: participants need a row for each trial, or whole counts of at "
            f"most {_MAX_TRIALS:,} in all; or else give another unit"
        )
    counted = None
    if grammar and not request.choices:
        words = WordList(source.name, trials.lines, trials.items, trials=trials)
        corpus, _ = corpus_of(grammar, words, request.own_candidates, control)
        counted = corpus.evidence(control) if may_sum else corpus.tableaux(control)
    tableaux = request.load(context)[0] if counted is None else counted
    candidates = Candidates(outline(tableaux), grammar or tableaux, control)
    trials = without_unmatched_answers(trials, candidates)
    request._notes = [*request._notes, *trials.notes]
    with at(source.name):
        outputs = candidates.chosen(trials)
    chosen: dict[str, list[int]] = {}
    rows = zip(trials.groups or [], outputs.tolist(), trials.counts or repeat(1), strict=False)
    for participant, output, count in rows:
        if count:
            chosen.setdefault(participant, []).extend([output] * int(count))
    if counted is None:
        frequencies = np.bincount(outputs, trials.counts, len(candidates.outputs))
        counted = tableaux.with_frequencies(frequencies.tolist())
    return counted, chosen
