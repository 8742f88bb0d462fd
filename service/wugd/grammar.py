"""A grammar file, compiled, and word lists as it reads them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from hashlib import sha256
from typing import Literal, NamedTuple

from wugd import _core
from wugd._core import Control, Evaluator, MaxEnt, Predictions, Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import FeatureChart, WordList
from wugd.frameworks import Framework
from wugd.messages import Names, Tableau
from wugd.messages.values import toml_value

USE_LISTED = "UseListed"
ALL_STRINGS = "∅"
"""With `gen.strings`, the input whose candidates they are."""
IPA_NOTE = "No feature chart was given, so the segments were read as IPA."
SHORTLIST = 10
"""How many outputs a prediction lists, where they are too many to list all."""
LISTED_IN_RESULTS = 1000
LISTED_FOR_LEARNERS = 200_000
"""About so many candidates are listed in all, where their contenders would serve as well."""
Purpose = Literal["evaluating", "learning", "ranking"]
"""Learning also needs the losers that only an observed output bounds. Finding one ranking, or one
set of weights, needs no loser that must lose if two others do."""


def few_for_each(listed_in_all: int, inputs: int) -> int:
    """An input with more candidates than this keeps only its contenders."""
    return min(max(listed_in_all // max(inputs, 1), 64), 4096, listed_in_all)


class Contenders(NamedTuple):
    tableaux: Tableaux
    partial: list[int]
    """The tableaux that leave out candidates."""
    asked: list[list[str | None]]
    """By tableau, its label for each output that was asked for, if it has one."""


class Grammar:
    """Generates any word's candidates and counts their violations. Immutable.

    A `lexicon` pairs known words with their stored forms, and adds the constraint UseListed.
    """

    def __init__(
        self, text: str, name: str = "grammar", lexicon: Iterable[tuple[str, str]] | None = None
    ) -> None:
        self.text = text
        self.name = name
        self.lexicon = None if lexicon is None else list(lexicon)
        with at(name):
            self.compiled = _core.Grammar(text, self.lexicon)
            self.framework = Framework.checked({"framework": self.compiled.framework or "maxent"})
            """The one that the file's weights are for."""
        self._evaluator: _core.Evaluator | None = None
        self.constraints = self.compiled.constraints
        self.short_names: Sequence[str] = ()
        self.warnings = self.compiled.warnings
        self.allomorphs = self.compiled.allomorphs
        self.may_need_lattices = self.compiled.may_need_lattices
        self.has_derivations = self.compiled.has_derivations
        """Whether it is serial or stratal."""
        self.inputs = self.compiled.inputs
        """The words for a command that is given none."""
        values = self.compiled.ranking_values or self.compiled.weights
        weights = zip(self.constraints, values, strict=True)
        self.weights = {name: weight for name, weight in weights if weight is not None}
        """The weights that the file gives, or its ranking as values from 1 upward."""

    def __repr__(self) -> str:
        return f"<Grammar {self.name}: {len(self.constraints)} constraints>"

    def __reduce__(self) -> tuple[type["Grammar"], tuple[object, ...]]:
        return Grammar, (self.text, self.name, self.lexicon)

    def checked(self) -> "Grammar":
        """For a file's text. In a saved model, a mistake stands with the weights that it got."""
        if mistake := self.compiled.mistake:
            raise InvalidInput(f"{self.name}: {mistake}")
        return self

    def ranked(self, ranking: str) -> "Grammar":
        """With a ranking, as `A >> B, C`, in place of the file's ranking or weights."""
        return self.rewritten(self.compiled.ranked_as(ranking, False))

    def inputs_or(self, given: Sequence[str]) -> Sequence[str]:
        """The words given, or else the file's own."""
        if not (given or self.inputs):
            raise InvalidInput(f"give at least one input, since {self.name} has no key inputs")
        return given or self.inputs

    def widened(self, words: Sequence[str]) -> "Grammar":
        """Under `ipa = "..."`, with the segments of these words too."""
        return self.rewritten(self.compiled.text_for((words, [])))

    def rewritten(self, text: str | None) -> "Grammar":
        if text is None:
            return self
        other = Grammar(text, self.name, self.lexicon)
        is_alike = other.constraints == self.constraints and other.weights == self.weights
        return other.evaluated_by(self._evaluator) if self._evaluator and is_alike else other

    def evaluated_by(self, evaluator: _core.Evaluator) -> "Grammar":
        """With a way to predict the output bases that data lack."""
        other = copy(self)
        other.compiled, other._evaluator = self.compiled.evaluated_by(evaluator), evaluator
        return other

    def extended(self, constraints: Mapping[str, Mapping[str, object]]) -> "Grammar":
        """With more constraints, each given as its keys in a grammar file."""
        tables = (
            f"\n[constraints.{toml_value(name)}]\n"
            + "".join(f"{key} = {toml_value(value)}\n" for key, value in keys.items())
            for name, keys in constraints.items()
        )
        text = self.text
        if (ranking := self.compiled.ranking) and constraints:
            text = self.compiled.ranked_as(f"{ranking} >> {', '.join(constraints)}", True)
        return self.rewritten(text + "".join(tables))

    def tableaux(
        self,
        inputs: Sequence[str],
        with_candidates: Sequence[Tableau] = (),
        control: Control | None = None,
    ) -> Tableaux:
        """A tableau for each input, and then for each input that brings its own candidates."""
        grammar, names = self, self.constraints
        if self.compiled.has_bases and not self._evaluator and len(self.weights) == len(names):
            values = list(self.weights.values())
            grammar = self.evaluated_by(self.framework.evaluator(Names(names), values, 1.0))
        return grammar.compiled.tableaux(words_of(inputs, with_candidates), control)

    def contenders(
        self,
        words: "_core._Inputs | _core._Words",
        most_listed: int,
        control: Control | None,
        *,
        evaluator: Evaluator | None = None,
        purpose: Purpose = "evaluating",
        asked: Sequence[str] = (),
    ) -> Contenders:
        """Tableaux in which an input with over `most_listed` candidates keeps those that can win.

        That is under the `evaluator`, or else under some ranking or positive weights. Outputs that
        are observed or `asked` for stay too.
        """
        plan: _core._Selection = {
            "most_listed": most_listed,
            "evaluator": evaluator,
            "with_losers": purpose != "evaluating",
            "without_entailed": purpose == "ranking",
            "asked": asked,
        }
        tableaux, selected = self.compiled.contenders(words, plan, control)
        partial = [number for number, (is_partial, _) in enumerate(selected) if is_partial]
        return Contenders(tableaux, partial, [labels for _, labels in selected])


