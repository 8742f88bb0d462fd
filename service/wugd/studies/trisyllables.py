"""Nazarov's learner and Yang's tolerance principle, for any lexicon of three-syllable words."""

import csv
import math
from collections import Counter
from collections.abc import Mapping
from itertools import product
from statistics import fmean

import wugd
from wugd.studies import table

WORDS = ["".join(word) for word in product("PT", repeat=3)]
"""P is a heavy syllable (paa), and T a light one (ta)."""
Lexicon = Mapping[tuple[str, int], float]
"""How many words have each shape and each stressed syllable, counted from 0."""


def stressed(word: str, syllable: int) -> str:
    syllables = [{"P": "paa", "T": "ta"}[letter] for letter in word]
    return "".join(["ˈ" * (at == syllable) + text for at, text in enumerate(syllables)])


def tolerated(items: float) -> float:
    """A rule over N items survives up to N / ln N exceptions (Yang 2016)."""
    return items / math.log(items) if items > 1 else 0


class Learner:
    """A grammar fitted to one lexicon, and its answers to the wug tests."""

    def __init__(
        self, lexicon: Lexicon, seed: int = 0, control: wugd.Control | None = None
    ) -> None:
        # The prior and the bias are the talk's, which are for eight words in all.
        scale = len(WORDS) / sum(lexicon.values())
        forms = {stressed(*word): count * scale for word, count in lexicon.items()}
        self.fit = wugd.fit(
            {"words": [{"input": it, "output": it, "frequency": n} for it, n in forms.items()]},
            "lexical-stress",
            sigma=math.sqrt(100_000),
            start=10,
            bias=0.035,
            restarts=20,
            seed=seed,
            control=control,
        )
        wugs = [stressed(word, syllable) for word in WORDS for syllable in range(3)]
        self._rates = table(wugd.predict(self.fit, wugs).predictions)

    def rate(self, word: str, underlying: int, surface: int) -> float:
        return self._rates[stressed(word, underlying), stressed(word, surface)]

    def qs_index(self) -> float:
        """How much more often a heavy penult than a light one takes the place of a final stress."""
        heavy, light = ([self.rate(w, 2, 1) for w in WORDS if w[1] == kind] for kind in "PT")
        return fmean(heavy) - fmean(light)


def read_english(source: wugd.Source) -> Lexicon:
    """The simple trisyllables of Moore-Cantwell's list."""
    places, lexicon = ["antepenult", "penult", "final"], Counter[tuple[str, int]]()
    try:
        for row in csv.DictReader(source.text().splitlines(), delimiter="\t"):
            if row["morphology"] == "simple" and row["syllStruct"].count(".") == 2:
                word = "".join("P" if row[f"{at}HLweight"] == "H" else "T" for at in places)
                lexicon[word, places.index(row["mainStress"])] += 1
    except (KeyError, ValueError) as error:
        raise wugd.InvalidInput(
            f"{source.name}: this is not Moore-Cantwell's list: {error}"
        ) from None
    return lexicon
