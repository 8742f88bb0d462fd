"""What the headings of columns mean, however they are capitalised or punctuated."""

import re
import unicodedata
from enum import StrEnum


class Role(StrEnum):
    """What a column holds. Rust reads the rows by these."""

    IGNORED = "ignored"
    EMPTY = "empty"
    """It has no heading, so a value in it is an error."""
    INPUT = "input"
    OUTPUT = "output"
    HIDDEN = "hidden"
    FREQUENCY = "frequency"
    TABLEAU_FREQUENCY = "tableau frequency"
    MULTIPLICITY = "multiplicity"
    MARKS = "marks"
    NUMBER = "number"


def fold(heading: str) -> str:
    return re.sub(r"[\s._:-]+", "", unicodedata.normalize("NFKC", heading).casefold())


def _meanings(words: dict[Role, str]) -> dict[str, Role]:
    return {word: role for role, listed in words.items() for word in listed.split()}


NOTES = {"lexeme", "gloss", "note", "notes", "comment", "comments", "remark", "remarks"}
COUNTS = {"frequency", "frequencies", "freq", "counts", "obsprob", "observed", "tokens", "winner"}
COUNTS |= {"probability", "proportion", "percent", "percentage", "%"}
"""Beside the column of frequencies, these say the same in another way."""
# These count in any column. Within a role, the first that a table has is taken.
_RESERVED = _meanings(
    {
        Role.INPUT: "input inputs underlyingform ur stem stems item items word words ngram",
        Role.OUTPUT: "output outputs candidate candidates cand surfaceform sr",
        Role.HIDDEN: "hidden hiddenstructure",
        Role.FREQUENCY: "frequency frequencies freq count counts obsprob targetp observed tokens "
        "winner probability proportion",
        Role.TABLEAU_FREQUENCY: "tabprob",
        Role.MULTIPLICITY: "multiplicity",
    }
)
# These could well name a constraint, so they count only right beside the reserved ones.
_BESIDE = _meanings(
    {
        Role.INPUT: "in underlying base lemma",
        Role.OUTPUT: "out surface form",
        Role.FREQUENCY: "n p obs prob opt optimum optimal",
        Role.HIDDEN: "hr",
    }
)


def find_roles(headings: list[str]) -> dict[int, Role]:
    """The columns that are not constraints, going by their headings."""
    folded = [fold(heading) for heading in headings]
    roles = {k: Role.IGNORED for k, word in enumerate(folded) if word in NOTES}
    if folded[:3] == ["word", "ur", "sr"]:
        # A word has several possible underlying forms, which the learner does not see.
        roles |= {0: Role.INPUT, 1: Role.HIDDEN}
    present = set(folded)
    for word, role in _RESERVED.items():
        if word in present and role not in roles.values():
            roles[folded.index(word)] = role
    for word, role in _BESIDE.items():
        if word in present and role not in roles.values():
            column = folded.index(word)
            if role == Role.INPUT or column - 1 in roles or column + 1 in roles:
                roles[column] = role
    return roles
