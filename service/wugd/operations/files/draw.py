"""Pictures as files, and any result as a report."""

from typing import Annotated, Any

from pydantic import Field

from wugd import plots
from wugd.errors import InvalidInput, at
from wugd.messages import Binary, Message, Option, decoded, sent_as
from wugd.models import Model, NamedModel
from wugd.operations import named_operation
from wugd.operations.base import Context, operation
from wugd.operations.grammars.models import ModelRequest, show_model
from wugd.plots import Picture
from wugd.plots.messages import MAX_PANELS, Format
from wugd.presentation import BaseResult, FileResult, cells


class DrawRequest(Message):
    pictures: Annotated[list[Picture], Option(hidden=True)] = Field([], max_length=MAX_PANELS)
    """Several become the panels of one sheet."""
    models: Annotated[list[NamedModel], Option("--model")] = Field([], max_length=2)
    """One name, to draw its weights or ranking; or two, for the second's against the first's."""
    format: Format = "svg"
    """The kind of file."""
    width: float | None = Field(None, ge=2, le=100)
    """In inches. By default, 5.6 for each column of panels."""
    height: float | None = Field(None, ge=1, le=100)
    """In inches."""
    dpi: float | None = Field(None, ge=30, le=1200)
    """For PNG, and for thousands of points otherwise. By default 200, or less on a huge sheet."""


class DrawResult(FileResult):
    text: str | None = None
    """An SVG."""
    content: Binary | None = None
    """A PNG or PDF; base64 in JSON."""
    warnings: list[str] = []

    def to_bytes(self) -> bytes:
        return self.content or (self.text or "").encode()


@operation(
    DrawRequest,
    DrawResult,
    rpc="PictureService/Draw",
    route="POST /v1/draw",
    command="draw",
    positional="pictures output",
)
def draw(request: DrawRequest, context: Context) -> DrawResult:
    """Draw pictures, such as a study's or a report's, as SVG, PNG or PDF."""
    from wugd.plots import drawing

    pictures = [*request.pictures, *_of_models(list(map(context.model, request.models)), context)]
    if not pictures:
        raise InvalidInput("there is nothing to draw: give pictures or models")
    drawn = drawing.draw(
        pictures, request.format, request.width, request.height, request.dpi, context.control
    )
    if request.format == "svg":
        return DrawResult(text=drawn.content.decode(), warnings=drawn.warnings)
    return DrawResult(content=drawn.content, warnings=drawn.warnings)


def _of_models(models: list[Model], context: Context) -> list[Picture]:
    if len(models) < 2:
        shown = (show_model.run(ModelRequest(model=model), context) for model in models)
        return [picture for it in shown for picture in decoded(it).all_pictures()]
    first, second = models
    return [plots.versus(first.weights, second.weights, x_label=first.label, y_label=second.label)]


class ReportRequest(Message):
    operation: str
    """The one that gave the result, such as fit or study."""
    result: Annotated[
        dict[str, Any] | BaseResult, sent_as(dict[str, Any], BaseResult), Option(hidden=True)
    ]
    """As it came. A job that has succeeded shows both of these fields."""
    title: str | None = Field(None, max_length=200)
    """The page's title."""
    fragment: bool = False
    """Give only what stands under the title, without styles, to set into a page of your own."""

    def loaded(self) -> BaseResult:
        if isinstance(self.result, BaseResult):
            return self.result
        kind: type[BaseResult] = named_operation(self.operation).result
        with at("result"):
            return kind.checked(self.result)


class ReportResult(FileResult):
    html: str
    """One page, which needs no other file and no network."""
    pictures: list[Picture] = []
    """Those on the page, for `draw`."""

    def to_bytes(self) -> bytes:
        return self.html.encode()


@operation(
    ReportRequest,
    ReportResult,
    rpc="PictureService/Report",
    route="POST /v1/report",
    command="report OPERATION",
    positional="result output",
)
def report(request: ReportRequest, context: Context) -> ReportResult:
    """Set out any operation's result as one HTML page, with its tables and pictures."""
    from wugd.presentation import report

    result = request.loaded()
    pictures = result.all_pictures()
    name = getattr(result, "name", None) or getattr(result, "data", None)
    title = request.title or cells.heading(request.operation) + (f": {name}" if name else "")
    shown = report.contents(result, pictures, context.control)
    html = report.fragment(shown) if request.fragment else report.page(title, shown)
    return ReportResult(html=html, pictures=pictures)
