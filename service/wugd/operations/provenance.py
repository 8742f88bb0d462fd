"""What a result says of the request that it answers: its data and its settings."""

from collections.abc import Mapping
from pathlib import PureWindowsPath

from wugd.messages import ConstraintValues, Message

_DATA = ("data", "files", "languages", "experiment", "legal", "illegal")
# They change what is shown or kept, and not what is found.
_UNSAID = ("save", "public", "predictions", "diagram", "checkpoints", "words")
_LONGEST, _MOST = 200, 12


def provenance(request: Message) -> dict[str, object]:
    """The fields of an `Analysis`, but its columns."""
    fields, data, settings = type(request).model_fields, [], {}
    for name, value in vars(request).items():
        # As a flag, `keep` keeps draws. As a number, it is a setting of a learner.
        is_unsaid = name in _UNSAID or (name == "keep" and isinstance(value, bool))
        if is_unsaid or value in (None, fields[name].default, [], {}):
            continue
        if name in _DATA and not isinstance(value, bool):
            data.append(_text(value))
        else:
            settings[name] = "given" if name.endswith("_text") else _text(value)[:_LONGEST]
    return {"data": ", ".join(filter(None, data)) or None, "settings": settings}


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.10g}"
        case str() | int():
            return str(value)[:_LONGEST]
        case ConstraintValues():
            parts = value.default, value.in_order, value.by_name
            return ", ".join(_text(it) for it in parts if it not in (None, [], {}))
        case Mapping():
            return _text([f"{key}={_text(value[key])}" for key in list(value)[: _MOST + 1]])
        case list() | tuple():
            return ", ".join(map(_text, value[:_MOST])) + ", …" * (len(value) > _MOST)
    if name := getattr(value, "label", None) or getattr(value, "name", None):
        # This kind of path has folders in either style, and a result names none.
        return PureWindowsPath(name).name
    if isinstance(value, Message):
        # A dump would spell out the content of any file in it.
        fields = type(value).model_fields
        return " ".join(_text(it) for name, it in value if it != fields[name].default)
    return ""
