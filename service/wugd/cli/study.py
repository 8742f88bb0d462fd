"""`wugd study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.background import long
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print

if TYPE_CHECKING:
    from wugd.operations.study import Figure, StudyResult

app = typer.Typer()


@app.command()
@long
@pictured
def study(
    name: Annotated[str, typer.Argument(help="Such as hungarian or ranking.")],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Public data, in place of a download.")
    ] = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Replicate a published study, and print each figure beside the published one."""
    from wugd.operations.study import study

    run_and_print(study, _show_study, as_json, name=name, files=data, seed=seed)


def _show_study(result: "StudyResult") -> str:
    header = ["Holds", "Figure", "Value", "Published", "Expected", "Note"]
    checked = [figure.holds for figure in result.figures if figure.holds is not None]
    figures = tables.table(header, map(_row, result.figures), text_columns=len(header))
    return f"{result.about}\n\n{figures}\n\n{sum(checked)} of {len(checked)} figures hold."


def _row(figure: "Figure") -> list[str]:
    # A long ranking that is as expected need not be printed twice.
    is_repeated = isinstance(figure.value, str) and figure.value == figure.expected
    expected = "the same" if is_repeated else figure.expected
    cells = [figure.name, figure.value, figure.published, expected, figure.note]
    verdict = {True: "yes", False: "NO", None: ""}[figure.holds]
    return [verdict, *(f"{cell:.4g}" if isinstance(cell, float) else cell or "" for cell in cells)]
