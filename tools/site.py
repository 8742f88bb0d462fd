"""MkDocs hooks for `make docs`."""

import re
from pathlib import Path
from typing import Any

from wugd.server.web.manual import heading_anchor, without_source_links


def on_config(config: Any) -> None:
    """The menu follows the manual's first page, so that pages are listed once."""
    config["mdx_configs"]["toc"] = {"slugify": heading_anchor}
    index = Path(config["docs_dir"], "index.md").read_text("utf-8")
    parts = (part.partition("\n") for part in index.split("\n## ")[1:])
    config["nav"] = [
        {title: [{name: page} for name, page in re.findall(r"\[(.+?)]\((.+?\.md)\)", text)]}
        for title, _, text in parts
    ]


def on_page_markdown(markdown: str, **_: Any) -> str:
    return without_source_links(markdown)
