"""`--output`: a command's result as a file."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wugd.errors import InvalidInput

_PLAIN = ("json", "csv", "tsv", "otsoft")
_DRAWN_AS = {"maxent": "maxent", "hg": "hg", "ot": "ot", "strata": "ot"}
_SHARED = ("data", "grammar", "own_candidates", "weights", "weights_file", "temperature")


def check_output(output: str) -> None:
    """Before the work, refuse a path that cannot be written, or that the same command reads."""
    target = Path(output)
    try:
        if not target.absolute().parent.is_dir():
            raise InvalidInput(f"{output}: cannot write the file: there is no such folder")
        if target.is_dir():
            raise InvalidInput(f"{output}: cannot write the file: it is a folder")
    except OSError as error:
        raise InvalidInput(f"{output}: cannot write the file: {error.strerror}") from None
    words = (re.sub(r"^(--[^=]*=|-o)", "", word) for word in sys.argv[1:])
    if target.is_file() and sum(_is_file(word, target) for word in words) > 1:
        raise InvalidInput(f"{output}: this command also reads that file; write to another")


def _is_file(word: str, target: Path) -> bool:
    try:
        return target.samefile(word)
    except OSError:
        return False


def result_writer(output: str) -> Callable[[Any, Any], None]:
    """What writes a result, given its request. A path that cannot serve is refused at once."""
    from wugd.formats.writing import TYPESET, format_of, save
    from wugd.library import files
    from wugd.library.calls import call
    from wugd.library.calls import request as local_request
    from wugd.messages import decoded
    from wugd.operations import Context
    from wugd.operations.files.convert import convert
    from wugd.presentation.files import further_tables

    format = format_of(output)
    check_output(output)

    def write(request: Any, result: Any) -> None:
        asked = request.model_dump(include={"predictions"}, exclude_defaults=True)
        if hasattr(result, "typeset") and result.steps and format in TYPESET:
            files.write(result, output)
        elif hasattr(request, "for_typesetting") and format in TYPESET:
            call(convert, output=output, **request.for_typesetting(Context()))
        elif getattr(request, "comparative", False):
            files.write(result, output)
        elif hasattr(request, "generate"):
            call(convert, data=request.generate(Context()), output=output)
        elif format not in _PLAIN and (settings := _as_tableaux(request, result)):
            converting = local_request(convert, output=output, **settings)
            tables = [result.table("Weights")] if hasattr(result, "standard_errors") else []
            converting.add_tables(further_tables(tables, format))
            save(output, decoded(convert.run(converting, Context())).to_bytes())
        elif format != "json" and getattr(result, "weights", None) and "predictions" not in asked:
            # Predictions that were not asked for give way to what was learned.
            files.write(result.model_copy(update={"predictions": []}), output)
        else:
            files.write(result, output)

    return write


def _as_tableaux(request: Any, result: Any) -> dict[str, Any] | None:
    """How to convert the data under the grammar that was found or given, if it can be drawn."""
    # Cross-validation has weights too, but its result is its own table.
    if hasattr(result, "folds") or not hasattr(result, "predictions"):
        return None
    # No one tableau shows a grammar that varies by speaker, or that has derivations.
    grammar = getattr(request, "grammar", None)
    if getattr(result, "structure", None) or getattr(grammar, "has_derivations", False):
        return None
    # A ranking's weights number its strata, unless it has none and they are HG's.
    usual = "maxent" if not hasattr(result, "strata") else "strata" if result.strata else "hg"
    settings = {name: getattr(request, name, None) for name in _SHARED}
    settings["framework"] = _DRAWN_AS.get(getattr(request, "framework", usual))
    if ranking := getattr(request, "ranking", None):
        return settings | {"ranking": ranking, "framework": None} if settings["data"] else None
    if weights := getattr(result, "weights", None):
        settings["weights"] = weights
    elif not hasattr(request, "weights"):
        return None
    elif "framework" not in request.model_fields_set and request.grammar is not None:
        # If the grammar is a model, it has a framework of its own.
        return settings | {"framework": None}
    return settings if settings["data"] is not None and settings["framework"] else None
