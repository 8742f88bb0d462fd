"""The grammars that come with wugd. Those with weights are also public models."""

from functools import cache
from pathlib import Path

from wugd.grammar import Grammar

_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
NAMES = tuple(_FILES)


@cache
def grammar(name: str) -> Grammar:
    return Grammar(_FILES[name].read_text(encoding="utf-8"), name)
