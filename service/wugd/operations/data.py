"""How grammars and data come into a request."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from wugd import formats
from wugd._core import Tableaux
from wugd.errors import InvalidInput, at
from wugd.formats import Source, WordList
from wugd.grammar import Grammar
from wugd.messages import Message, Tableau, sent_as
from wugd.operations.base import Context
from wugd.tableaux import from_messages


class Word(Message):
    """An output that was observed for an input."""

    input: str
    output: str
    frequency: float = Field(1.0, ge=0)


class Data(Message):
    """A file's content, or tableaux, or observed words. Give one of the four."""

    text: str | None = None
    """A file's text."""
    content: bytes | None = None
    """A file's bytes; base64 in JSON."""
    tableaux: list[Tableau] = []
    """With `constraints` to name their violations, or with a grammar to count them."""
    words: list[Word] = []
    """For a grammar."""
    constraints: list[str] = []
    name: str = Field("data", max_length=255)
    """What to call it in messages."""
    encoding: str | None = None
    """The encoding of `content`, unless it is UTF-8, UTF-16 or Windows-1252."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        given = [self.text is not None, self.content is not None, self.tableaux, self.words]
        if sum(map(bool, given)) != 1:
            raise ValueError("give one of text, content, tableaux and words")
        return self

    def source(self) -> Source | None:
        content = self.content if self.text is None else self.text
        return None if content is None else Source(content, self.name, self.encoding)

    def word_list(self) -> WordList:
        rows = [(word.input, word.output, word.frequency) for word in self.words] or [
            (tableau.input, candidate.output, candidate.frequency or 0.0)
            for tableau in self.tableaux
            for candidate in tableau.candidates
        ]
        inputs, outputs, frequencies = map(list, zip(*rows, strict=True))
        return WordList(self.name, [], inputs, outputs=outputs, frequencies=frequencies)


class WithGrammar(Message):
    grammar: Annotated[str | Grammar | None, sent_as(str | None, Grammar)] = None
    """The name of a bundled grammar, or of a saved model that has one."""
    grammar_text: str | None = None
    """A grammar file's text."""

    def load_grammar(self, context: Context) -> Grammar | None:
        if self.grammar_text is None:
            return None if self.grammar is None else context.grammar(self.grammar)
        if self.grammar is not None:
            raise InvalidInput("give grammar or grammar_text, not both")
        return Grammar(self.grammar_text, "grammar_text")


class WithData(WithGrammar):
    data: Annotated[Data | Source | Tableaux, sent_as(Data, Source, Tableaux)]
    """Tableaux with their violations or, with a grammar, a word list."""
    own_candidates: bool = False
    """Take a word list's outputs as the only candidates, in place of generated ones."""

    @property
    def data_name(self) -> str:
        return "data" if isinstance(self.data, Tableaux) else self.data.name

    def load(self, context: Context) -> tuple[Tableaux, Grammar | None]:
        grammar, data = self.load_grammar(context), self.data
        if isinstance(data, Tableaux):
            if grammar and grammar.constraints != data.constraints:
                raise InvalidInput("the tableaux do not have the grammar's constraints")
            return data, grammar
        if isinstance(data, Data):
            data = data.source() or data
        if isinstance(data, Source):
            if grammar is None:
                return formats.read_tableaux(data), None
            words = formats.read_words(data, grammar.allomorphs)
            return grammar.observe(words, self.own_candidates, context.control), grammar
        if grammar is not None:
            own = self.own_candidates or bool(data.tableaux)
            return grammar.observe(data.word_list(), own, context.control), grammar
        with at(data.name):
            if data.words:
                raise InvalidInput("words need a grammar to count their violations")
            return from_messages(data.constraints, data.tableaux), None
