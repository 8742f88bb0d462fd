"""What the headings of columns mean, however they are capitalised or punctuated."""

import re
import unicodedata
from enum import StrEnum

from wugd.errors import InvalidInput


class Role(StrEnum):
    """The roles by which Rust reads a column's cells."""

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
    if heading.isascii() and (heading.isalnum() or not heading):
        return heading.lower()
    return re.sub(r"[\s._:-]+", "", unicodedata.normalize("NFKC", heading).casefold())


# Each role's headings, folded, with the preferred ones first. Those after a bar may well mean
# something else, such as a constraint, so a reader takes them only with further evidence.
_VOCABULARY = {
    "input": "input inputs underlyingform underlying ur stem stems item items word words ngram "
    "lemma | in base wug wugs nonword nonwords nonce nonces nonceword noncewords stimulus stimuli "
    "wordform wordforms form forms onset onsets",
    "output": "output outputs candidate candidates cand surfaceform sr derivative | out surface "
    "form",
    "hidden": "hidden hiddenstructure | hr",
    "frequency": "frequency frequencies freq count counts obsprob targetp observed tokens "
    "occurrences tokencount tokenfrequency winner probability proportion | n obs opt optimum "
    "optimal p prob",
    "tableau frequency": "tabprob",
    "multiplicity": "multiplicity",
    "transcription": "transcription pronunciation phonemes | ipa segments",
    "spelling": "spelling orthography",
    "language": "language languageid doculect",
    "choice": "choice optionchosen chosen responselabel | response answer",
    "rating": "rating meanrating judgment judgement acceptability | response",
    "versus": "",
    "participant": "participant participantid participantprivateid participantpublicid subject "
    "subjectid subj speaker who runid responseid",
    "group": "",
    "trial": "trial trialindex trialnumber ordernumberofitem",
    "response": "response buttonpressed keypress responses | answer keys clickedname",
    "options": "options choices optionorder buttons order",
    "rt": "rt reactiontime responsetime",
    "event": "trialtype zonetype responsetype parameter",
    "notes": "lexeme gloss note notes comment comments remark remarks",
    "other": "id row index year block session age length syllables localid parameterid "
    "conceptid cognacy cogid",
}
HEADINGS = {role: words.partition("|")[0].split() for role, words in _VOCABULARY.items()}
LOOSE_HEADINGS = {role: words.partition("|")[2].split() for role, words in _VOCABULARY.items()}
ROLE_OF = {word: role for role, words in HEADINGS.items() for word in words}
SHARES = {"obsprob", "targetp", "winner", "probability", "proportion", "percent", "percentage", "%"}
"""Beside a column of counts, these say the same in another way."""


def role_named(name: str) -> str:
    """A role goes by its name, or by any of its headings, such as `count`."""
    if re.fullmatch(r"option\d\d?", fold(name)):
        return fold(name)
    if role := {fold(role): role for role in HEADINGS}.get(fold(name)) or ROLE_OF.get(fold(name)):
        return role
    raise InvalidInput(f"columns: '{name:.60}' is no role; the roles are {', '.join(HEADINGS)}")
