"""How words and phonotactic grammars come into a request."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import fsum
from typing import Annotated, Self

from pydantic import Field, PrivateAttr, model_validator

from wugd import _core, formats
from wugd._core import Control
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats import FeatureChart, Responses, Source, ucla
from wugd.formats.charts import MOST_IN_A_LANGUAGE
from wugd.formats.words import Forms, read_counted, read_labelled
from wugd.grammar import Grammar, ipa_chart, ipa_grammar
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

    @model_validator(mode="after")
    def _give_sheet_to_chart(self) -> Self:
        """A command has one `--sheet`. Where only the chart is in a workbook, it is the chart's."""
        if self.data and self.data.sheet and (features := getattr(self, "features", None)):
            words, chart = source_of(self.data), source_of(features)
            if chart.is_workbook and not words.is_workbook and not chart.sheet:
                self.data = replace(words, sheet=None)
                vars(self)["features"] = replace(chart, sheet=words.sheet)
        return self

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

    def load(self, context: Context, *lists: Forms) -> Model:
        """`lists` are all the words that it will be given."""
        if (self.model is None) == (self.ucla_grammar is None):
            raise InvalidInput("give one of model and ucla_grammar")
        if self.ucla_grammar is None:
            if self.features is not None or self.projections is not None:
                self._warnings = ["This model has its own chart and tiers; those given are unused."]
            return context.model(self.model or "")
        source = source_of(self.ucla_grammar)
        if self.features is None:
            raise InvalidInput(f"{source.name}: a UCLA grammar needs its chart, in --features")
        chart = _read_chart(source_of(self.features), lists)
        tiers = self.projections and ucla.read_projections(source_of(self.projections), chart)
        ngrams = ucla.read_ngrams(source, chart, tiers or [])
        if lists and len(chart.segments) > MOST_IN_A_LANGUAGE:
            # A class may not be empty, so each keeps a member.
            kept = set(_occurring(chart, source_of(self.features).name, lists).segments)
            for ngram in ngrams:
                for term in ngram.terms:
                    members = chart.matching(ngram.tier.values + term.values * (term != ucla.EDGE))
                    kept.update([] if members & kept else sorted(members, key=_plainest)[:1])
            chart = chart.only(kept)
        self._warnings = chart.warnings
        return Model.of_grammar(grammar_of(chart, ngrams, name=source.name))


def open_chart(source: Source, *lists: Forms) -> tuple[FeatureChart, Grammar]:
    """A chart to learn with, and the grammar that has nothing else.

    One language's chart is kept whole, since its unused segments are gaps to learn. One that is
    too large for that, as the IPA's is, keeps the segments that occur in these words."""
    chart = _read_chart(source, lists)
    if len(chart.segments) <= MOST_IN_A_LANGUAGE:
        with suppress(TooLarge):
            _core.natural_classes((bare := _bare(chart, source.name)).compiled)
            return chart, bare
    chart = _occurring(chart, source.name, lists)
    return chart, _bare(chart, source.name)


def chart_of_ipa(forms: Forms) -> tuple[FeatureChart, Grammar]:
    """The same from the built-in features, for the segments of some words."""
    # Where spaces divide the words, `ts` between them is one segment.
    is_spaced = any(" " in word for word in forms.forms)
    pieces = list(dict.fromkeys(piece for word in forms.forms for piece in word.split()))
    try:
        grammar = ipa_grammar(pieces) if is_spaced else ipa_grammar().widened(pieces)
        segmented(grammar, forms, None)
    except InvalidInput as error:
        cause = re.sub(
            r"^the built-in IPA: (line \d+, column \d+: )?|\n.*", "", str(error), flags=re.S
        )
        raise InvalidInput(
            f"{cause}; with no chart in features, the words must be in IPA"
        ) from None
    chart = ipa_chart(grammar)
    if not chart.features:
        raise InvalidInput(f"{forms.name}: the words need at least two different segments")
    return chart, _bare(chart, grammar.name)


def _plainest(segment: str) -> tuple[int, str]:
    return len(segment), segment


def _read_chart(source: Source, lists: Sequence[Forms]) -> FeatureChart:
    """The words show which way round it is."""
    return formats.read_chart(source, " ".join(w for it in lists for w in it.forms[:2000]).split())


def _bare(chart: FeatureChart, name: str) -> Grammar:
    with at(name):
        text = chart.as_grammar()
    return Grammar(text, name)


def _occurring(chart: FeatureChart, name: str, lists: Sequence[Forms]) -> FeatureChart:
    possible = chart.written_in(word for it in lists for word in it.forms)
    if not possible.segments:
        raise InvalidInput(f"{name}: none of its segments occurs in {lists[0].name}")
    bare = _bare(possible, name)
    used = set(" ".join(word for it in lists for word in segmented(bare, it, None)).split())
    names = zip(possible.segments, bare.compiled.segments, strict=True)
    return chart.only({written for written, read in names if read in used})


def mean_ratings(grammar: Grammar, table: Responses, control: Control | None) -> dict[str, float]:
    """By word, as `segmented` spells it."""
    by_word: dict[str, list[float]] = {}
    words = segmented(grammar, Forms(table.name, table.lines, table.items), control)
    for word, rating in zip(words, table.ratings or [], strict=True):
        by_word.setdefault(word, []).append(rating)
    return {word: fsum(ratings) / len(ratings) for word, ratings in by_word.items()}


def segmented(grammar: Grammar, forms: Forms, control: Control | None) -> list[str]:
    """Each form with a space between its segments, however it was spelled."""
    with at(forms.name):
        return _core.segment_words(grammar.compiled, forms.listed, control)