def ipa_grammar(segments: Iterable[str] = ()) -> Grammar:
    """With no constraints. It has these segments, and takes in those of any words."""
    listed = toml_value(" ".join([*segments, "..."]))
    return Grammar(f"wugd = 1\nipa = {listed}\n[constraints]\n", "the built-in IPA")


def ipa_chart(grammar: Grammar) -> FeatureChart:
    """The segments of an `ipa_grammar`, with the features in which they differ."""
    terms = grammar.compiled.class_terms()
    members = dict(zip(terms, map(set, grammar.compiled.members(terms)), strict=True))
    segments = grammar.compiled.segments

    def value(segment: str, feature: str) -> str:
        return next((it for it in "+-" if segment in members[f"[{it}{feature}]"]), "0")

    features = (term[2:-1] for term in terms if term.startswith("[+"))
    features_in_use = [it for it in features if len({value(one, it) for one in segments}) > 1]
    rows = {one: "".join(value(one, it) for it in features_in_use) for one in segments}
    return FeatureChart(features_in_use, rows)


def words_of(inputs: Sequence[str], with_candidates: Sequence[Tableau]) -> "_core._Inputs":
    return inputs, [(own.input, [c.output for c in own.candidates]) for own in with_candidates]


class Corpus:
    """A word list with its grammar, which takes in its segments, morphemes and n-grams."""

    def __init__(self, grammar: Grammar, words: WordList, own_candidates: bool = False) -> None:
        if words.outputs is None and words.counts is None:
            if grammar.compiled.ignores_input:
                tokens = words.frequencies or [1.0] * len(words.inputs)
                words = replace(words, outputs=words.inputs, frequencies=tokens)
            elif own_candidates:
                raise InvalidInput(f"{words.name}: it lists no outputs to take as candidates")
        self._name = words.name
        self._words: _core._Words = {
            "unit": "line" if words.lines else "word",
            "numbers": words.lines or range(1, len(words.inputs) + 1),
            "inputs": words.inputs,
            "outputs": words.outputs,
            "frequencies": words.frequencies or [],
            "counts": list((words.counts or {}).items()),
            "own_candidates": own_candidates,
        }
        if grammar.compiled.has_open_inventory:
            grammar = grammar.rewritten(grammar.compiled.text_for(self._words))
        if grammar.compiled.waits_for_morphemes:
            grammar = grammar.rewritten(grammar.compiled.indexed_to(words.inputs))
        if grammar.compiled.waits_for_data:
            with at(words.name):
                text = grammar.compiled.attested_in(self._words)
            grammar = grammar.rewritten(text)
        self.grammar = grammar

    def tableaux(self, control: Control | None = None) -> Tableaux:
        """Every candidate of every input, with the list's frequencies."""
        with at(self._name):
            return self.grammar.compiled.tableaux(self._words, control)

    def contenders(
        self, listed_in_all: int, purpose: Purpose, control: Control | None
    ) -> Contenders:
        most = few_for_each(listed_in_all, len(self._words["inputs"]))
        with at(self._name):
            return self.grammar.contenders(self._words, most, control, purpose=purpose)

    def evidence(self, control: Control | None = None) -> Tableaux:
        """For a batch fit only: inputs with many candidates go beside the tableaux, as lattices."""
        with at(self._name):
            return self.grammar.compiled.evidence(self._words, control)

    def induce(
        self, settings: dict[str, object], control: Control | None
    ) -> "_core._FromTemplates":
        with at(self._name):
            return _core.induce_from_templates(
                self.grammar.compiled, self._words, settings, control
            )

    def predict(self, maxent: MaxEnt, control: Control | None = None) -> Predictions:
        with at(self._name):
            return self.grammar.compiled.predict(self._words, maxent, SHORTLIST, control)

    def evaluate(self, evaluator: Evaluator, control: Control | None = None) -> Predictions:
        """In any framework but MaxEnt."""
        most = few_for_each(LISTED_FOR_LEARNERS, len(self._words["inputs"]))
        with at(self._name):
            return self.grammar.compiled.evaluate(self._words, evaluator, most, control)

    def derive(self, evaluator: _core.Evaluator, control: Control | None) -> Predictions:
        with at(self._name):
            return _core.derive(self.grammar.compiled, self._words, evaluator, None, control)[0]

    def fit_derivations(
        self, settings: "_core._FitSettings", control: Control | None
    ) -> "_core._DerivedFit":
        with at(self._name):
            return _core.fit_derivations(self.grammar.compiled, self._words, settings, control)

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(self._words["inputs"]))

    def fingerprint(self) -> str:
        """SHA-256 of the words, for a grammar that has no one tableau for each."""
        words = self._words
        rows: list[object] = [words["inputs"], words["outputs"], words["frequencies"]]
        rows += filter(None, [words["counts"]])
        return sha256(json.dumps(rows).encode()).hexdigest()

    def under(self, grammar: Grammar) -> "Corpus":
        """The same words, for an extension of the grammar."""
        other = copy(self)
        other.grammar = grammar
        return other

    def environments(
        self, probing: Grammar, plan: "_core._SearchPlan", control: Control | None
    ) -> "_core.EnvironmentSearch":
        tableaux = self.tableaux(control)
        return _core.EnvironmentSearch(probing.compiled, self._words, tableaux, plan, control)

    def list_forms(self, control: Control | None = None) -> None:
        """Give the grammar a lexicon: each input with its most frequent output."""
        forms = self.evidence(control).most_frequent()
        self.grammar = Grammar(self.grammar.text, self.grammar.name, forms)
