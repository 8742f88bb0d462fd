"""Whether a form's count is evidence about its sounds, or only shows that it is a common word."""

import math
from collections import defaultdict
from dataclasses import replace

from wugd._core import Control
from wugd.errors import InvalidInput
from wugd.formats.words import Forms
from wugd.grammar import Grammar
from wugd.operations.induction.phonotactics.inputs import segmented
from wugd.operations.inputs.data import Noting
from wugd.statistics.bigram import Bigram

# Up to this mean count of a token's own form, repeats are a few homophones, and do no harm.
_FEW_REPEATS = 1.5
# Up to this multiple of the mean count, all are nearly equal, as in an artificial language.
_EVEN = 1.1
_TOLERANCE = math.log(2)
# In CMUdict, the model misses at most half of the onsets, codas, rhymes or medial clusters. Given
# Zipfian counts, it misses at least 64% of CVC words, and nearly all words of any shape.
_MOST_MISSED = 0.6


class Counting(Noting):
    """By default, counts are used only if the sounds of the forms predict them, as with onsets."""

    types: bool = False
    """Count each distinct word once, whatever its counts and repeats."""
    by_frequency: bool = False
    """Take every count and repeat as an observation, even if they look like token frequencies."""

    def counted(self, grammar: Grammar, forms: Forms, control: Control | None) -> Forms:
        if self.types and self.by_frequency:
            raise InvalidInput("give types or by_frequency, not both")
        if self.by_frequency:
            return forms
        words = segmented(grammar, forms, control)
        if not self.types:
            if not are_token_frequencies(words, forms.counts, grammar.compiled.segments):
                return forms
            self._notes.append(
                f"Each distinct word of {forms.name} counts once, since its counts look like token "
                "frequencies. To use them, give --by-frequency."
            )
        return as_types(forms, words)


def as_types(forms: Forms, words: list[str]) -> Forms:
    """With a count of 1 where a word is first observed, and of 0 elsewhere."""
    seen, counts = set[str](), []
    for word, count in zip(words, forms.counts, strict=True):
        counts.append(float(count > 0 and word not in seen))
        seen.update([word] if count > 0 else [])
    return replace(forms, counts=counts)


def are_token_frequencies(words: list[str], counts: list[float], segments: list[str]) -> bool:
    """Whether a bigram model of the list misses most forms' counts by more than a factor of 2.

    An onset is common because its sounds are good, so such a model predicts its count. Words fill
    little of the space of strings, and are repeated for their meanings."""
    by_word, by_length = defaultdict[str, float](float), defaultdict[int, float](float)
    for word, count in zip(words, counts, strict=True):
        if count > 0:
            by_word[word] += count
            by_length[word.count(" ")] += count
    total, squares = sum(by_word.values()), sum(it * it for it in by_word.values())
    if squares <= _FEW_REPEATS * total or squares * len(by_word) <= _EVEN * total * total:
        return False
    bigram = Bigram(by_word, by_word.values(), segments)
    missed = sum(
        abs(math.log(count / by_length[word.count(" ")]) - bigram.given_length(word)) > _TOLERANCE
        for word, count in by_word.items()
    )
    return missed > _MOST_MISSED * len(by_word)
