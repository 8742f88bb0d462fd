"""`wugd inspect` and `wugd convert`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wugd.cli import options, printing, tables
from wugd.cli.data import Data, PriorSpread, reads_data
from wugd.cli.output import check_output
from wugd.cli.running import progress_bar, run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.files.inspect import InspectResult

app = typer.Typer()


@app.command()
@reads_data
def inspect(
    data: Data,
    grammar: options.GrammarName = None,
    kind: Annotated[
        Literal["tableaux", "words", "chart", "prior", "weights", "classes", "rankings", "grammar"]
        | None,
        typer.Option(help="What the file is, where its content does not show it."),
    ] = None,
    prior_spread: PriorSpread = None,
    own_candidates: options.OwnCandidates = False,
    as_json: options.Json = False,
) -> None:
    """Say what a file holds and how it was read."""
    from wugd.operations.files.inspect import inspect

    run_and_print(
        inspect,
        _show,
        as_json,
        data=data,
        grammar=grammar,
        kind=kind,
        prior_spread=prior_spread,
        own_candidates=own_candidates,
    )


def _show(result: "InspectResult") -> str:
    def total(frequency: float | None) -> str | None:
        return None if frequency is None else f"{frequency:.10g}"

    summary = {
        "Kind": f"{result.kind} ({result.layout})" if result.layout else result.kind,
        "Sheet": result.sheet,
        "Range": result.range,
        "Inputs": result.inputs,
        "Candidates": result.candidates,
        "Overt forms": result.outputs,
        "Total frequency": total(result.total_frequency),
        "Scaled by tab.prob": total(result.weighted_frequency),
    }
    parts = [tables.facts(summary)]
    if result.constraints:
        about: dict[str, Mapping[str, object]] = {
            "Weight": result.weights,
            "μ": result.mu,
            "σ": result.sigma,
            "Class": result.classes,
        }
        given = {title: values for title, values in about.items() if values}
        rows = (
            [name, *(str(v.get(name, "")) for v in given.values())] for name in result.constraints
        )
        parts.append(tables.table(["Constraint", *given], rows))
    if result.segments:
        chart = ([segment, *values] for segment, values in result.segments.items())
        parts.append(tables.table(["Segment", *result.features], chart))
    return "\n\n".join(filter(None, [*parts, *map("\n".join, (result.rankings, result.notes))]))


@app.command()
@reads_data
def convert(
    data: Data,
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="[OUTPUT]",
            help="Its ending names the format: .txt (OTSoft), .csv, .tsv, .OTGrammar, "
            ".PairDistribution, .xlsx, .json, .tex, .html, .md, or .toml for a feature chart.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="The same as OUTPUT."),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="otsoft, csv, tsv, praat, praat-distribution, xlsx, json, latex, html, markdown "
            "or grammar. Without OUTPUT, it is printed.",
        ),
    ] = None,
    grammar: options.GrammarName = None,
    weights: options.Weights = None,
    framework: Annotated[
        Literal["maxent", "hg", "ot"] | None,
        typer.Option(
            help="What picks the winners. By default MaxEnt with weights; without, OT, ranked "
            "from left to right."
        ),
    ] = None,
    temperature: options.Temperature = None,
    digits: Annotated[
        int | None, typer.Option(help="Decimals in LaTeX, HTML and Markdown; by default, all.")
    ] = None,
    own_candidates: options.OwnCandidates = False,
    as_json: options.Json = False,
) -> None:
    """Write tableaux in another program's format, or typeset them for a paper."""
    from wugd.library.files import convert

    if (target and output) or not (target or output or to):
        raise InvalidInput("give one file to write, or --to FORMAT to print")
    if output := output or target:
        check_output(output)
        # `wugd convert *.txt` would otherwise put the first of two files in place of the second.
        if target and Path(target).suffix == Path(data.name).suffix and Path(target).is_file():
            raise InvalidInput(f"{target}: it exists already; to replace it, write -o {target}")
    elif to == "xlsx" and not as_json and sys.stdout.isatty():
        raise InvalidInput("a workbook cannot be printed; give a file to write")
    with progress_bar() as control:
        result = convert(
            data,
            output,
            to=to,
            grammar=grammar,
            weights=options.weights(weights),
            framework=framework,
            temperature=temperature,
            digits=digits,
            own_candidates=own_candidates,
            control=control,
        )
    printing.result(result, as_json, b"" if output else result.to_bytes())
    printing.notes(result.notes)
    printing.warnings(result.warnings)
