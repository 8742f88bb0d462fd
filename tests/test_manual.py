"""The manual's links lead somewhere, and its command lines are ones that wugd takes."""

import re
import shlex
from itertools import pairwise, takewhile
from urllib.parse import unquote, urlsplit

import pytest
import typer
from manual import PAGES, ROOT, blocks, exchanges, tokens
from wugd.cli.commands import root


def links(page):
    inline = (child for token in tokens(page) for child in token.children or [])
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [link for link in map(urlsplit, filter(None, targets)) if not link.scheme]


def anchors(page):
    """As GitHub makes them of headings."""
    headings = (text.content for tag, text in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    def resolves(link):
        target = (ROOT / page).parent / unquote(link.path) if link.path else ROOT / page
        return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))

    assert [link.geturl() for link in links(page) if not resolves(link)] == []


def test_the_first_page_lists_every_page():
    listed = {f"docs/{link.path}" for link in links("docs/index.md")}
    assert set(PAGES) - listed == {"README.md", "docs/index.md"}


def command_lines(page):
    """The arguments of each `wugd`, also where it follows a setting, a pipe or `$(`."""
    lines = []
    for block in blocks(page):
        if block.language == "sh":
            lines += block.text.replace("\\\n", "").splitlines()
        elif block.language == "console":
            lines += (command for command, _ in exchanges(block))
    for line in lines:
        for start in re.finditer(r"(?:^|[|(;&]) *(?:\w+=\S* +)*wugd ", line):
            lexer = shlex.shlex(line[start.end() :], posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            yield list(takewhile(lambda word: word.strip("();<>|&"), lexer))


def parse(command, words):
    """Check the options, their types and the number of arguments, and run nothing."""
    while hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    try:
        command.make_context("wugd", list(words))
    except typer.Exit as answered:  # by --help or --version
        assert answered.exit_code == 0


@pytest.mark.parametrize("page", PAGES)
def test_command_lines_parse(page):
    for words in command_lines(page):
        try:
            parse(root, words)
        except Exception as error:
            pytest.fail(f"wugd {shlex.join(words)}: {error!r}")


@pytest.mark.parametrize(
    "line", ["fitt a", "models lst", "fit a --sigmaa 1", "fit", "serve --port x", "key extra"]
)
def test_a_wrong_command_line_would_be_caught(line):
    with pytest.raises(Exception, match=r"fitt|lst|No such option|Missing|valid integer|extra"):
        parse(root, line.split())
