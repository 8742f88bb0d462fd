"""Other programs' files, in and out.

There is one way in: decode (`source`), split into cells and find the table (`table`), recognise
the layout (`layout`), and make typed data. `writing` is the way out.
"""

from wugd.formats.charts import FeatureChart, read_chart
from wugd.formats.constraints import Prior, read_classes, read_prior, read_rankings, read_weights
from wugd.formats.responses import Responses, read_choices, read_ratings
from wugd.formats.source import Source
from wugd.formats.tableaux import Reading, read, read_tableaux
from wugd.formats.words import WordList, read_inputs, read_words

__all__ = [
    "FeatureChart",
    "Prior",
    "Reading",
    "Responses",
    "Source",
    "WordList",
    "read",
    "read_chart",
    "read_choices",
    "read_classes",
    "read_inputs",
    "read_prior",
    "read_rankings",
    "read_ratings",
    "read_tableaux",
    "read_weights",
    "read_words",
]
