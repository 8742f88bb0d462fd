"""Other programs' files, in and out.

There is one way in: decode (`source`), split into cells and find the table (`table`), recognise
the layout (`layout`), and make typed data.
"""

from wugd.formats.source import Source
from wugd.formats.tableaux import read_tableaux
from wugd.formats.words import WordList, read_words

__all__ = ["Source", "WordList", "read_tableaux", "read_words"]
