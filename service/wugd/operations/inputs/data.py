"""How grammars and data come into a request."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, PrivateAttr, model_validator

from wugd import examples, formats
from wugd._core import Tableaux, nested_tableaux
from wugd.errors import InvalidInput, at
from wugd.experiments.corpus import corpus_of
from wugd.formats import Reading, Source, WordList
from wugd.formats.constraints import Spread
from wugd.formats.praat import OtGrammar
from wugd.formats.tableaux import NO_COUNTS, is_praat, read_praat
from wugd.frameworks import Dominance
from wugd.grammar import Corpus, Grammar, Purpose
from wugd.messages import ConstraintValues, Message, Names, Option, PerConstraint, Tableau, sent_as
from wugd.models import Model
from wugd.operations.base import Context
from wugd.operations.inputs.reading import ReadingOptions


class Word(Message):
    """An output that was observed for an input."""

    input: str
    output: str
    frequency: float = Field(1.0, ge=0)


class File(ReadingOptions):
    """A file's content. Give one of `text` and `content`."""

    text: str | None = None
    """A file's text."""
    content: bytes | None = None
    """A file's bytes; base64 in JSON."""
    name: str = Field("data", max_length=255)
    """What to call it in messages."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.text is None) == (self.content is None):
            raise ValueError("give one of text and content")
        return self

    def source(self) -> Source:
        content = self.text or self.content or ""
        place = self.sheet, self.range
        return Source(content, self.name, self.encoding, self.decimal, *place, columns=self.columns)


Upload = Annotated[File | Source | None, sent_as(File | None, Source)]
"""A second file in a request, such as a prior."""
NeededFile = Annotated[File | Source, sent_as(File, Source)]


def source_of(upload: File | Source) -> Source:
    return upload if isinstance(upload, Source) else upload.source()


class Data(File):
    """A file's content, or tableaux, or observed words. Give one of the four."""

    tableaux: list[Tableau] = []
    """With `constraints` to name their violations, or with a grammar to count them."""
    words: list[Word] = []
    """For a grammar."""
    constraints: list[str] = []
    distribution: File | None = None
    """For a file of tableaux, their frequencies: a Praat PairDistribution or counted pairs."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        given = [self.text is not None, self.content is not None, self.tableaux, self.words]
        if sum(map(bool, given)) != 1:
            raise ValueError("give one of text, content, tableaux and words")
        if self.distribution and (self.tableaux or self.words):
            raise ValueError("a distribution goes with a file, in text or content")
        return self

    def source(self) -> Source:
        distribution = self.distribution.source() if self.distribution else None
        return replace(super().source(), distribution=distribution)

    def word_list(self) -> WordList:
        rows = [(word.input, word.output, word.frequency) for word in self.words] or [
            (tableau.input, candidate.output, candidate.frequency or 0.0)
            for tableau in self.tableaux
            for candidate in tableau.candidates
        ]
        inputs, outputs, frequencies = map(list, zip(*rows, strict=True))
        return WordList(self.name, [], inputs, outputs=outputs, frequencies=frequencies)


class WithGrammar(Message):
    grammar: Annotated[str | Grammar | Model | None, sent_as(str | None, Grammar, Model)] = None
    """The name of a bundled grammar, or of a saved model that has one."""
    grammar_text: Annotated[str | None, Option(hidden=True)] = None
    """A grammar file's text."""

    def load_grammar(self, context: Context) -> Grammar | None:
        if self.grammar_text is None:
            return None if self.grammar is None else context.grammar(self.grammar)
        if self.grammar is not None:
            raise InvalidInput("give grammar or grammar_text, not both")
        return Grammar(self.grammar_text, "grammar_text").checked()

    def keep_grammar(self, context: Context) -> Grammar | None:
        """Loads it once, for a request that needs no model's weights."""
        grammar = self.load_grammar(context)
        if self.grammar_text is not None or (grammar and grammar.has_derivations):
            self.grammar, self.grammar_text = grammar, None
        return grammar

    def grammar_model(self, context: Context) -> Model | None:
        """The model that `grammar` gives, if any. Its grammar's text may have other weights."""
        given = self.grammar
        if given is None or isinstance(given, Grammar) or given in examples.NAMES:
            return None
        return context.model(given)


class Noting(Message):
    """A request that keeps notes on how its files were read."""

    _notes: list[str] = PrivateAttr([])

    @property
    def notes(self) -> list[str]:
        """Once the data are read: what was assumed or left out."""
        return self._notes


