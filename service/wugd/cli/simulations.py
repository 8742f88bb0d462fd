"""`wugd learnability` and `iterate`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from wugd.cli import options, tables
from wugd.cli.background import long
from wugd.cli.data import OpenFile, reads_data
from wugd.cli.learner import Learner, takes_learner
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.typology.iterate import IterateResult, Lineage
    from wugd.operations.typology.learnability import LearnabilityResult
    from wugd.operations.typology.simulation import Report, Scores
    from wugd.statistics.estimates import Estimate

app = typer.Typer()

Languages = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="A file for each language: tableaux or, with --grammar, a word list. "
        "A word list with a column `language` holds several.",
    ),
]
Framework = Annotated[str | None, options.framework("maxent")]
Runs = Annotated[
    int | None, typer.Option(help="Learners, or chains of them, for each language; by default 100.")
]
Scored = Annotated[
    list[str] | None,
    typer.Option(metavar="INPUT", help="Score only this input. Repeat it for more."),
]
_SCORES = {"sse": "SSE", "kl": "KL", "retention": "Retention", "success": "Success"}


@app.command()
@long
@pictured
@reads_data
@takes_learner
def learnability(
    languages: Languages,
    *,
    open_file: OpenFile,
    grammar: options.GrammarName = None,
    runs: Runs = None,
    checkpoints: Annotated[
        int | None, typer.Option(help="Points on each curve; by default 10.")
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'A vs B'",
            help="Two languages; by default the first with each. Repeat it for more.",
        ),
    ] = None,
    scored: Scored = None,
    framework: Framework = None,
    learner: Learner,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Run many online learners on each language, and compare their errors over time."""
    from wugd.operations.typology.learnability import learnability

    run_and_print(
        learnability,
        _show_learnability,
        as_json,
        output,
        languages=list(map(open_file, languages)),
        grammar=grammar,
        runs=runs,
        checkpoints=checkpoints,
        compare=compare and list(map(_comparison, compare)),
        scored=scored,
        framework=framework,
        own_candidates=own_candidates,
        **learner,
    )


def _comparison(text: str) -> dict[str, str]:
    first, separator, second = text.partition(" vs ")
    if not separator:
        raise InvalidInput(f"--compare: write two languages as 'A vs B', not '{text}'")
    return {"first": first.strip(), "second": second.strip()}


@app.command()
@long
@pictured
@reads_data
@takes_learner
def iterate(
    languages: Languages,
    *,
    open_file: OpenFile,
    grammar: options.GrammarName = None,
    runs: Runs = None,
    generations: Annotated[int | None, typer.Option(help="In each chain; by default 10.")] = None,
    endings: Annotated[
        int | None, typer.Option(help="How many of the last languages to list; by default 5.")
    ] = None,
    scored: Scored = None,
    framework: Framework = None,
    learner: Learner,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Pass each language down chains of learners, and see what is kept and what it becomes."""
    from wugd.operations.typology.iterate import iterate

    run_and_print(
        iterate,
        _show_chains,
        as_json,
        output,
        languages=list(map(open_file, languages)),
        grammar=grammar,
        runs=runs,
        generations=generations,
        endings=endings,
        scored=scored,
        framework=framework,
        own_candidates=own_candidates,
        **learner,
    )


def _show_learnability(result: "LearnabilityResult") -> str:
    trials = [f"{point.trial:,}" for point in result.languages[0].curve]
    curves = {it.name: [point.sse for point in it.curve] for it in result.languages}
    parts = [
        _curves("SSE at trial", trials, curves),
        _scores("Language", [(it.name, it) for it in result.languages]),
    ]
    if differences := [(f"{it.first} − {it.second}", it) for it in result.differences]:
        parts.append(_scores("Difference", differences))
    return "\n\n".join([*parts, _facts(result)])


def _show_chains(result: "IterateResult") -> str:
    numbers = [str(point.generation) for point in result.languages[0].generations]
    curves = {it.name: [point.retention for point in it.generations] for it in result.languages}
    parts = [
        _curves("Retention at generation", numbers, curves),
        _scores("Language", [(it.name, it) for it in result.languages]),
    ]
    if rows := [row for language in result.languages for row in _endings(language)]:
        parts.append(tables.table(["Language", "Runs", "Ended as", "Changes"], rows, 4))
    return "\n\n".join([*parts, _facts(result)])


def _endings(language: "Lineage") -> list[list[str]]:
    from wugd.messages import listing

    rows = []
    for label, ending in zip(tables.once(language.name), language.endings, strict=False):
        forms = zip(language.inputs, language.outputs, ending.outputs, strict=True)
        changes = [f"{word}: {old} → {new}" for word, old, new in forms if old != new]
        rows.append([label, str(ending.runs), ending.language or "", listing(changes, 4)])
    if rows and (others := language.distinct_endings - len(rows)):
        rows.append(["", "", f"({others} more)", ""])
    return rows


def _curves(title: str, steps: list[str], curves: "dict[str, list[Estimate]]") -> str:
    """A row for each language or for each step, whichever there are more of."""
    rows = [[name, *(tables.number(it.mean) for it in curve)] for name, curve in curves.items()]
    grid = [[title, *steps], *rows]
    header, *body = grid if len(curves) > len(steps) else map(list, zip(*grid, strict=True))
    return tables.table(header, body)


def _scores(title: str, labelled: "Sequence[tuple[str, Scores]]") -> str:
    rows = ([label, *(_estimate(getattr(it, key)) for key in _SCORES)] for label, it in labelled)
    return tables.table([title, *_SCORES.values()], rows)


def _estimate(estimate: "Estimate | None") -> str:
    if estimate is None:
        return ""
    interval = "" if estimate.low is None else f" [{estimate.low:.3g}, {estimate.high:.3g}]"
    return tables.number(estimate.mean) + interval


def _facts(result: "Report") -> str:
    summary = {
        "Learner": f"{result.framework} with {result.rule}, {result.trials:,} trials",
        "Runs": f"{result.runs:,} for each language (seed {result.seed})",
        "Intervals": "95%, of the mean over runs",
    }
    return tables.facts(summary)
