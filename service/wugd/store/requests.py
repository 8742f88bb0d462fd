"""A request as JSON that stands alone, with the content of whatever a local caller had loaded.

Lists and scalars are written as they are. Anything else is an object whose one key names its kind.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from wugd._core import Tableaux
from wugd.errors import InvalidInput, TooLarge
from wugd.formats import Source
from wugd.grammar import Grammar
from wugd.messages import ConstraintValues, M, Message
from wugd.models import Model

_MAX_FOLDER_BYTES = 150_000_000


def dump(request: Message) -> str:
    return json.dumps(_stored(request), separators=(",", ":"))


def load(kind: type[M], text: str) -> M:
    return kind.checked(_loaded(json.loads(text)))


def _stored(value: Any) -> object:
    match value:
        case None | str() | int() | float():
            return value
        case list() | tuple():
            return list(map(_stored, value))
        case dict():
            return {"dict": [[key, _stored(item)] for key, item in value.items()]}
        case ConstraintValues():
            # With only the fields that were set, it could pass for numbers by name.
            return _stored(dict(value))
        case Message():
            return _stored({name: item for name, item in value if name in value.model_fields_set})
        case bytes():
            return {"bytes": b64encode(value).decode()}
        case Source():
            return {"source": [_stored(getattr(value, field.name)) for field in fields(value)]}
        case Tableaux():
            return {"tableaux": [value.columns()]}
        case Grammar():
            return {"grammar": [value.text, value.name, value.lexicon]}
        case Model():
            return {"model": [value.export(), value.name, value.version, value.public]}
        case Path():
            return _stored(_folder(value))
    raise TypeError(f"a job cannot store a {type(value).__name__}")


def _folder(folder: Path) -> dict[str, bytes | str]:
    """Its files by their names, since a worker may be on another machine."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder}: there is no such folder")
    files, size = {}, 0
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in name.parts):
            if (size := size + path.stat().st_size) > _MAX_FOLDER_BYTES:
                raise TooLarge(
                    f"{folder}: a job takes a copy of the folder, which may hold at most "
                    f"{_MAX_FOLDER_BYTES // 10**6} MB"
                )
            files[name.as_posix()] = Source.open(path).content
    return files


def _loaded(value: Any) -> Any:
    if isinstance(value, dict):
        [(kind, content)] = value.items()
        return _LOADERS[kind](content)
    return list(map(_loaded, value)) if isinstance(value, list) else value


def _grammar(text: str, name: str, lexicon: list[list[str]] | None) -> Grammar:
    return Grammar(text, name, None if lexicon is None else [(a, b) for a, b in lexicon])


def _model(text: str, name: str, version: int | None, public: bool) -> Model:
    return replace(Model.parse(text, name), version=version, public=public)


_LOADERS: dict[str, Callable[[Any], object]] = {
    "dict": lambda pairs: {key: _loaded(item) for key, item in pairs},
    "bytes": b64decode,
    "source": lambda content: Source(*_loaded(content)),
    "tableaux": lambda content: Tableaux(*content),
    "grammar": lambda content: _grammar(*content),
    "model": lambda content: _model(*content),
}
