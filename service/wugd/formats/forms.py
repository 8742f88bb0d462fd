"""Which of some forms an answer means, going by their letters alone."""

import re
import unicodedata
from collections.abc import Collection

# Boundaries, and the unseen marks that come with text written from right to left.
_UNSPOKEN = re.compile("[\\s.+\\-\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069]")


def letters(text: str) -> str:
    return _UNSPOKEN.sub("", unicodedata.normalize("NFC", text.casefold()))


def form_meant(
    answer: str, word: str, forms: Collection[str], is_typed: bool = False
) -> str | None:
    """The answer itself, or else in another case, or with the word that it is an affix of.

    Last comes the one form that ends or begins so, as where the stem changes. An answer that was
    typed may be anything, so it is never taken for a part of a form.
    """
    if answer in forms:
        return answer
    wanted, stem = letters(answer), letters(word)
    spelled = {form: letters(form) for form in forms}
    for meant in [wanted], [stem + wanted, wanted + stem]:
        if found := [form for form, own in spelled.items() if own in meant]:
            return found[0] if len(found) == 1 and wanted else None
    if is_typed or len(forms) < 2 or stem in wanted:
        return None
    # A stem may begin as the suffix does, so each edge counts only if it tells the forms apart.
    edges = (
        [form for form, own in spelled.items() if has(own, wanted)]
        for has in (str.endswith, str.startswith)
    )
    found = list({own[0] for own in edges if len(own) == 1})
    return found[0] if len(found) == 1 else None
