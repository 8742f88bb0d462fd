"""The README and docs/, parsed as Markdown."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]


class Block(NamedTuple):
    language: str
    text: str
    lead: str
    """The paragraph just above it, if there is one."""


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks(page):
    lead = ""
    for token in tokens(page):
        if token.type == "inline":
            lead = token.content
        elif token.type == "fence":
            yield Block(token.info, token.content, lead)
            lead = ""


def exchanges(block):
    """Each command of a console block, with the output that is shown for it."""
    for exchange in f"\n{block.text}".replace("\\\n", "").split("\n$ ")[1:]:
        command, _, shown = exchange.partition("\n")
        yield command, shown
