"""How words and phonotactic grammars come into a request."""

from dataclasses import replace
from math import fsum
from typing import Annotated

from pydantic import Field, PrivateAttr

from wugd import _core, formats
from wugd._core import Control
from wugd.errors import InvalidInput, at
from wugd.formats import FeatureChart, Responses, Source, ucla
from wugd.formats.words import Forms, read_counted, read_labelled
from wugd.grammar import Grammar
from wugd.messages import Message, Option, sent_as
from wugd.models import Model
from wugd.models.phonotactics import grammar_of
from wugd.operations.base import Context
from wugd.operations.inputs.data import Upload, source_of


class WithWords(Message):
    words: Annotated[list[str], Option("--word", value="WORD")] = Field(default_factory=list)
    """With spaces between all their segments, or with none."""
    data: Upload = None
    """A word list, in place of `words`."""

    def forms(self, counted: bool = False) -> Forms:
        """A file's second column holds counts, or else labels."""
        if bool(self.words) == (self.data is not None):
            raise InvalidInput("give one of words and data")
        if self.data is None:
            return Forms("words", [], self.words, [1.0] * len(self.words), [""] * len(self.words))
        return (read_counted if counted else read_labelled)(source_of(self.data))


class WithPhonotactics(Message):
    model: Annotated[str | Model | None, sent_as(str | None, Model)] = None
    """A saved name, or one version, as `L@2`."""
    ucla_grammar: Annotated[Upload, Option(hidden=True)] = None
    """A grammar file of the UCLA learner, in place of `model`."""
    features: Upload = None
    """Its feature chart."""
    projections: Upload = None
    """Its tiers."""
    _warnings: list[str] = PrivateAttr(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        """Once the grammar is loaded: those about a chart that came with it."""
        return self._warnings

    def load(self, context: Context, forms: Forms | None = None) -> Model:
        if (self.model is None) == (self.ucla_grammar is None):
            raise InvalidInput("give one of model and ucla_grammar")
        if self.ucla_grammar is None:
            if self.features is not None or self.projections is not None:
                self._warnings = ["This model has its own chart and tiers; those given are unused."]
            return context.model(self.model or "")
        source = source_of(self.ucla_grammar)
        if self.features is None:
            raise InvalidInput(f"{source.name}: a UCLA grammar needs its chart, in --features")
        chart, _ = open_chart(source_of(self.features), forms)
        self._warnings = chart.warnings
        tiers = self.projections and ucla.read_projections(source_of(self.projections), chart)
        ngrams = ucla.read_ngrams(source, chart, tiers or [])
        return Model.of_grammar(grammar_of(chart, ngrams, name=source.name))


def open_chart(source: Source, forms: Forms | None) -> tuple[FeatureChart, Grammar]:
    """A chart, and the grammar that has nothing else. The words show which way round it is."""
    chart = formats.read_chart(source, " ".join(forms.forms[:2000]).split() if forms else ())
    with at(source.name):
        text = chart.as_grammar()
    return chart, Grammar(text, source.name)


def mean_ratings(grammar: Grammar, table: Responses, control: Control | None) -> dict[str, float]:
    """By word, as `segmented` spells it."""
    by_word: dict[str, list[float]] = {}
    words = segmented(grammar, Forms(table.name, table.lines, table.items), control)
    for word, rating in zip(words, table.ratings or [], strict=True):
        by_word.setdefault(word, []).append(rating)
    return {word: fsum(ratings) / len(ratings) for word, ratings in by_word.items()}


def as_types(grammar: Grammar, forms: Forms, control: Control | None) -> Forms:
    """With a count of 1 where a word is first observed, and of 0 elsewhere."""
    seen, counts = set[str](), []
    for word, count in zip(segmented(grammar, forms, control), forms.counts, strict=True):
        counts.append(float(count > 0 and word not in seen))
        seen.update([word] if count > 0 else [])
    return replace(forms, counts=counts)


def segmented(grammar: Grammar, forms: Forms, control: Control | None) -> list[str]:
    """Each form with a space between its segments, however it was spelled."""
    with at(forms.name):
        return _core.segment_words(grammar.compiled, forms.listed, control)
