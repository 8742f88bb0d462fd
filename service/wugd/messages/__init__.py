"""The pieces that requests and results are made of."""

from wugd.messages.base import Binary, Fault, M, Message, listing, parse_json, sent_as
from wugd.messages.column_use import ColumnUse, column_notes
from wugd.messages.constraints import ConstraintValues, Names, PerConstraint
from wugd.messages.lazy import Encoded, Lazy, building_many, decoded
from wugd.messages.option import Option
from wugd.messages.tableaux import Candidate, Outcome, Prediction, Tableau
from wugd.messages.values import finite, in_utc, iso_8601

__all__ = [
    "Binary",
    "Candidate",
    "ColumnUse",
    "ConstraintValues",
    "Encoded",
    "Fault",
    "Lazy",
    "M",
    "Message",
    "Names",
    "Option",
    "Outcome",
    "PerConstraint",
    "Prediction",
    "Tableau",
    "building_many",
    "column_notes",
    "decoded",
    "finite",
    "in_utc",
    "iso_8601",
    "listing",
    "parse_json",
    "sent_as",
]
