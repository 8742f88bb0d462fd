"""`wugd draw` and `report`."""

from typing import Annotated, Any

import typer

from wugd.cli import options, printing
from wugd.cli.output import check_output
from wugd.cli.pictures import check_report
from wugd.errors import InvalidInput, at

app = typer.Typer()


def _read_json(path: str) -> Any:
    from wugd.formats import Source
    from wugd.messages import parse_json

    text = Source.open(path).text()
    with at(path):
        return parse_json(text)


def _output(help: str) -> Any:
    return typer.Option("--output", "-o", metavar="FILE", help=help)


@app.command()
def draw(
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="JSON: a picture, a list, or a study's result."),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL",
            help="Draw its weights. Give two, for the second's against the first's.",
        ),
    ] = None,
    output: Annotated[str | None, _output("An .svg, .png or .pdf; by default, print SVG.")] = None,
    format: Annotated[
        str | None, typer.Option(metavar="svg|png|pdf", help="The format, with --json.")
    ] = None,
    width: Annotated[float | None, typer.Option(help="In inches.")] = None,
    height: Annotated[float | None, typer.Option(help="In inches.")] = None,
    dpi: Annotated[float | None, typer.Option(help="For PNG; by default 200.")] = None,
    as_json: options.Json = False,
) -> None:
    """Draw models' weights, or pictures that are held in a file."""
    from wugd.library.pictures import draw
    from wugd.operations.files.draw import DrawRequest

    if output:
        check_output(output)
    elif format in ("png", "pdf") and not as_json:
        raise InvalidInput(f"--format {format}: give --output, since it cannot be printed")
    pictures = []
    if file:
        found = _read_json(file)
        found = found.get("pictures", [found]) if isinstance(found, dict) else found
        with at(file):
            pictures = DrawRequest.checked({"pictures": found}).pictures
    sizes = {"width": width, "height": height, "dpi": dpi}
    result = draw(pictures, output, models=model or [], format=format, **sizes)
    printing.result(result, as_json, b"" if output else result.to_bytes())
    printing.warnings(result.warnings)


@app.command()
def report(
    operation: Annotated[str, typer.Argument(help="What gave the result, such as fit or study.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="What it printed with --json.")],
    output: Annotated[str | None, _output("An .html file; by default, print the page.")] = None,
    title: Annotated[str | None, typer.Option(help="The page's title.")] = None,
    as_json: options.Json = False,
) -> None:
    """Make one HTML page of a result that was kept as JSON."""
    from wugd.library.pictures import report

    if output:
        check_report(output)
    result = _read_json(file)
    with at(file):
        made = report(result, output, operation=operation, title=title)
    printing.result(made, as_json, b"" if output else made.html.encode())
