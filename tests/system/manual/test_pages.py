"""The README and the tutorial, followed from top to bottom in an empty folder.

A block under "Save this as `NAME`:" is written to that file, and `sh`, `console` and `python`
blocks are run. In the output that a `console` block shows, … stands for anything.
"""

import os
import re
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import matplotlib.font_manager  # Fills the cache now, lest a command announce that.
import pytest
from manual import PAGES, ROOT, blocks, exchanges
from running import Server

SERVES = re.compile(r"^(?:wugd serve|make run) *(?:#.*)?$", re.M)
# CI has built and installed wugd by the time that this runs.
INSTALLS = re.compile(r"^(?:make|source|pip|pipx|uv|git clone|cd wugd)\b.*$", re.M)


class Reader:
    """Someone with wugd and the system's tools on their path, and no settings."""

    def __init__(self, root, stack):
        self.folder, self.home, programs = root / "folder", root / "home", root / "bin"
        self.stack, self.addresses = stack, {}
        self.folder.mkdir()
        programs.mkdir()
        (programs / "wugd").symlink_to(Path(sysconfig.get_path("scripts"), "wugd"))
        # As on a terminal, where curl shows no progress beside its output.
        (root / ".curlrc").write_text("no-progress-meter")
        self.environment = {
            "CURL_HOME": str(root),
            "MPLCONFIGDIR": matplotlib.get_cachedir(),
            "PATH": f"{programs}:{os.defpath}",
            "WUGD_HOME": str(self.home),
            "LANG": "C.UTF-8",
            # Notes and results then come in the order that a terminal shows.
            "PYTHONUNBUFFERED": "1",
        }

    def follow(self, block):
        if named := re.search(r"Save\s+this\s+as\s+`(.+)`:$", block.lead):
            (self.folder / named[1]).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            self.run([sys.executable], block.text)
        elif block.language == "sh":
            self.type(block.text)
        elif block.language == "console":
            for command, shown in exchanges(block):
                printed = self.type(command)
                assert agrees(self.addressed(shown), printed), f"$ {command}\n{printed}"

    def type(self, script):
        before, *after = SERVES.split(script, maxsplit=1)
        printed = self.run(["sh", "-e"], INSTALLS.sub("", before))
        if not after:
            return printed
        if not self.addresses:
            server = self.stack.enter_context(Server(self.home, log=subprocess.DEVNULL))
            self.addresses = {"8000": server.url.partition("//")[2], "50051": server.grpc_address}
        return printed + self.type(*after)

    def addressed(self, text):
        """With this reader's own server in place of the usual ports."""
        usual = r"(?:localhost|127\.0\.0\.1):(8000|50051)"
        return re.sub(usual, lambda address: self.addresses[address[1]], text)

    def run(self, program, script):
        done = subprocess.run(
            [*program, "-c", self.addressed(script)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}"
        return done.stdout


def agrees(shown, printed):
    """But for layout, and for decimals past the tenth, which depend on the processor."""
    shown, printed = (re.sub(r"\s|(?<=\.\d{10})\d+", "", text) for text in (shown, printed))
    return bool(re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed))


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/pairs-tutorial.md"])
def test_the_page_runs_as_written(page, tmp_path):
    with ExitStack() as stack:
        reader = Reader(tmp_path, stack)
        for block in blocks(page):
            reader.follow(block)
        assert reader.addresses, "it never starts the service"

    text = " ".join(block.text for block in blocks(page))
    for name in re.findall(r"(?:--plot|--report|-o|>) (\w+\.\w+)", text):
        assert (reader.folder / name).stat().st_size


def opening(page):
    """Its blocks before the first heading under the title."""
    top = (ROOT / page).read_text(encoding="utf-8").partition("\n## ")[0]
    return [block for block in blocks(page) if block.text in top]


@pytest.mark.parametrize(
    "page", [it for it in PAGES[1:] if any(b.language == "console" for b in opening(it))]
)
def test_the_example_that_opens_a_page_runs_as_written(page, tmp_path):
    with ExitStack() as stack:
        reader = Reader(tmp_path, stack)
        for block in opening(page):
            reader.follow(block)
    for name in re.findall(r"--plot (\S+)", " ".join(block.text for block in opening(page))):
        assert (reader.folder / name).stat().st_size
