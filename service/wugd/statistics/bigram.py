"""A smoothed bigram model of words: the baseline for a phonotactic grammar."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

_EDGE = "#"


class Bigram:
    """Each segment given the last, interpolated with add-one unigrams by Witten and Bell's rule.

    Words have spaces between their segments. `segments` are all that there could be.
    """

    def __init__(self, words: Iterable[str], counts: Iterable[float], segments: Sequence[str]):
        self._place = {symbol: n for n, symbol in enumerate([_EDGE, *segments])}
        seen = defaultdict[tuple[int, int], float](float)
        for word, count in zip(words, counts, strict=True):
            for pair in self._pairs(word):
                seen[pair] += count
        table = np.zeros((len(self._place),) * 2)
        for pair, count in seen.items():
            table[pair] = count
        self._is_seen = (table > 0).tolist()
        unigrams = (table.sum(axis=0) + 1) / (table.sum() + len(table))
        kinds = np.maximum((table > 0).sum(axis=1, keepdims=True), 1)
        self._steps = (table + kinds * unigrams) / (table.sum(axis=1, keepdims=True) + kinds)
        self._logs: list[list[float]] = np.log(self._steps).tolist()
        self._log_shares: dict[int, float] = {}

    def _pairs(self, word: str) -> Iterable[tuple[int, int]]:
        return pairwise([0, *map(self._place.__getitem__, word.split()), 0])

    def has_seen(self, word: str) -> bool:
        """Whether all its bigrams occur, those with the edges included."""
        return all(self._is_seen[a][b] for a, b in self._pairs(word))

    def log_probability(self, word: str) -> float:
        return sum(self._logs[a][b] for a, b in self._pairs(word))

    def given_length(self, word: str) -> float:
        """Its log probability among the strings of its length."""
        if (length := len(word.split())) not in self._log_shares:
            inner = np.linalg.matrix_power(self._steps[1:, 1:], length - 1)
            self._log_shares[length] = math.log(self._steps[0, 1:] @ inner @ self._steps[1:, 0])
        return self.log_probability(word) - self._log_shares[length]
