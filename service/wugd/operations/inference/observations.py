"""One set of observations, under models that each have constraints of their own."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from wugd._core import Tableaux
from wugd.errors import InvalidInput
from wugd.grammar import Corpus, Grammar
from wugd.messages import Names, listing
from wugd.models import Model
from wugd.operations.base import Context
from wugd.operations.inputs.data import WithData
from wugd.operations.inputs.labels import output_labels


@dataclass
class Observations:
    request: WithData
    context: Context

    def under(self, model: Model) -> Tableaux | Corpus:
        """The data with the model's constraints alone."""
        if isinstance(model.source, Tableaux):
            return self._in_tableaux(model, model.source)
        try:
            marked = None if self.request.load_grammar(self.context) else self._marked(model)
        except InvalidInput:
            marked = None  # The data are not tableaux, but its grammar may read them.
        return marked or self._by_grammar(model.source)

    @cached_property
    def _tableaux(self) -> Tableaux:
        return self.request.read(self.context, unmarked=True)[0].tableaux

    def _marked(self, model: Model) -> Tableaux | None:
        """With the violations that the data give, if they have all the model's constraints."""
        names = Names.of(self._tableaux)
        if not {*model.weights} <= {*names.full, *names.short}:
            return None
        kept = {names.position(constraint, model.label) for constraint in model.weights}
        return self._tableaux.keeping([k in kept for k in range(len(names.full))])

    def _by_grammar(self, grammar: Grammar) -> Tableaux | Corpus:
        own = self.request.model_copy(update={"grammar": grammar, "grammar_text": None})
        found = own.corpus(self.context) or own.load(self.context)[0]
        self.request.notes.extend(it for it in own.notes if it not in self.request.notes)
        return found

    def _in_tableaux(self, model: Model, own: Tableaux) -> Tableaux:
        observed, marked = _counts(self._tableaux), self._marked(model)
        if observed == _counts(own):
            # Two analyses of the same data may count one constraint in different ways.
            if marked and marked.fingerprint() != own.fingerprint():
                self.request.notes.append(f"{model.label} keeps the tableaux it was fitted to.")
            return own
        if marked:
            return marked
        pairs = list(output_labels(own))
        places = Counter(pairs)
        if lost := [f"{a} → {b}" for a, b in observed if places[a, b] != 1]:
            lacking = [it for it in model.weights if it not in self._tableaux.constraints]
            raise InvalidInput(
                f"models: {model.label} cannot be scored. The data have no violations of "
                f"{listing(lacking)}, and its own tableaux have no one row for {listing(lost)}"
            )
        return own.with_frequencies([observed.get(pair, 0.0) for pair in pairs])


def _counts(tableaux: Tableaux) -> dict[tuple[str, str], float]:
    counts: dict[tuple[str, str], float] = {}
    for pair, frequency in zip(output_labels(tableaux), tableaux.frequencies.tolist(), strict=True):
        if frequency:
            counts[pair] = counts.get(pair, 0.0) + frequency
    return counts
