"""Run a replication, and set its figures beside the published ones."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Annotated

from pydantic_core import to_json

from wugd._core import Control
from wugd.downloads import Missing, download
from wugd.errors import InvalidInput
from wugd.formats import Source
from wugd.frameworks import Seed
from wugd.messages import Message, Option, listing, sent_as
from wugd.operations.base import Context, operation
from wugd.plots import Picture
from wugd.presentation import (
    BaseResult,
    Parts,
    Pictures,
    Row,
    Shown,
    Table,
    Text,
)

# Each is a module of `wugd.studies`, with a function `figures(setting)`.
NAMES = (
    "dutch",
    "hungarian",
    "turkish",
    "ranking",
    "frameworks",
    "lexical-stress",
    "listed-forms",
    "metrical-stress",
    "stress-bias",
    "english-onsets",
    "induction",
)


class StudyRequest(Message):
    name: str
    """Such as hungarian or ranking."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""
    files: Annotated[
        dict[str, bytes] | Path, sent_as(dict[str, bytes], Path), Option(hidden=True)
    ] = {}
    """Public data that wugd does not bundle, by name. Given none, a study downloads its own."""


class Figure(Message):
    name: str
    value: float | str
    """A number or a string."""
    published: float | str | None = None
    """The authors' figure, if they gave one."""
    expected: str | None = None
    """The band that the value must be in, from an independent implementation."""
    holds: bool | None = None
    """Whether it is in that band."""
    note: str | None = None


class StudyResult(BaseResult):
    name: str
    about: str
    """Whose study it is, and which parts are a reconstruction."""
    figures: list[Figure]
    warnings: list[str]
    pictures: list[Picture] = []

    def to_json(self) -> bytes:
        """Every figure has `published` and `holds`, if only as null."""
        fields = self.model_dump(mode="json", exclude_none=True)
        for figure, written in zip(self.figures, fields["figures"], strict=True):
            written |= {"published": figure.published, "holds": figure.holds}
        return to_json(fields, inf_nan_mode="null")

    def summary(self) -> str:
        checked = [figure.holds for figure in self.figures if figure.holds is not None]
        return f"{sum(checked)} of {len(checked)} figures hold."

    def present(self) -> Parts:
        def briefly(value: float | str) -> str:
            return value if isinstance(value, str) else f"{value:.4g}"

        def expected(row: Row) -> object:
            # A long ranking that is as expected need not be printed twice.
            return "the same" if row["value"] == row["expected"] else row["expected"]

        shown: Shown = {
            "Holds": ("holds", lambda holds: "yes" if holds else "NO"),
            "Figure": "name",
            "Value": ("value", briefly),
            "Published": ("published", briefly),
            "Expected": expected,
            "Note": "note",
        }
        yield Text(self.about)
        yield Table("Figures", self.figures, shown)

    def illustrate(self) -> Pictures:
        yield from self.pictures


@dataclass
class Setting:
    """What a study is given. It passes `control` to its long calls."""

    seed: int
    control: Control | None
    files: dict[str, bytes] | Path
    warnings: list[str] = field(default_factory=list)

    def file(self, name: str, part: str, optional: bool = False) -> Source | None:
        """A data file. Without it, the result warns that this part of the study was left out.

        A folder that lacks it is an error, unless it is `optional`.
        """
        if isinstance(self.files, Path) and not optional:
            return self.need(name)
        try:
            return self.need(name)
        except Missing as error:
            self.warnings.append(f"{part} was left out: {error}.")
            return None

    def need(self, name: str) -> Source:
        """A data file that the study cannot do without. If it was given none, it downloads it."""
        if isinstance(self.files, Path):
            if not (path := self.files / name).exists():
                raise Missing(f"{path}: cannot read the file: No such file or directory")
            return Source.open(path)
        if name in self.files:
            return Source(self.files[name], name)
        if self.files:
            raise Missing(f"it needs the data file {name}")
        return download(name, self.control)


@operation(
    StudyRequest,
    StudyResult,
    rpc="StudyService/Study",
    route="POST /v1/study",
    command="study NAME",
    long=True,
)
def study(request: StudyRequest, context: Context) -> StudyResult:
    """Replicate a published study, and give each figure beside the published one."""
    if request.name not in NAMES:
        raise InvalidInput(f"no study is named '{request.name:.80}'; there are {listing(NAMES)}")
    # Studies are programs on the library, which stands above the operations.
    module = import_module(f"wugd.studies.{request.name.replace('-', '_')}")
    setting = Setting(request.seed, context.control, request.files)
    found = list(module.figures(setting))
    figures = [it for it in found if isinstance(it, Figure)]
    pictures = [it for it in found if isinstance(it, Picture)]
    about = (module.__doc__ or "").strip()
    return StudyResult(
        name=request.name,
        about=about,
        figures=figures,
        warnings=setting.warnings,
        pictures=pictures,
    )
