"""A model that is ready to predict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Self

from wugd import _core
from wugd._core import Control, Evaluator, MaxEnt, Predictions, Tableaux, nested_tableaux
from wugd.errors import InvalidInput, TooLarge, at
from wugd.frameworks import Framework, ranking_values
from wugd.grammar import LISTED_IN_RESULTS, SHORTLIST, Corpus, Grammar, few_for_each, words_of
from wugd.messages import ConstraintValues, Names, Tableau, listing, sent_as
from wugd.models.file import FORMAT_VERSION, ModelFile, Training
from wugd.models.hierarchy import Hierarchy, MeanRating
from wugd.models.names import Reference

if TYPE_CHECKING:
    from wugd.models.averaging import Harmonies

Given = Mapping[str, float | str]
"""By column: a level of a grouping, or a covariate's value."""

_NOTHING: Given = MappingProxyType({})
# Where inputs have more candidates than this, a hierarchical model uses its typical weights.
_MOST_AVERAGED = 200_000
_LISTED_FOR_SAMPLING = 256


@dataclass(frozen=True, eq=False)
class Model:
    """Weights by name. With a grammar it predicts any word; with tableaux, their inputs."""

    source: Grammar | Tableaux
    weights: Mapping[str, float]
    temperature: float = 1.0
    training: Training | None = None
    name: str = "model"
    version: int | None = None
    """Its version in the store, if it came from there."""
    public: bool = False
    framework: Framework = field(default_factory=Framework)
    hierarchy: Hierarchy | None = None
    """With one, the weights are those of a typical speaker and word."""
    _evaluator: MaxEnt | Evaluator = field(init=False, repr=False)

    def __post_init__(self) -> None:
        by_name = ConstraintValues.checked({"by_name": self.weights})
        weights = by_name.resolve_all(Names(self.source.constraints), "weights")
        object.__setattr__(
            self, "weights", dict(zip(self.source.constraints, weights, strict=True))
        )
        object.__setattr__(self, "_evaluator", self._evaluator_at(self.temperature))
        if isinstance(self.source, Grammar) and self.source.compiled.has_bases:
            source = self.source.evaluated_by(self.evaluator(self.temperature))
            object.__setattr__(self, "source", source)

    @classmethod
    def parse(cls, text: str, name: str) -> Self:
        """A model from an exported file, or from a grammar file that has weights."""
        if not is_model_file(text):
            return cls.of_grammar(Grammar(text, name).checked())
        with at(name):
            file = ModelFile.from_json(text)
            source = (
                Tableaux(file.tableaux)
                if file.tableaux
                else Grammar(file.grammar or "", lexicon=file.lexicon)
            )
            framework = Framework(**{key: getattr(file, key) for key in Framework.model_fields})
            return cls(
                source,
                file.weights,
                file.temperature,
                file.training,
                name,
                framework=framework,
                hierarchy=file.hierarchy,
            )

    @classmethod
    def of_grammar(cls, grammar: Grammar, public: bool = False) -> Self:
        if unweighted := [name for name in grammar.constraints if name not in grammar.weights]:
            raise InvalidInput(
                f"{grammar.name}: there is no weight for {listing(unweighted)}; "
                "give each constraint one, or fit the grammar to data"
            )
        name, framework = grammar.name, grammar.framework
        return cls(grammar, grammar.weights, name=name, public=public, framework=framework)

    @classmethod
    def of_ranking(cls, source: Grammar | Tableaux, ranking: str, name: str = "model") -> Self:
        """Under a ranking such as `A >> B, C`. A grammar takes any rule or library name in it."""
        if isinstance(source, Grammar):
            return replace(cls.of_grammar(source.ranked(ranking)), name=name)
        values = ranking_values(ranking, Names.of(source))
        return cls(source, values, name=name, framework=Framework(framework="strata"))

    def export(self) -> str:
        """One self-contained JSON file, at full precision."""
        grammar = self.source if isinstance(self.source, Grammar) else None
        file = ModelFile.model_construct(
            format="wugd-model",
            format_version=FORMAT_VERSION if self.hierarchy else 1,
            hierarchy=self.hierarchy,
            **dict(self.framework),
            weights=dict(self.weights),
            temperature=self.temperature,
            training=self.training,
            grammar=grammar.text if grammar else None,
            lexicon=grammar.lexicon if grammar else None,
            tableaux=self.source.columns() if isinstance(self.source, Tableaux) else None,
        )
        return file.model_dump_json(exclude_none=True, indent=2 if grammar else None) + "\n"

    @property
    def label(self) -> str:
        """Its name, with any version, as `L@2`."""
        return str(Reference(self.name, self.version))

    @property
    def grammar(self) -> Grammar:
        if not isinstance(self.source, Grammar):
            raise InvalidInput(f"{self.name} was fitted to tableaux alone, and has no grammar")
        return self.source

    def tableaux(
        self, inputs: Sequence[str], own: Sequence[Tableau], control: Control | None
    ) -> Tableaux:
        """The tableaux of bare inputs, and then of inputs that bring their own candidates."""
        source = self.source
        if isinstance(source, Tableaux):
            found = source.select(inputs, control)
        elif own and _have_violations(own):
            found = source.tableaux(inputs, (), control)
        else:
            return source.tableaux(inputs, own, control)
        return found.followed_by(nested_tableaux(source.constraints, own)) if own else found

    def predict(
        self,
        inputs: Sequence[str],
        own: Sequence[Tableau],
        temperature: float | None,
        top: int | None,
        control: Control | None,
        given: Given = _NOTHING,
    ) -> Predictions:
        """An input with very many candidates gets its `top` outputs in MaxEnt, else its winners."""
        source = self.source
        if self.has_derivations:
            return self.derive(inputs, own, temperature, top, control)[0]
        if self.hierarchy:
            is_of_strings = (
                isinstance(source, Grammar) and source.compiled.ignores_input and not own
            )
            make = partial(self.tableaux, inputs, own)
            if not is_of_strings and (listed := self._listed(make, control, bool(given))):
                return self.evaluate(listed, temperature, control, given)
        if isinstance(source, Grammar) and source.may_need_lattices and not _have_violations(own):
            words = words_of(inputs, own)
            if maxent := self.maxent(temperature):
                return source.compiled.predict(words, maxent, top or SHORTLIST, control)
            if any(map(source.compiled.is_one_string, inputs)):
                raise InvalidInput(f"{self.name}: a word's probability needs MaxEnt without noise")
            if self.framework.kind.has_losers:
                evaluator = self._evaluator_for(temperature)
                assert isinstance(evaluator, Evaluator)
                most = top or few_for_each(LISTED_IN_RESULTS, len(inputs) + len(own))
                # What is sampled for one word must not depend on the words that come with it.
                most = _LISTED_FOR_SAMPLING if self.framework.kind.noise else most
                return source.compiled.evaluate(words, evaluator, most, control)
        return self.evaluate(self.tableaux(inputs, own, control), temperature, control)

    @property
    def has_derivations(self) -> bool:
        return isinstance(self.source, Grammar) and self.source.has_derivations

    def derive(
        self,
        inputs: Sequence[str],
        own: Sequence[Tableau],
        temperature: float | None,
        top: int | None,
        control: Control | None,
    ) -> tuple[Predictions, list[dict[str, object]]]:
        """By steps or levels. With the likeliest derivation of each output."""
        evaluator = self.evaluator(temperature or self.temperature)
        return _core.derive(self.grammar.compiled, words_of(inputs, own), evaluator, top, control)

    def step_tableaux(
        self, inputs: Sequence[str], own: Sequence[Tableau], control: Control | None
    ) -> tuple[Tableaux, list[dict[str, object]]]:
        """A tableau for each step or level, with where it stands in its derivation."""
        evaluator = self.evaluator(self.temperature)
        return _core.step_tableaux(self.grammar.compiled, words_of(inputs, own), evaluator, control)

    def _listed(
        self,
        tableaux: Callable[[Control | None], Tableaux],
        control: Control | None,
        is_needed: bool,
    ) -> Tableaux | None:
        """None, unless they are needed, if the candidates are too many to average over."""
        has_lattices = isinstance(self.source, Grammar) and self.source.may_need_lattices
        if is_needed or not has_lattices or (control and control.budget < _MOST_AVERAGED):
            return tableaux(control)
        try:
            return tableaux(Control(budget=_MOST_AVERAGED))
        except TooLarge:
            return None

    def ratings(
        self, tableaux: Tableaux, temperature: float | None, given: Given
    ) -> list[MeanRating]:
        """Each output's mean, for a model that was fitted to ratings."""
        means = self._harmonies(tableaux, given).mean_ratings(temperature or self.temperature)
        sizes = zip(tableaux.inputs, tableaux.outputs_per_input, strict=True)
        rows = zip(
            (word for word, size in sizes for _ in range(size)),
            tableaux.outputs,
            means.tolist(),
            strict=True,
        )
        return [MeanRating(input=word, output=form, predicted=mean) for word, form, mean in rows]

    def _harmonies(self, tableaux: Tableaux, given: Given) -> "Harmonies":
        from wugd.models.averaging import Harmonies

        return Harmonies(
            self.hierarchy or Hierarchy(), self.weights, tableaux, given, self.temperature
        )

    def predict_json(self, request: bytes, control: Control | None) -> Predictions | None:
        """`predict` for `{"inputs": [...]}`, without a Python string for each; else None."""
        source = self.source
        if not isinstance(source, Grammar) or source.may_need_lattices:
            return None
        tableaux = source.compiled.tableaux_of_json(request, control)
        return None if tableaux is None else self.evaluate(tableaux, None, control)

    def predict_corpus(self, corpus: Corpus, control: Control | None) -> Predictions:
        """For a word list that is read by this model's grammar."""
        if self.has_derivations:
            return corpus.derive(self.evaluator(self.temperature), control)
        is_averaged = self.hierarchy and not corpus.grammar.compiled.ignores_input
        if is_averaged and (listed := self._listed(corpus.tableaux, control, False)):
            return self.evaluate(listed, None, control)
        if maxent := self.maxent():
            return corpus.predict(maxent, control)
        if self.framework.kind.has_losers:
            return corpus.evaluate(self.evaluator(self.temperature), control)
        return self.evaluate(corpus.tableaux(control), None, control)

    def maxent(self, temperature: float | None = None) -> MaxEnt | None:
        """None for any other framework, which cannot sum over a lattice."""
        evaluator = self._evaluator_for(temperature)
        return evaluator if isinstance(evaluator, MaxEnt) else None

    def evaluate(
        self,
        tableaux: Tableaux,
        temperature: float | None,
        control: Control | None,
        given: Given = _NOTHING,
    ) -> Predictions:
        """Predictions for tableaux that have this model's constraints, in its order."""
        if self.hierarchy:
            return self._harmonies(tableaux, given).probabilities(
                temperature or self.temperature, control
            )
        return self._evaluator_for(temperature).evaluate(tableaux, control)

    def evaluator(self, temperature: float) -> Evaluator:
        names = Names.of(self.source)
        return self.framework.evaluator(names, list(self.weights.values()), temperature)

    def _evaluator_for(self, temperature: float | None) -> MaxEnt | Evaluator:
        return self._evaluator if temperature is None else self._evaluator_at(temperature)

    def _evaluator_at(self, temperature: float) -> MaxEnt | Evaluator:
        if self.framework.is_plain_maxent:
            return MaxEnt(list(self.weights.values()), temperature)
        return self.evaluator(temperature)

    def on(self, tableaux: Tableaux) -> "Model":
        """The same weights, matched by name to the constraints of other tableaux."""
        names = Names.of(tableaux)
        weights = ConstraintValues(by_name=dict(self.weights)).resolve_all(names, self.name)
        by_name = dict(zip(names.full, weights, strict=True))
        return replace(self, source=tableaux, weights=by_name, training=None)


NamedModel = Annotated[str | Model, sent_as(str, Model)]
"""In a request: a name or, from a local caller, the model itself."""


def _have_violations(tableaux: Sequence[Tableau]) -> bool:
    return any(candidate.violations for tableau in tableaux for candidate in tableau.candidates)


def is_model_file(text: str) -> bool:
    """A model file is a JSON object, and no TOML file starts with a brace."""
    return text.lstrip().startswith("{")
