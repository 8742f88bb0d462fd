"""The few commands that take more than their request's fields.

Each is named after its operation. Its parameters are further options, or take the place of a field;
one that is annotated None leaves that field out.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wugd import formats
from wugd.cli import pictures
from wugd.cli.output import check_output
from wugd.cli.running import Invocation, refuse_in_background, remark
from wugd.errors import InvalidInput, at
from wugd.library.calls import request
from wugd.library.opening import is_file, is_path, open_design, open_model
from wugd.messages import parse_json
from wugd.operations import Context

ADAPTERS: dict[str, Callable[..., object]] = {}
Text = str | None
Texts = list[str] | None
Words = Annotated[Text, Option("--words", metavar="FILE", help="Read inputs from this word list.")]
_CANDIDATE = "A candidate for the one input, in place of generated ones. Repeat it for more."
Candidates = Annotated[Texts, Option("--candidate", metavar="FORM", help=_CANDIDATE)]


def _adapter(adapt: Callable[..., None]) -> Callable[..., None]:
    ADAPTERS[adapt.__name__] = adapt
    return adapt


def _inputs(call: Invocation, words: Text) -> list[str]:
    inputs: list[str] = call.fields.pop("inputs") or []
    for word in inputs:
        if word.lower().endswith((".txt", ".csv", ".tsv", ".xlsx")) and is_file(word):
            raise InvalidInput(f"{word} is a file; to read its inputs, write --words {word}")
    return inputs + (formats.read_inputs(call.open(words)) if words else [])


@_adapter
def sample(call: Invocation, words: Words = None) -> None:
    call.fields["inputs"] = _inputs(call, words)
    call.run()


@_adapter
def tableau(call: Invocation, words: Words = None, candidates: Candidates = None) -> None:
    inputs = _inputs(call, words)
    if call.fields.get("tableaux"):
        if inputs or candidates:
            raise InvalidInput("give --tableaux or inputs, not both")
    elif candidates and len(inputs) != 1:
        raise InvalidInput(f"--candidate goes with one INPUT, not {len(inputs)}")
    elif not inputs and not _has_own_inputs(call):
        raise InvalidInput("give at least one INPUT, or --words FILE")
    if candidates:
        call.fields["candidates"] = {inputs[0]: candidates}
    elif inputs:
        call.fields["inputs"] = inputs
    call.run()


def _has_own_inputs(call: Invocation) -> bool:
    """Whether the grammar file or the tableaux have any."""
    asked, context = request(call.operation, **call.fields), Context()
    source = asked.load(context) if hasattr(asked, "load") else asked.source(context)[0]
    return bool(getattr(source, "source", source).inputs)


ADAPTERS["predict"] = tableau
_HASSE = Option(metavar="FILE.svg|FILE.dot", help="Write a Hasse diagram of the arguments.")


@_adapter
def rank(call: Invocation, hasse: Annotated[list[Path] | None, _HASSE] = None) -> None:
    from wugd.formats.writing import save

    for path in hasse or []:
        refuse_in_background(["hasse"] * bool(call.background))
        if path.suffix.lower() not in (".svg", ".dot"):
            raise InvalidInput(f"--hasse: {path} should end in .svg or .dot")
        check_output(str(path))
    call.fields["diagram"] = bool(hasse)
    result = call.run()
    for path in hasse or []:
        if diagram := getattr(result, path.suffix.lower()[1:]):
            save(path, diagram.encode())
        else:
            remark("Warning", [f"There is no ranking to draw, so {path} was not written."])


_TARGET = (
    "Its ending names the format: .txt (OTSoft), .csv, .tsv, .OTGrammar, .PairDistribution, .xlsx, "
    ".json, .tex, .html, .md, or .toml for a feature chart."
)
_TO = (
    "otsoft, csv, tsv, praat, praat-distribution, xlsx, json, latex, html, markdown or grammar. "
    "Without OUTPUT, it is printed."
)


@_adapter
def convert(
    call: Invocation,
    target: Annotated[Text, Argument(metavar="OUTPUT", help=_TARGET)] = None,
    to: Annotated[Text, Option(metavar="FORMAT", help=_TO)] = None,
) -> None:
    if (target and call.output_file) or not (target or call.output_file or to):
        raise InvalidInput("give one file to write, or --to FORMAT to print")
    if target:
        check_output(target)
        # `wugd convert *.txt` would otherwise put the first of two files in place of the second.
        if Path(target).suffix == Path(call.fields["data"]).suffix and Path(target).is_file():
            raise InvalidInput(f"{target}: it exists already; to replace it, write -o {target}")
    call.output_file, call.fields["to"] = call.output_file or target, to
    if to == "xlsx" and not (call.output_file or call.as_json) and sys.stdout.isatty():
        raise InvalidInput("a workbook cannot be printed; give a file to write")
    call.run()


def _read_json(path: str) -> Any:
    text = formats.Source.open(path).text()
    with at(path):
        return parse_json(text)


_PICTURES = Argument(metavar="FILE", help="JSON: a picture, a list, or a study's result.")


@_adapter
def draw(call: Invocation, file: Annotated[Text, _PICTURES] = None) -> None:
    if (format := call.fields["format"]) in ("png", "pdf") and not (
        call.output_file or call.as_json
    ):
        raise InvalidInput(f"--format {format}: give --output, since it cannot be printed")
    if file:
        found = _read_json(file)
        found = found.get("pictures", [found]) if isinstance(found, dict) else found
        with at(file):
            call.fields["pictures"] = call.operation.request.checked({"pictures": found}).pictures
    call.run()


@_adapter
def report(
    call: Invocation,
    file: Annotated[str, Argument(metavar="FILE", help="What it printed with --json.")],
) -> None:
    pictures.check([], call.output_file)
    call.fields["result"] = _read_json(file)
    with at(file):
        call.run()


_FOLDER = Option(metavar="FOLDER", help="Public data, in place of a download.")


@_adapter
def study(call: Invocation, data: Annotated[Path | None, _FOLDER] = None) -> None:
    call.fields["files"] = data
    call.run()


_SEGMENTS = Argument(metavar="GRAMMAR", help="A name or a file. By default, the built-in IPA.")
_PHONOTACTICS = Option(metavar="NAME", help="A saved phonotactic model, to resemble.")


@_adapter
def wugs(
    call: Invocation,
    grammar: Annotated[Text, _SEGMENTS] = None,
    phonotactics: Annotated[Text, _PHONOTACTICS] = None,
    order: Annotated[int | None, Option(help="Of the n-grams; by default 3.")] = None,
    count: Annotated[int | None, Option(help="Without a design; by default 20.")] = None,
    must: Annotated[Texts, Option(metavar="PATTERN", help="Every word has this: 'C C #'.")] = None,
    must_not: Annotated[Texts, Option(metavar="PATTERN", help="No word has this.")] = None,
    shortest: Annotated[int | None, Option(help="In segments; by default 2.")] = None,
    longest: Annotated[int | None, Option(help="In segments; by default 12.")] = None,
) -> None:
    from wugd.experiments.words import design_from_options

    call.fields["grammar"] = grammar
    call.fields["design"] = design_from_options(
        open_design(call.fields["design"]) if call.fields["design"] else None,
        count,
        must=must or None,
        must_not=must_not or None,
        phonotactics=phonotactics,
        order=order,
        shortest=shortest,
        longest=longest,
    )
    call.run()


@_adapter
def import_responses(call: Invocation) -> None:
    remark("Note", [call.run().summary()])


_RESPONSES = Argument(metavar="NAME|FILE...", help="An experiment, or files of responses.")


@_adapter
def fit_responses(
    call: Invocation, experiment: Annotated[list[str], _RESPONSES], files: None = None
) -> None:
    first = experiment[0]
    are_files = len(experiment) > 1 or is_path(first) or first.endswith((".csv", ".json"))
    call.fields |= {"files": experiment} if are_files else {"experiment": first}
    call.run()


@_adapter
def save_model(
    call: Invocation,
    model: Annotated[str, Argument(metavar="MODEL", help="A file, or a saved or bundled name.")],
    name: Annotated[
        Text, Argument(help="The name to save it under; by default the file's.")
    ] = None,
) -> None:
    name = name or Path(model).stem.partition("@")[0]
    call.fields |= {"model": name, "text": Context().model(open_model(model))}
    call.run()


@_adapter
def export_model(
    call: Invocation, file: Annotated[Text, Argument(help="The same as --output.")] = None
) -> None:
    if file and call.output_file:
        raise InvalidInput("give one file to write")
    call.output_file = call.output_file or file
    if call.output_file and os.path.lexists(call.output_file):
        raise InvalidInput(f"{call.output_file}: it exists; an export never replaces a file")
    call.run()
