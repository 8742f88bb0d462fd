"""MkDocs hooks for `make docs`."""

import re
from pathlib import Path
from typing import Any


def on_config(config: Any) -> None:
    """The menu follows the manual's first page, so that pages are listed once."""
    config["mdx_configs"]["toc"] = {"slugify": _anchor}
    index = Path(config["docs_dir"], "index.md").read_text("utf-8")
    parts = (part.partition("\n") for part in index.split("\n## ")[1:])
    config["nav"] = [
        {title: [{name: page} for name, page in re.findall(r"\[(.+?)]\((.+?\.md)\)", text)]}
        for title, _, text in parts
    ]


def _anchor(heading: str, separator: str) -> str:
    """As GitHub makes it, so that one link serves in both places."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", separator)


def on_page_markdown(markdown: str, **_: Any) -> str:
    """The site has no source code, so a link to it gives its path."""
    return re.sub(r"\[([^]]*)]\(\.\./([^)]*)\)", r"\1 (`\2`)", markdown)
