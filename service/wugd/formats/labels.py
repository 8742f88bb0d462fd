"""Labels that people type again and again, such as conditions, participants and factors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from wugd.messages import listing

# A form or a factor may well be "na" or "None", so only the capitals of R and Excel count.
MISSING_LABELS = {"", "NA", "N/A", "#N/A"}
# In codes such as p and P, SAMPA's ts and tS, or the contexts _n and _N, case is distinctive.
_CODE = re.compile(r".|[a-z][A-Z].?|@.|#?[^\W\d]?_[^\W\d]?#?")
# NFKC would narrow an East Asian keyboard's letters too, but also take tʰ for th.
_NARROW = {0xFEE0 + code: code for code in range(0x21, 0x7F)}


def one_spelling(cells: Sequence[str], times: Iterable[int], notes: list[str]) -> Sequence[str]:
    """Words that differ only in case or a final stop are one, spelled in the commonest way.

    Each cell stands for so many `times`. A note says what was merged.
    """
    keys = {cell: _key(cell) for cell in set(cells)}
    if len(set(keys.values())) == len(keys):
        return cells
    uses, usual = Counter[str](), dict[str, str]()
    for cell, copies in zip(cells, times, strict=False):
        uses[cell] += copies
    spelling = {cell: usual.setdefault(keys[cell], cell) for cell, _ in uses.most_common()}
    merged = [f"'{cell}' as '{to}'" for cell, to in spelling.items() if cell != to]
    notes.append(f"Read {listing(merged)}.")
    return [spelling[cell] for cell in cells]


def _key(cell: str) -> str:
    key = unicodedata.normalize("NFC", cell).translate(_NARROW)
    return key if _CODE.fullmatch(key) or key in MISSING_LABELS else key.casefold().rstrip(".")
