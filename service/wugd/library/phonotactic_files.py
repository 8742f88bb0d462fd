"""From a local caller's grammar and words to a phonotactic request's fields."""

import re
from os import PathLike
from typing import Any, TypeAlias

from wugd.formats import Source
from wugd.library.calls import ModelLike, is_path
from wugd.models import Model

PhonotacticsLike: TypeAlias = ModelLike | Source


def fields(model: PhonotacticsLike | None, data: Any, **settings: Any) -> dict[str, Any]:
    """A request's fields, from whichever kind of model and of words is given."""
    if model is not None and (ucla := _as_ucla(model)):
        settings["ucla_grammar"] = ucla
    elif isinstance(model, Source):
        settings["model"] = Model.parse(model.text(), model.name)
    elif model is not None:
        settings["model"] = model
    return settings | ({"data": data} if is_file(data) else {"words": list(data)})


def is_file(words: Any) -> bool:
    """As opposed to the words themselves."""
    return isinstance(words, str | PathLike | Source | dict | None) or hasattr(words, "columns")


def _as_ucla(model: PhonotacticsLike) -> Source | None:
    """The file, unless it is one of wugd's own."""
    if isinstance(model, Model) or not (isinstance(model, Source) or is_path(model)):
        return None
    source = model if isinstance(model, Source) else Source.open(model)
    is_own = not source.is_workbook and re.search(r"\A\s*\{|(^|[\r\n])\s*wugd *=", source.text())
    return None if is_own else source
