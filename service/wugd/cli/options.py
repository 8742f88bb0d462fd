"""Arguments and options that several commands share."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from wugd.cli.data import OpenFile
from wugd.cli.help import PER_CONSTRAINT
from wugd.errors import InvalidInput

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the result as .json, .csv, .tsv, .xlsx, .tex, .html or .md.",
    ),
]
FileOutput = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write the file here; by default, print it."
    ),
]
GrammarName = Annotated[
    str | None,
    typer.Option(
        "--grammar", metavar="GRAMMAR", help="A grammar file, a saved model or a bundled name."
    ),
]
ModelName = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A file, a saved name (NAME, or NAME@2 for a version) or a bundled one, as hungarian.",
    ),
]
Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT...", help="Words, or the labels of a model's own tableaux."),
]
InputFile = Annotated[
    str | None, typer.Option("--words", metavar="FILE", help="Read inputs from this word list.")
]
Candidates = Annotated[
    list[str] | None,
    typer.Option(
        "--candidate",
        metavar="FORM",
        help="A candidate for the one INPUT, in place of generated ones. Repeat it for more.",
    ),
]
OwnCandidates = Annotated[
    bool, typer.Option("--own-candidates", help="A word list's outputs are the only candidates.")
]
PerInput = Annotated[
    bool, typer.Option("--per-input", help="Scale each tableau's frequencies to sum to 1.")
]
AllowNegative = Annotated[bool, typer.Option("--allow-negative", help="Let weights be negative.")]
Weights = Annotated[
    list[str] | None,
    typer.Option(
        metavar="W,W,…|NAME=W|FILE",
        help="In the constraints' order, by name, or from a file; by default the grammar's.",
    ),
]
Temperature = Annotated[float | None, typer.Option(help="Divides every harmony.")]
Save = Annotated[
    str | None, typer.Option(metavar="NAME", help="Save the model, as this name's next version.")
]
Public = Annotated[
    bool | None,
    typer.Option(
        "--public/--private",
        help="Whether the service predicts from the saved model without a key. By default as its "
        "last version did, and at first not.",
        show_default=False,
    ),
]
Noise = Annotated[
    float | None,
    typer.Option(help="The noise's SD: by default 2 in Stochastic OT and 1 in Noisy HG."),
]
Samples = Annotated[
    int | None, typer.Option(help="Evaluations per input, where probabilities are sampled.")
]
Seed = Annotated[int | None, typer.Option(help="For the random numbers; by default 0.")]
APriori = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE|'A >> B'", help="Rankings that must hold. Repeat it for more."),
]
Classes = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE|NAME=M|NAME=F",
        help="Markedness and faithfulness; by default, from names and rules. Repeat it for more.",
    ),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADING=CELL", help="Read only such rows. Repeat it for more columns."),
]


def pairs(
    option: str,
    given: list[str] | None,
    shape: str,
    split: Callable[[str, str], tuple[str, str, str]] = str.partition,
) -> dict[str, str]:
    """The values of an option that is repeated, each of the `shape` NAME=VALUE."""
    if odd := [text for text in given or [] if "=" not in text]:
        raise InvalidInput(f"{option}: write '{odd[0]:.60}' as {shape}")
    return {name: value for name, _, value in (split(text, "=") for text in given or [])}


def framework(default: str) -> Any:
    return typer.Option(
        metavar="NAME",
        help="maxent, ot, strata, stochastic-ot, hg, noisy-hg, linear-ot, positive-hg, "
        f"exponential-hg or exponential-maxent; by default {default}.",
    )


def weights(given: list[str] | None) -> dict[str, object] | str | None:
    """Numbers, or else the path of a file of them."""
    from wugd.library.calls import is_file

    # Numbers come with = or alone; a name with an ending is a path, even if nothing is there.
    text = given[0] if given and len(given) == 1 else ""
    if re.fullmatch(r"[^=]+\.[a-zA-Z]{2,}", text) or is_file(text):
        return text
    values = constraint_values("--weights", given)
    if values and "default" in values and not values["by_name"]:
        # A lone number is a list of one, which is an error if there are more constraints.
        return {"in_order": [values["default"]]}
    return values


def per_constraint(help: str) -> Any:
    """An option that `constraint_values` reads."""
    return typer.Option(metavar=PER_CONSTRAINT, help=help)


def constraint_values(option: str, given: list[str] | None) -> dict[str, object] | None:
    """One number for all constraints, a list with one each, or NAME=X, in any mixture."""
    if not given:
        return None
    by_name: dict[str, float] = {}
    values: dict[str, object] = {"by_name": by_name}
    for text in given:
        if "=" in text:
            by_name |= _named(option, text)
        elif len(values) > 1:
            raise InvalidInput(f"{option} is given twice; write a list as X,X or names as NAME=X")
        else:
            numbers = [_number(option, item) for item in text.split(",")]
            values |= {"default": numbers[0]} if len(numbers) == 1 else {"in_order": numbers}
    return values


def _named(option: str, text: str) -> dict[str, float]:
    # Names may hold commas and equals signs, so a pair ends only at a comma after a number.
    pairs = re.findall(r"(.+?=[-+.\deE ]+(?=,)|.+$),?", text)
    splits = [pair.rpartition("=") for pair in pairs]
    if not all(name for name, _, _ in splits):
        raise InvalidInput(f"{option}: write '{text}' as NAME=X,NAME=X, with decimal points")
    return {name.strip(): _number(option, value) for name, _, value in splits}


def _number(option: str, text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise InvalidInput(f"{option}: '{text}' is not a number") from None


def input_fields(
    inputs: list[str] | None, words: str | None, open_file: OpenFile, candidates: list[str] | None
) -> dict[str, Any]:
    """A request's `inputs`, or its `tableaux` if the input brings its own candidates."""
    from wugd import formats
    from wugd.library.calls import is_file

    inputs = list(inputs or [])
    for word in inputs:
        if word.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")) and is_file(word):
            raise InvalidInput(f"{word} is a file; to read its inputs, write --words {word}")
    if words is not None:
        inputs += formats.read_inputs(open_file(words))
    if not inputs:
        raise InvalidInput("give at least one INPUT, or --words FILE")
    if not candidates:
        return {"inputs": inputs}
    if len(inputs) > 1:
        raise InvalidInput(f"--candidate goes with one INPUT, not {len(inputs)}")
    return {"tableaux": [{"input": inputs[0], "candidates": candidates}]}
