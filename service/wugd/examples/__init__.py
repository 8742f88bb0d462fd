"""The grammars that come with wugd. Those with weights are also public models."""

from functools import cache
from pathlib import Path

from wugd.grammar import Grammar

_FOLDER = Path(__file__).parent
_FILES = {path.stem: path for path in sorted(_FOLDER.glob("*.toml"))}
# A bundled name hides a saved model's, so these have a prefix that few would choose.
_FILES |= {f"textbook-{path.stem}": path for path in sorted(_FOLDER.glob("textbook/*.toml"))}
NAMES = tuple(_FILES)


@cache
def grammar(name: str) -> Grammar:
    return Grammar(_FILES[name].read_text(encoding="utf-8"), name)
