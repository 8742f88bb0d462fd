"""Held-out likelihood under the phonotactic learner's defaults, and with one setting changed.

Every fifth distinct word is held out. `python -m benchmarks.phonotactic_defaults all` tries the
changes too, which takes a few minutes.
"""

import sys
import zlib

import wugd

from benchmarks.languages import FILES, files
from benchmarks.timing import print_header, print_row

CHANGES = {
    "sigma": (1, 2, 10),
    "term_cost": (1, 3, 5, 10),
    "handicap": (1, 1.25, 2),
    "complements": (False,),
    "grams": (2,),
    "discover": (0, 1, 2),
    "tier_grams": (3,),
    "max_constraints": (100, 200),
    "selection": ("accuracy",),
}


def split(language: str) -> tuple[wugd.Source, wugd.Source]:
    words = wugd.read_words(files(language)[0])
    known, unseen = [], []
    for word in words.inputs:
        (known if zlib.crc32(word.encode()) % 5 else unseen).append(word)
    return wugd.Source("\n".join(known)), wugd.Source("\n".join(unseen))


# Onsets are too few to hold any out: their 55 kinds are all that English has.
SPLITS = {language: split(language) for language in FILES if language != "English onsets"}


def advantage(language: str, **settings: object) -> tuple[float, int]:
    """Over the smoothed bigram, in log probability per held-out word; and the constraints."""
    known, unseen = SPLITS[language]
    learned = wugd.learn_phonotactics(known, files(language)[1], **settings)
    found = wugd.evaluate_phonotactics(learned.model, known, held_out=unseen).held_out
    return found.grammar - found.bigram, len(learned.constraints)


def print_trial(name: str, **settings: object) -> None:
    found = [advantage(language, **settings) for language in SPLITS]
    mean = sum(lead for lead, _ in found) / len(found)
    print_row([name, *(f"{lead:+.3f} ({size})" for lead, size in found), f"{mean:+.3f}"])


if __name__ == "__main__":
    print_header("Setting", *SPLITS, "Mean")
    print_trial("Defaults")
    for name, values in CHANGES.items() if "all" in sys.argv else ():
        for value in values:
            print_trial(f"`{name}` = {value}", **{name: value})
