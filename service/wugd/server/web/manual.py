"""The manual, from the installed package. `user-manual` is a link to the repository's docs/."""

import re
from asyncio import to_thread
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.responses import FileResponse, Response

from wugd.errors import NotFound
from wugd.operations import Operation
from wugd.server.web.request import PageRequest, url

if TYPE_CHECKING:
    from markdown_it.token import Token

_FOLDER = Path(__file__).with_name("user-manual")
# They name many commands, and explain none.
_OVERVIEWS = ("reference", "tutorial", "coming-from", "performance", "architecture", "results")


@cache
def _files() -> dict[str, Path]:
    return {path.name: path for path in sorted(_FOLDER.glob("*.*"))}


async def page(page_request: PageRequest) -> Response:
    name = page_request.request.path_params.get("page", "index.md")
    if (path := _files().get(name)) is None:
        raise NotFound("the manual has no such page")
    if path.suffix != ".md":
        return FileResponse(path)
    title, html = await to_thread(_rendered, path.read_text("utf-8"))
    return page_request.show("manual", title=title, html=html)


@cache
def page_about(operation: Operation[Any, Any]) -> str:
    """The page that uses its command most, or else its entry in the reference."""
    command = " ".join(operation.words)
    uses = {
        name: len(re.findall(rf"wugd {command}(?![\w-])", path.read_text("utf-8")))
        for name, path in _files().items()
        if path.suffix == ".md" and path.stem not in _OVERVIEWS
    }
    if operation.name == "fit":
        # Half of the pages begin with a fit.
        return "maxent.md"
    best = max(uses, key=uses.__getitem__, default="")
    return best if uses.get(best) else f"reference.md#{heading_anchor(command)}"


def _rendered(text: str) -> tuple[str, str]:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    text = without_source_links(text)
    tokens = markdown.parse(re.sub(r"\A<!--.*?-->", "", text))
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrs["id"] = heading_anchor(tokens[at + 1].content)
        elif token.type == "table_open":
            token.attrs["tabindex"] = "0"
        elif token.attrs.pop("style", None) == "text-align:right":
            token.attrs["class"] = "number"
        for child in token.children or []:
            _point_into_session(child)
    html: str = markdown.renderer.render(tokens, markdown.options, {})
    return tokens[1].content, html.replace("<pre>", '<pre tabindex="0">')


def _point_into_session(token: "Token") -> None:
    for key in token.attrs.keys() & {"href", "src"}:
        name, mark, anchor = str(token.attrs[key]).partition("#")
        if name in _files():
            token.attrs[key] = url("manual", name) + mark + anchor


def heading_anchor(heading: str, separator: str = "-") -> str:
    """As GitHub makes it, so that one link serves everywhere."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", separator)


def without_source_links(markdown: str) -> str:
    """Neither the package nor the site has the source code, so a link to it gives its path."""
    return re.sub(r"\[([^]]*)]\(\.\./([^)]*)\)", r"\1 (`\2`)", markdown)
