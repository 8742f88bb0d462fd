"""How a set of languages comes into a request."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import PurePath
from typing import Annotated

from pydantic import Field, PrivateAttr

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge, at
from wugd.experiments.corpus import corpus_of
from wugd.formats import Source
from wugd.formats.languages import read_languages
from wugd.formats.praat import OtGrammar
from wugd.frameworks import Dominance
from wugd.grammar import Grammar
from wugd.messages import Message, sent_as
from wugd.operations.base import Context
from wugd.operations.inputs.data import Data, Noting, WithData, WithGrammar

MAX_LANGUAGES = 10_000
MAX_CANDIDATES = 20_000_000


class LanguageData(Message):
    data: Annotated[Data | Source | Tableaux, sent_as(Data, Source, Tableaux)]
    """Tableaux or, with a grammar, a word list. One with a column `language` holds several."""
    name: str | None = Field(None, min_length=1, max_length=255)
    """By default, the data's name without its folder and ending."""


class WithLanguages(WithGrammar, Noting):
    languages: list[LanguageData] = Field(min_length=1, max_length=MAX_LANGUAGES)
    """Tableaux or a word list for each. A word list with a column `language` holds several."""
    own_candidates: bool = False
    """Take a word list's outputs as the only candidates, in place of generated ones."""
    _loaded: dict[str, Tableaux] = PrivateAttr({})
    _readings: dict[str, WithData] = PrivateAttr({})

    def load(self, context: Context) -> dict[str, Tableaux]:
        """Each language's tableaux, by its name."""
        if not self._loaded:
            grammar = self.load_grammar(context)
            loaded: dict[str, Tableaux] = {}
            candidates = 0
            for language in self.languages:
                for name, tableaux in self._read(language, grammar, context):
                    if name in loaded:
                        raise InvalidInput(f"two languages are named '{name:.80}'; rename one")
                    loaded[name] = tableaux
                    candidates += tableaux.candidate_count
                    if len(loaded) > MAX_LANGUAGES or candidates > MAX_CANDIDATES:
                        raise TooLarge(
                            f"there may be at most {MAX_LANGUAGES:,} languages, "
                            f"with {MAX_CANDIDATES:,} candidates in all"
                        )
            self._loaded = loaded
        return self._loaded

    def rankings(self, language: str, given: list[Dominance] | None) -> list[Dominance] | None:
        """Once they are loaded: the a priori rankings, by default those of its Praat file."""
        return self._readings[language].rankings(given) if language in self._readings else given

    def praat(self, language: str) -> OtGrammar | None:
        """Once they are loaded: its grammar, if it is Praat's."""
        return self._readings[language].praat if language in self._readings else None

    def _read(
        self, language: LanguageData, grammar: Grammar | None, context: Context
    ) -> Iterator[tuple[str, Tableaux]]:
        one = WithData(data=language.data, grammar=grammar, own_candidates=self.own_candidates)
        source = one.source()
        several, notes = (
            read_languages(source, grammar.allomorphs) if grammar and source else ({}, [])
        )
        if grammar and several:
            self._notes += notes
            for name, words in several.items():
                with at_language(name):
                    corpus, notes = corpus_of(grammar, words, self.own_candidates, context.control)
                    self._notes += [f"{name}: {note}" for note in notes]
                    yield name, corpus.tableaux(context.control)
            return
        name = language.name or PurePath(one.data_name).stem
        with at_language(name):
            tableaux, _ = one.load(context)
        self._notes += [f"{name}: {note}" for note in one.notes]
        self._readings[name] = one
        yield name, tableaux


def at_language(name: str) -> AbstractContextManager[None]:
    return at(f"language '{name:.80}'")