class WithData(WithGrammar, Noting):
    data: Annotated[Data | Source | Tableaux, sent_as(Data, Source, Tableaux)]
    """Tableaux with their violations or, with a grammar, a word list."""
    own_candidates: bool = False
    """Take a word list's outputs as the only candidates, in place of generated ones."""

    _praat: OtGrammar | None = PrivateAttr(None)

    @property
    def praat(self) -> OtGrammar | None:
        """Once the data are read: their grammar, if they are Praat's."""
        return self._praat

    @property
    def data_name(self) -> str:
        return "data" if isinstance(self.data, Tableaux) else self.data.name

    def source(self) -> Source | None:
        """The data, if they are a file."""
        if isinstance(self.data, Data):
            return None if self.data.tableaux or self.data.words else self.data.source()
        return self.data if isinstance(self.data, Source) else None

    def load(self, context: Context) -> tuple[Tableaux, Grammar | None]:
        reading, grammar = self.read(context)
        return reading.tableaux, grammar

    def contenders(
        self, context: Context, listed_in_all: int, purpose: Purpose = "evaluating"
    ) -> tuple[Tableaux, Grammar | None, list[int]]:
        """For rankings and positive weights. The list has the tableaux that leave out losers."""
        if (corpus := self.corpus(context)) is None:
            return *self.load(context), []
        found = corpus.contenders(listed_in_all, purpose, context.control)
        return found.tableaux, corpus.grammar, found.partial

    def evidence(self, context: Context) -> Tableaux:
        """For batch fits alone, which sum over lattices where candidates are many."""
        corpus = self.corpus(context)
        return corpus.evidence(context.control) if corpus else self.load_counted(context)[0]

    def load_counted(self, context: Context) -> tuple[Tableaux, Grammar | None]:
        loaded = self.load(context)
        if NO_COUNTS in self._notes:
            raise InvalidInput(f"{self.data_name}: there are no observations to fit. {NO_COUNTS}")
        return loaded

    def rankings(self, given: list[Dominance] | None) -> list[Dominance] | None:
        """Once the data are read: the a priori rankings, by default those of their Praat file."""
        if given is not None or not (fixed := self._praat and self._praat.fixed_rankings):
            return given
        if (note := f"Kept to the file's fixed rankings ({len(fixed)}).") not in self._notes:
            self._notes.append(note)
        return [Dominance(higher=higher, lower=lower) for higher, lower in fixed]

    def corpus(self, context: Context) -> Corpus | None:
        """The data, if they are a word list for a grammar."""
        if isinstance(self.data, Tableaux) or (grammar := self.load_grammar(context)) is None:
            return None
        own = self.own_candidates or (isinstance(self.data, Data) and bool(self.data.tableaux))
        corpus, self._notes = corpus_of(grammar, self.word_list(grammar), own, context.control)
        return corpus

    def word_list(self, grammar: Grammar) -> WordList:
        if source := self.source():
            return formats.read_words(source, grammar.allomorphs)
        if not isinstance(self.data, Data):
            raise InvalidInput("data: give a word list, and not tableaux")
        return self.data.word_list()

    def read(self, context: Context, unmarked: bool = False) -> tuple[Reading, Grammar | None]:
        if corpus := self.corpus(context):
            return Reading(corpus.tableaux(context.control), "word list"), corpus.grammar
        grammar, source = self.load_grammar(context), self.source()
        if grammar is None and source is not None:
            reading = formats.read(source, context.control, unmarked=unmarked)
            place = f"Read cells {reading.range} of the sheet '{reading.sheet}'."
            self._notes = [*[place] * bool(reading.sheet), *reading.notes]
            self._praat = reading.praat
            return reading, None
        tableaux = self._tableaux(grammar)
        return Reading(tableaux, "word list" if grammar else None), grammar

    def _tableaux(self, grammar: Grammar | None) -> Tableaux:
        data = self.data
        if isinstance(data, Tableaux):
            if grammar and grammar.constraints != data.constraints:
                raise InvalidInput("the tableaux do not have the grammar's constraints")
            return data
        assert isinstance(data, Data)
        with at(data.name):
            if data.words:
                raise InvalidInput("words need a grammar to count their violations")
            return nested_tableaux(data.constraints, data.tableaux)


class WithChoices(WithData):
    choices: Upload = None
    """A row for each trial, with its input and choice, in place of the data's frequencies. With a
    grammar, the data may be this table."""

    def table_of_trials(self) -> Source | None:
        """The file that has the trials, if any can."""
        if self.choices:
            return source_of(self.choices)
        return None if self.grammar is None and self.grammar_text is None else self.source()


class WithGivenWeights(WithData):
    weights: PerConstraint | None = None
    """By default, those in the grammar file, or of the saved model that `grammar` names."""
    weights_file: Annotated[Upload, Option(hidden=True)] = None
    """Names and weights, in place of `weights`."""

    def praat_weights(self, names: Names) -> OtGrammar | None:
        """The Praat grammar that gives the weights, if any: their file, or else the data."""
        if self.weights is not None or self.weights_file is None:
            return self.praat if self.weights is None else None
        if not is_praat(source := source_of(self.weights_file)):
            return None
        own = read_praat(source)
        values = ConstraintValues(by_name=own.values).resolve_all(names, source.name)
        return replace(own, values=dict(zip(names.full, values, strict=True)))

    def given_weights(self, names: Names) -> list[float] | None:
        if self.weights_file is None:
            return None if self.weights is None else self.weights.resolve_all(names, "weights")
        if self.weights is not None:
            raise InvalidInput("give weights or weights_file, not both")
        source = source_of(self.weights_file)
        return ConstraintValues(by_name=formats.read_weights(source)).resolve_all(
            names, source.name
        )


class WithPrior(Message):
    prior: Upload = None
    """Rows of a constraint's name, its μ and its spread. `mu` and `sigma` fill in the rest."""
    prior_spread: Spread | None = None
    """What the prior's third column holds, unless its heading says."""

    def under_prior(
        self, names: Names, mu: ConstraintValues | None, sigma: ConstraintValues | None
    ) -> tuple[ConstraintValues | None, ConstraintValues | None]:
        """`mu` and `sigma` with the file's values, where they name no value of their own."""
        if self.prior is None:
            if self.prior_spread:
                raise InvalidInput("prior_spread describes a prior file, and none is given")
            return mu, sigma
        source = source_of(self.prior)
        prior = formats.read_prior(source, self.prior_spread)

        def merged(field: str, given: ConstraintValues, read: dict[str, float]) -> ConstraintValues:
            listed = ConstraintValues(by_name=read).resolve(names, source.name)
            own = given.resolve_own(names, field)
            pairs = [*zip(names.full, listed, strict=True), *zip(names.full, own, strict=True)]
            by_name = {name: value for name, value in pairs if value is not None}
            return ConstraintValues(default=given.default, by_name=by_name)

        unset = ConstraintValues()
        return merged("mu", mu or unset, prior.mu), merged("sigma", sigma or unset, prior.sigma)
