"""Run a replication, and set its figures beside the published ones."""

from pathlib import Path
from typing import Annotated

from pydantic_core import to_json

from wugd.errors import InvalidInput
from wugd.frameworks import Seed
from wugd.messages import Message, Option, listing, sent_as
from wugd.operations.base import Context, operation
from wugd.plots import Picture
from wugd.presentation import BaseResult, Parts, Pictures, Row, Shown, Table, Text
from wugd.studies import Figure, Setting


class StudyRequest(Message):
    name: str
    """Such as hungarian or ranking."""
    seed: Seed = 0
    """For the random numbers. The same seed gives the same result."""
    files: Annotated[
        dict[str, bytes] | Path, sent_as(dict[str, bytes], Path), Option(hidden=True)
    ] = {}
    """Public data that wugd does not bundle, by name. Given none, a study downloads its own."""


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
        def count(field: str) -> str:
            tested = [it for it in self.figures if getattr(it, field) is not None]
            passed = [it for it in tested if getattr(it, field)]
            weak = sum(bool(it.caveat) for it in passed)
            return f"{len(passed)} of {len(tested)}" + f" ({weak} with a caveat)" * bool(weak)

        published = f"Published claims, and figures to their last digit: {count('agrees')} agree."
        return f"{published} wugd's own bands: {count('holds')} hold."

    def present(self) -> Parts:
        def briefly(value: float | str) -> str:
            return value if isinstance(value, str) else f"{value:.4g}"

        def expected(row: Row) -> object:
            # A long ranking that is as expected need not be printed twice.
            return "the same" if row["value"] == row["expected"] else row["expected"]

        shown: Shown = {
            "Figure": "name",
            "Value": ("value", briefly),
            "Published": ("published", briefly),
            "Agrees": "agrees",
            "Our band": expected,
            "Inside": ("holds", lambda holds: "yes" if holds else "NO"),
            "Caveat": "caveat",
            "Note": "note",
        }
        yield Text(self.about)
        yield Table("Figures", self.figures, shown)

    def illustrate(self) -> Pictures:
        yield from self.pictures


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
    # Together they import most of the library.
    from wugd.studies.catalogue import STUDIES

    if (module := STUDIES.get(request.name)) is None:
        raise InvalidInput(
            f"no study is named '{request.name:.80}'; there are {listing([*STUDIES])}"
        )
    setting = Setting(request.seed, context.control, request.files)
    found = list(module.figures(setting))
    figures = [it.compared() for it in found if isinstance(it, Figure)]
    pictures = [it for it in found if isinstance(it, Picture)]
    about = (module.__doc__ or "").strip()
    return StudyResult(
        name=request.name,
        about=about,
        figures=figures,
        warnings=setting.warnings,
        pictures=pictures,
    )
