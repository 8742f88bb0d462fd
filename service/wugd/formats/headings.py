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
    return re.sub(r"[\s._-]+", "", unicodedata.normalize("NFKC", heading).casefold())


def _meanings(words: dict[Role, str]) -> dict[str, Role]:
    return {word: role for role, listed in words.items() for word in listed.split()}


# No constraint has one of these names, so they count in any column. Within a role, the first
# that a table has is taken.
RESERVED = _meanings(
    {
        Role.INPUT: "input inputs underlyingform ur stem stems item items word words",
        Role.OUTPUT: "output outputs candidate candidates cand surfaceform sr",
        Role.HIDDEN: "hidden hiddenstructure",
        Role.FREQUENCY: "frequency frequencies freq count counts obsprob targetp observed tokens "
        "probability proportion winner",
        Role.TABLEAU_FREQUENCY: "tabprob",
        Role.MULTIPLICITY: "multiplicity",
        Role.IGNORED: "lexeme gloss note notes comment comments remark remarks",
    }
)
# These could name a constraint, so they count only right beside the reserved ones.
BESIDE = _meanings(
    {
        Role.INPUT: "in underlying base lemma",
        Role.OUTPUT: "out surface form",
        Role.HIDDEN: "hr",
        Role.FREQUENCY: "n p obs prob opt optimum optimal",
    }
)
# Columns that a spreadsheet works out from the marks.
COMPUTED = {"harmony", "eh", "exph", "e^h", "exp(h)", "eharmony", "predicted"}
MAYBE_COMPUTED = {"h", "p", "z", "score", "prob", "probability"}


def find_roles(headings: list[str]) -> dict[int, Role]:
    """The columns that are not constraints, going by their headings."""
    folded = [fold(heading) for heading in headings]
    roles = {k: Role.IGNORED for k, word in enumerate(folded) if RESERVED.get(word) == Role.IGNORED}
    for word, role in RESERVED.items():
        if word in folded and role not in roles.values():
            roles[folded.index(word)] = role
    for role in (Role.INPUT, Role.OUTPUT, Role.HIDDEN, Role.FREQUENCY):
        for column, word in enumerate(folded):
            is_beside = column - 1 in roles or column + 1 in roles or role == Role.INPUT
            is_free = column not in roles and role not in roles.values()
            if BESIDE.get(word) == role and is_beside and is_free:
                roles[column] = role
    return roles
