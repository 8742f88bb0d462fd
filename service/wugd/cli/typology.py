"""`wugd typology`, `bounding`, `acceptability` and `bands`."""

from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.background import long
from wugd.cli.data import Data, reads_data
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.typology.candidates import AcceptabilityResult, BandsResult, BoundingResult
    from wugd.operations.typology.typology import Language, TypologyResult

app = typer.Typer()


@app.command()
@long
@reads_data
def typology(
    data: Data,
    framework: Annotated[
        str | None, typer.Option(metavar="ot|hg", help="Rankings (the default) or weights.")
    ] = None,
    grammar: options.GrammarName = None,
    a_priori: options.APriori = None,
    merge_ties: Annotated[
        bool, typer.Option("--merge-ties", help="Outputs with the same marks are one winner.")
    ] = False,
    max_languages: Annotated[
        int | None, typer.Option(help="A larger typology is refused; by default 250,000.")
    ] = None,
    languages: Annotated[bool, typer.Option(help="List the languages.")] = True,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Find every language that some ranking, or some positive weights, can give."""
    from wugd.operations.typology.typology import typology

    run_and_print(
        typology,
        _show_typology,
        as_json,
        output,
        data=data,
        framework=framework,
        grammar=grammar,
        a_priori=a_priori,
        merge_ties=merge_ties,
        max_languages=max_languages,
        languages=languages,
        own_candidates=own_candidates,
    )


def _show_typology(result: "TypologyResult") -> str:
    parts = []
    if result.languages:
        header = ["#", *(f"/{label}/" for label in result.inputs), "R-volume", "Grammar"]
        rows = ([str(n), *_describe(language)] for n, language in enumerate(result.languages, 1))
        parts.append(tables.table(header, rows, text_columns=len(header)))
    if result.t_order:
        rows = ([str(pair.premise), str(pair.consequence)] for pair in result.t_order)
        parts.append(tables.table(["A language with", "also has"], rows, text_columns=2))
    if result.never_win:
        parts.append(tables.table(["Never win"], ([str(mapping)] for mapping in result.never_win)))
    return "\n\n".join([*parts, f"Languages in {result.framework.upper()}: {result.count:,}"])


def _describe(language: "Language") -> list[str]:
    volume = "" if language.r_volume is None else f"{language.r_volume:.4g}"
    weights = ", ".join(f"{name} {weight:g}" for name, weight in language.weights.items())
    return [*language.winners, volume, weights or tables.strata(language.strata)]


@app.command()
@reads_data
def bounding(
    data: Data,
    grammar: options.GrammarName = None,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Say which candidates are harmonically bounded, and by which rivals."""
    from wugd.operations.typology.candidates import bounding

    fields = {"data": data, "grammar": grammar, "own_candidates": own_candidates}
    run_and_print(bounding, _show_bounding, as_json, output, **fields)


def _show_bounding(result: "BoundingResult") -> str:
    rows = (
        [c.input, c.output, c.bounded, ", ".join(c.bounded_by), "yes" if c.wins_in_hg else "no"]
        for c in result.candidates
    )
    return tables.table(["Input", "Candidate", "Bounded", "By", "Wins in HG"], rows, text_columns=5)


@app.command()
@reads_data
def acceptability(
    data: Data,
    weights: options.Weights = None,
    grammar: options.GrammarName = None,
    framework: Annotated[str | None, options.framework("stochastic-ot")] = None,
    noise: options.Noise = None,
    temperature: options.Temperature = None,
    a_priori: options.APriori = None,
    samples: options.Samples = None,
    seed: options.Seed = None,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Give each output's mean chance of beating each rival alone (Boersma's measure)."""
    from wugd.operations.typology.candidates import acceptability

    run_and_print(
        acceptability,
        _show_acceptability,
        as_json,
        output,
        data=data,
        weights=options.weights(weights),
        grammar=grammar,
        framework=framework,
        noise=noise,
        temperature=temperature,
        a_priori=a_priori,
        samples=samples,
        seed=seed,
        own_candidates=own_candidates,
    )


def _show_acceptability(result: "AcceptabilityResult") -> str:
    rows = (
        [c.input, c.output, tables.number(c.acceptability), tables.number(c.standard_error)]
        for c in result.candidates
    )
    return tables.table(["Input", "Output", "Acceptability", "SE"], rows, text_columns=2)


@app.command()
@reads_data
def bands(
    data: Data,
    core: Annotated[
        list[str],
        typer.Option(metavar="NAME=LOW:HIGH", help="A band's core. Repeat it for each constraint."),
    ],
    inner_fringe: Annotated[
        float | None, typer.Option(help="The width of the ? fringe; by default 1.")
    ] = None,
    outer_fringe: Annotated[
        float | None, typer.Option(help="The width of the ?? fringe; by default 1.")
    ] = None,
    grammar: options.GrammarName = None,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Grade each output by Hayes's strictness bands: perfect, ?, ?? or *."""
    from wugd.operations.typology.candidates import bands

    run_and_print(
        bands,
        _show_bands,
        as_json,
        output,
        data=data,
        cores=dict(map(_core, core)),
        inner_fringe=inner_fringe,
        outer_fringe=outer_fringe,
        grammar=grammar,
        own_candidates=own_candidates,
    )


def _core(text: str) -> tuple[str, list[str]]:
    name, _, span = text.rpartition("=")
    if not name or span.count(":") != 1:
        raise InvalidInput(f"--core: write '{text}' as NAME=LOW:HIGH")
    return name.strip(), span.split(":")


def _show_bands(result: "BandsResult") -> str:
    rows = ([c.input, c.output, c.grade] for c in result.candidates)
    return tables.table(["Input", "Output", "Grade"], rows, text_columns=3)
