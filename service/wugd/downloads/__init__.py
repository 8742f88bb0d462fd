"""The public data that studies need, fetched once and kept under WUGD_HOME.

`sources.tsv` has a row for each file: its name in a `--data` folder, and the GitHub repository,
commit, path and SHA-256 of its source. Nothing else is ever fetched, whatever a request says.
"""

import csv
import logging
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from wugd._core import Control
from wugd.errors import InvalidInput
from wugd.formats import Source, read_choices, read_ratings, writing

_TIMEOUT_SECONDS = 10, 30
"""For connecting, and for each read."""


class Missing(InvalidInput):
    """A study's data file is not to be had."""


def sources() -> dict[str, dict[str, str]]:
    lines = (files(__name__) / "sources.tsv").read_text("utf-8").splitlines()
    return {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}


def download(name: str, control: Control | None = None) -> Source:
    """The file, from its source unless an earlier call kept it."""
    from wugd.settings import Settings

    def missing(cause: str) -> Missing:
        return Missing(
            f"the data file {name} {cause}; put it under that name in a folder, and give the "
            "folder as --data DIR (over REST and gRPC, send its content in files)"
        )

    if not (source := sources().get(name)):
        raise missing("has no source to download it from")
    settings = Settings.from_environment()
    # Under its checksum, so that a release with a newer source does not find the older file.
    kept = settings.private_home() / "data" / source["sha256"][:16] / Path(name).name
    if not kept.is_file():
        place = "/".join(source[part] for part in ("repository", "commit", "path"))
        if settings.downloads == "off":
            raise missing(f"is needed, and WUGD_DOWNLOADS is off (its source is {place})")
        (control or Control()).report("downloading", 0, None)
        url = f"{str(settings.downloads).rstrip('/')}/{quote(place)}"
        try:
            _fetch(url, source["sha256"], kept, _EXTRACTS.get(name))
        except (OSError, ValueError) as error:
            raise missing(f"could not be downloaded from {place}: {_cause(error)}") from None
    return Source(Source.open(kept).content, name)


def _fetch(url: str, sha256: str, kept: Path, extract: Callable[[Source], bytes] | None) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
    with TemporaryDirectory() as folder:
        path = pooch.retrieve(url, f"sha256:{sha256}", kept.name, folder, downloader=downloader)
        content = Path(path).read_bytes()
    kept.parent.mkdir(parents=True, exist_ok=True)
    writing.save(kept, extract(Source(content, "the workbook")) if extract else content)


def _cause(error: Exception) -> str:
    """Without the address, since a mirror's may hold a password and callers see this."""
    from requests import HTTPError, RequestException

    if isinstance(error, HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, RequestException):
        return "the server could not be reached, or stopped answering"
    if isinstance(error, OSError | InvalidInput):
        return str(error)
    return "what arrived has the wrong checksum"


def _survey(workbook: Source) -> bytes:
    """The workbook also has participants' personal details. Only these columns are taken."""
    workbook = replace(workbook, columns={"frequency": ""})
    trials = read_choices(workbook, item="stem", choice="option_chosen")
    columns = {"stem": trials.items, "option_chosen": trials.outputs or []}
    for heading in ("nak_rating", "nek_rating"):
        rated = read_ratings(workbook, item="stem", rating=heading)
        by_line = dict(zip(rated.lines, rated.ratings or [], strict=True))
        columns[heading] = [
            f"{by_line[line]:g}" if line in by_line else "" for line in trials.lines
        ]
    return writing.write_table(columns, "tsv")


_EXTRACTS = {"hungarian/kuzum99__HayesZurawSiptarLonde_webSurveyData.tsv": _survey}
