"""`wugd parse` and `sample`."""

from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.data import OpenFile, reads_data
from wugd.cli.running import run_and_print

if TYPE_CHECKING:
    from wugd.operations.grammars.parse import ParseResult, SampleResult

app = typer.Typer()


@app.command()
def parse(
    model: options.ModelName,
    word: Annotated[str, typer.Argument(metavar="INPUT", help="The underlying form.")],
    output: Annotated[str | None, typer.Argument(help="What was heard.")] = None,
    top: Annotated[int | None, typer.Option(help="How many to list; by default 10.")] = None,
    temperature: options.Temperature = None,
    as_json: options.Json = False,
) -> None:
    """Give the posterior over an output's parses or, without an output, the best candidates."""
    from wugd.operations.grammars.parse import parse

    fields = {"input": word, "output": output, "top": top, "temperature": temperature}
    run_and_print(parse, _show_parses, as_json, model=model, **fields)


def _show_parses(result: "ParseResult") -> str:
    shown = tables.columns_to_show([parse.violations for parse in result.parses])
    rows = [
        [p.output, p.parse or "", tables.number(p.probability), *tables.marks(shown(p.violations))]
        for p in result.parses
    ]
    rows.append(["(mean)", "", "", *(f"{mean:.2f}" for mean in shown(result.expected_violations))])
    header = ["Output", "Parse", "Probability", *shown(result.constraints)]
    summary = {
        "Not listed": tables.number(result.remainder),
        "P(output)": None if result.probability is None else tables.number(result.probability),
        "Log Z": tables.number(result.log_z),
    }
    return f"{tables.table(header, rows, text_columns=2)}\n\n{tables.facts(summary)}"


@app.command()
@reads_data
def sample(
    open_file: OpenFile,
    model: options.ModelName,
    inputs: options.Inputs = None,
    words: options.InputFile = None,
    count: Annotated[int | None, typer.Option(help="Outputs for each input; by default 1.")] = None,
    seed: options.Seed = None,
    temperature: options.Temperature = None,
    as_json: options.Json = False,
) -> None:
    """Draw outputs for each input, with the model's probabilities."""
    from wugd.operations.grammars.parse import sample

    fields = options.input_fields(inputs, words, open_file, None) if inputs or words else {}
    fields |= {"count": count, "seed": seed, "temperature": temperature}
    run_and_print(sample, _show_samples, as_json, model=model, **fields)


def _show_samples(result: "SampleResult") -> str:
    rows = ([sample.input, output] for sample in result.samples for output in sample.outputs)
    return tables.table(["Input", "Output"], rows, text_columns=2)
