"""`wugd design wugs`, `power`, `next` and `rehearse`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from wugd.cli import background, options, tables
from wugd.cli.data import OpenFile, reads_data
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.experiments.adaptive import NextItemsResult, RehearseResult
    from wugd.operations.experiments.power import PowerResult
    from wugd.operations.experiments.wugs import WugsResult

app = typer.Typer(no_args_is_help=True, help="Design a wug test: its words, size and order.")

Design = Annotated[
    str | None, typer.Option(metavar="FILE|NAME", help="Cells of wugs: a TOML file, or hungarian.")
]
Lexicon = Annotated[
    str | None, typer.Option(metavar="FILE", help="Real words, to resemble and to avoid.")
]
Ngrams = Annotated[
    str | None, typer.Option(metavar="FILE", help="N-grams and their counts, to resemble.")
]
Items = Annotated[
    str | None, typer.Option(metavar="FILE", help="A list of the inputs that may be asked.")
]
TrialsEach = Annotated[
    int | None, typer.Option(help="Of one participant; by default a batch, or all the items.")
]
Rivals = Annotated[
    list[str] | None,
    typer.Option(
        "--rival", metavar="MODEL", help="A model to tell MODEL from. Repeat it for more."
    ),
]
Sigma = Annotated[
    float | None, typer.Option(help="The SD of the prior about the model's weights; by default 2.")
]


def _opened(open_file: OpenFile, files: dict[str, str | None], **fields: Any) -> dict[str, Any]:
    """With these files opened under the options for reading."""
    return fields | {name: path and open_file(path) for name, path in files.items()}


@app.command()
@reads_data
def wugs(
    open_file: OpenFile,
    grammar: Annotated[str, typer.Argument(help="A file, a saved model or a bundled name.")],
    design: Design = None,
    lexicon: Lexicon = None,
    ngrams: Ngrams = None,
    phonotactics: Annotated[
        str | None, typer.Option(metavar="NAME", help="A saved phonotactic model, to resemble.")
    ] = None,
    order: Annotated[int | None, typer.Option(help="Of the n-grams; by default 3.")] = None,
    count: Annotated[int | None, typer.Option(help="Without a design; by default 20.")] = None,
    must: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Every word has this: 'C C #'.")
    ] = None,
    must_not: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="No word has this.")
    ] = None,
    shortest: Annotated[int | None, typer.Option(help="In segments; by default 2.")] = None,
    longest: Annotated[int | None, typer.Option(help="In segments; by default 12.")] = None,
    batches: Annotated[int | None, typer.Option(help="One for each participant.")] = None,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Draw words that resemble a lexicon, are not in it, and fill a design's cells."""
    from wugd.library.calls import open_design
    from wugd.operations.experiments.wugs import wugs

    if design and count is not None:
        raise InvalidInput("--count: a design's cells have their own counts")
    one_cell = {"cells": [{"name": "any", "count": 20 if count is None else count}]}
    plan = open_design(design or one_cell)
    if must or must_not:
        plan = plan.completed()
        plan.must, plan.must_not = plan.must + (must or []), plan.must_not + (must_not or [])
    changes = {"phonotactics": phonotactics, "order": order}
    changes |= {"shortest": shortest, "longest": longest}
    given = dict(plan) | {name: value for name, value in changes.items() if value is not None}
    files = {"lexicon": lexicon, "ngrams": ngrams}
    fields = _opened(open_file, files, design=given, batches=batches, seed=seed)
    run_and_print(wugs, _show_wugs, as_json, output, grammar=grammar, **fields)


def _show_wugs(result: "WugsResult") -> str:
    header = ["Word", "Cell", "Batch"][: 3 if len(result.batches) > 1 else 2]
    rows = ([*map(str, row.values())][: len(header)] for row in result.rows())
    return tables.table(header, rows, text_columns=2)


@app.command()
@background.long
@reads_data
def power(
    open_file: OpenFile,
    model: options.ModelName,
    constraints: Annotated[
        list[str] | None, typer.Argument(metavar="CONSTRAINT...", help="By default, all.")
    ] = None,
    items: Items = None,
    design: Design = None,
    lexicon: Lexicon = None,
    ngrams: Ngrams = None,
    trials_each: TrialsEach = None,
    power: Annotated[float | None, typer.Option(help="The power sought; by default 0.8.")] = None,
    alpha: Annotated[float | None, typer.Option(help="The test's level; by default 0.05.")] = None,
    runs: Annotated[int | None, typer.Option(help="For each size; by default 1000.")] = None,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Simulate participants from a model, and find how many it takes to detect a constraint."""
    from wugd.operations.experiments.power import power as operation

    files = {"items": items, "lexicon": lexicon, "ngrams": ngrams}
    fields = _opened(open_file, files, model=model, design=design, constraints=constraints)
    fields |= {"trials_each": trials_each, "power": power, "alpha": alpha, "runs": runs}
    run_and_print(operation, _show_power, as_json, output, seed=seed, **fields)


def _show_power(result: "PowerResult") -> str:
    rows = (
        [
            it.constraint,
            tables.number(it.weight),
            f"{it.participants:,}" if it.participants else "–",
        ]
        for it in result.constraints
    )
    facts = {"Trials each": result.trials_each, "Power": result.power, "Alpha": result.alpha}
    return (
        f"{tables.table(['Constraint', 'Weight', 'Participants'], rows)}\n\n{tables.facts(facts)}"
    )


@app.command("next")
@reads_data
def next_items(
    open_file: OpenFile,
    model: options.ModelName,
    items: Annotated[str, typer.Option(metavar="FILE", help="A list of inputs to choose from.")],
    answers: Annotated[
        str | None, typer.Option("--data", metavar="FILE", help="Everyone's answers so far.")
    ] = None,
    seen: Annotated[
        list[str] | None, typer.Option(metavar="INPUT", help="Not this one. Repeat it for more.")
    ] = None,
    rivals: Rivals = None,
    sigma: Sigma = None,
    count: Annotated[int | None, typer.Option(help="By default 1.")] = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Choose the items whose answers will say most about the weights, or tell models apart."""
    from wugd.operations.experiments.adaptive import next_items

    fields = _opened(open_file, {"items": items, "data": answers}, model=model, rivals=rivals)
    fields |= {"seen": seen, "sigma": sigma, "count": count, "seed": seed}
    run_and_print(next_items, _show_items, as_json, **fields)


def _show_items(result: "NextItemsResult") -> str:
    return "\n".join(result.items)


@app.command()
@background.long
@reads_data
def rehearse(
    open_file: OpenFile,
    model: options.ModelName,
    items: Items = None,
    design: Design = None,
    lexicon: Lexicon = None,
    ngrams: Ngrams = None,
    rivals: Rivals = None,
    sigma: Sigma = None,
    truth: Annotated[
        list[str] | None, options.per_constraint("The speakers' weights; by default, drawn.")
    ] = None,
    trials: Annotated[int | None, typer.Option(help="In all; by default 1000.")] = None,
    trials_each: TrialsEach = None,
    runs: Annotated[int | None, typer.Option(help="By default 100.")] = None,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Simulate adaptive and random items, and see how many trials the adaptive ones save."""
    from wugd.operations.experiments.adaptive import rehearse

    files = {"items": items, "lexicon": lexicon, "ngrams": ngrams}
    fields = _opened(open_file, files, model=model, design=design, rivals=rivals, sigma=sigma)
    fields |= {"truth": options.constraint_values("--truth", truth), "runs": runs, "seed": seed}
    fields |= {"trials": trials, "trials_each": trials_each}
    run_and_print(rehearse, _show_rehearsal, as_json, output, **fields)


def _show_rehearsal(result: "RehearseResult") -> str:
    shown = result.curve[::-1][:: max(1, len(result.curve) // 10)][::-1]
    rows = ([f"{it.trials:,}", *map(tables.number, (it.adaptive, it.random))] for it in shown)
    needed = result.adaptive_trials
    facts = {
        "Error": "RMS, of the weights" if result.aim == "weights" else "P(a wrong model)",
        "Random items": f"{tables.number(result.error)} after {result.trials:,} trials",
        "Adaptive items": f"the same after {needed:,} ({result.share:.0%})"
        if needed
        else "no sooner",
    }
    return f"{tables.table(['Trials', 'Adaptive', 'Random'], rows, 0)}\n\n{tables.facts(facts)}"
