"""`wugd phonotactics`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wugd.cli import options, printing, tables
from wugd.cli.background import long
from wugd.cli.data import OpenFile, reads_data
from wugd.cli.running import progress_bar, run_and_print

if TYPE_CHECKING:
    from wugd.operations.induction.phonotactics.evaluate import EvaluatePhonotacticsResult
    from wugd.operations.induction.phonotactics.learn import LearnPhonotacticsResult
    from wugd.operations.induction.phonotactics.score import ScorePhonotacticsResult, WordScore

app = typer.Typer(no_args_is_help=True, help="Learn which words a language allows, and score them.")

Words = Annotated[Any, typer.Argument(metavar="WORDS", parser=str, help="A word list.")]
Grammar = Annotated[
    str, typer.Argument(metavar="MODEL", help="A saved name, a file, or a UCLA grammar file.")
]
Chart = Annotated[str | None, typer.Option(metavar="CHART", help="A UCLA grammar's feature chart.")]
Types = Annotated[bool, typer.Option("--types", help="Count each distinct word once.")]
Projections = Annotated[
    str | None, typer.Option(metavar="FILE", help="Tiers, in the UCLA learner's file.")
]


@app.command()
@long
@reads_data
def learn(
    data: Words,
    features: Annotated[str, typer.Option(metavar="CHART", help="The feature chart.")],
    selection: Annotated[
        Literal["gain", "accuracy"] | None,
        typer.Option(help="By likelihood gained (the default), or by Hayes and Wilson's O/E."),
    ] = None,
    grams: Annotated[
        int | None, typer.Option(help="The most classes in a constraint; by default 3.")
    ] = None,
    complements: Annotated[
        bool | None, typer.Option(help="Allow a class such as [^+nasal], as by default.")
    ] = None,
    tiers: Annotated[
        list[str] | None,
        typer.Option(
            "--tier", metavar="+F,-G", help="A tier, by its features. Repeat it for more."
        ),
    ] = None,
    projections: Projections = None,
    discover: Annotated[
        int | None, typer.Option(help="The most tiers to discover: 3, unless any is given.")
    ] = None,
    tier_grams: Annotated[
        int | None, typer.Option(help="The most classes in a constraint on a tier; by default 2.")
    ] = None,
    sigma: Annotated[
        float | None, typer.Option(help="The prior's standard deviation: 3, or 1 with accuracy.")
    ] = None,
    min_gain: Annotated[
        float | None, typer.Option(help="The least gain of a constraint; by default 0.")
    ] = None,
    term_cost: Annotated[
        float | None, typer.Option(help="The gain that each class must earn; by default 2.")
    ] = None,
    handicap: Annotated[
        float | None, typer.Option(help="Divides the gain of trigrams and complements; 1.5.")
    ] = None,
    max_constraints: Annotated[int | None, typer.Option(help="By default 400.")] = None,
    types: Types = False,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Learn which sequences of natural classes a word list avoids, and how strongly."""
    from wugd.library.phonotactic_files import fields
    from wugd.operations.induction.phonotactics.learn import learn_phonotactics

    given = fields(None, data, features=features, projections=projections, tiers=tiers)
    given |= {"selection": selection, "grams": grams, "complements": complements, "sigma": sigma}
    given |= {"discover": discover, "tier_grams": tier_grams, "max_constraints": max_constraints}
    given |= {"min_gain": min_gain, "term_cost": term_cost, "handicap": handicap}
    given |= {"types": types, "save": save, "public": public}
    run_and_print(learn_phonotactics, _show_learned, as_json, output, **given)


def _show_learned(result: "LearnPhonotacticsResult") -> str:
    rows = (
        [it.name, f"{it.weight:.3f}", f"{it.observed:.10g}", f"{it.expected:.1f}", f"{it.gain:.1f}"]
        for it in result.details
    )
    summary = {
        **{f"Tier {tier.name}": " ".join(tier.segments) for tier in result.tiers},
        "Constraints": len(result.constraints),
        "Words": f"{result.words:.10g}",
        "Log likelihood": tables.number(result.log_likelihood),
        "Saved as": result.saved,
    }
    table = tables.table(["Constraint", "Weight", "Observed", "Expected", "Gain"], rows)
    return f"{table}\n\n{tables.facts(summary)}"


@app.command()
@reads_data
def score(
    open_file: OpenFile,
    model: Grammar,
    data_file: Annotated[str | None, typer.Argument(metavar="WORDS", help="A word list.")] = None,
    words: Annotated[
        list[str] | None, typer.Option("--word", help="In place of WORDS. Repeat it for more.")
    ] = None,
    features: Chart = None,
    projections: Projections = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show where each mark falls.")] = False,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Also give log probabilities.")
    ] = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Give each word's penalty, Σ weight × violations. Higher is worse."""
    from wugd.library.phonotactic_files import fields
    from wugd.operations.induction.phonotactics.score import score_phonotactics

    data = None if data_file is None else open_file(data_file)
    given = fields(model, data, words=words, features=features, projections=projections)
    given |= {"explain": explain, "probabilities": probabilities}
    run_and_print(score_phonotactics, _show_scores, as_json, output, **given)


def _show_scores(result: "ScorePhonotacticsResult") -> str:
    scores = result.scores
    labels = {"Label": [it.label or "" for it in scores]}
    logs = ["" if it.log_probability is None else f"{it.log_probability:.3f}" for it in scores]
    columns = {"Word": [it.form for it in scores], **labels}
    columns |= {"Penalty": [f"{it.penalty:.3f}" for it in scores], "Log P": logs}
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = zip(*columns.values(), strict=True)
    table = tables.table(list(columns), rows, text_columns=1 + ("Label" in columns))
    return "\n\n".join([table, *_show_marks(scores)])


def _show_marks(scores: "list[WordScore]") -> Iterator[str]:
    """For each word, its segments as columns and what each constraint costs there as rows."""
    for word in scores:
        rows: dict[str, list[str]] = {}
        for mark in word.marks or []:
            row = rows.setdefault(mark.constraint, ["·"] * len(word.segments or []))
            row[mark.segment] = f"{mark.penalty:.2f}"
        if rows:
            header = [word.form, *(word.segments or [])]
            yield tables.table(header, ([name, *row] for name, row in rows.items()))


@app.command()
def sample(
    model: Grammar,
    count: Annotated[int | None, typer.Option(help="By default 10.")] = None,
    seed: options.Seed = None,
    shortest: Annotated[int | None, typer.Option(help="In segments.")] = None,
    longest: Annotated[int | None, typer.Option(help="In segments.")] = None,
    distinct: Annotated[bool, typer.Option("--distinct", help="Give no word twice.")] = False,
    exclude: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Words not to draw, such as the real ones.")
    ] = None,
    features: Chart = None,
    projections: Projections = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Draw words with the grammar's probabilities."""
    from wugd.library.phonotactic_files import fields
    from wugd.operations.induction.phonotactics.sample import sample_phonotactics

    given = fields(model, None, exclude=exclude, features=features, projections=projections)
    given |= {"count": count, "seed": seed, "distinct": distinct}
    given |= {"shortest": shortest, "longest": longest}
    run_and_print(sample_phonotactics, lambda it: "\n".join(it.words), as_json, output, **given)


@app.command()
@reads_data
def evaluate(
    model: Grammar,
    data: Annotated[
        Any, typer.Argument(metavar="WORDS", parser=str, help="The words that it learned from.")
    ],
    ratings: Annotated[
        str | None, typer.Option(metavar="FILE", help="Words and ratings, higher for better.")
    ] = None,
    item: Annotated[str | None, typer.Option(help="The heading of the rated words.")] = None,
    rating: Annotated[str | None, typer.Option(help="The heading of the ratings.")] = None,
    temperature: Annotated[
        float | None, typer.Option(help="T in exp(−penalty / T); by default 7.4.")
    ] = None,
    held_out: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Real words that it did not learn from.")
    ] = None,
    types: Types = False,
    features: Chart = None,
    projections: Projections = None,
    as_json: options.Json = False,
) -> None:
    """Compare the grammar with ratings or unseen words, beside simple baselines."""
    from wugd.library.phonotactic_files import fields
    from wugd.operations.induction.phonotactics.evaluate import evaluate_phonotactics

    files = {"ratings": ratings, "held_out": held_out}
    given = fields(model, data, features=features, projections=projections, **files)
    given |= {"item": item, "rating": rating, "temperature": temperature, "types": types}
    run_and_print(evaluate_phonotactics, _show_evaluation, as_json, **given)


def _show_evaluation(result: "EvaluatePhonotacticsResult") -> str:
    parts = []
    if result.agreements:
        rows = []
        for it in result.agreements:
            found = it.pearson, it.transformed, it.spearman, it.kendall
            rows.append([it.predictor, *(f"{c.value:.3f}" if c else "" for c in found)])
        header = [f"{result.items} words", "Pearson", "Transformed", "Spearman", "Kendall"]
        parts.append(tables.table(header, rows))
    if unseen := result.held_out:
        logs = {"grammar": unseen.grammar, "smoothed bigram": unseen.bigram}
        header = [f"{unseen.words:.10g} held-out words", "Mean log P, given length"]
        parts.append(tables.table(header, ([it, tables.number(log)] for it, log in logs.items())))
    return "\n\n".join(parts)


@app.command()
@reads_data
def export(
    open_file: OpenFile,
    model: Grammar,
    data_file: Annotated[
        str | None, typer.Argument(metavar="WORDS", help="For scores, a word list.")
    ] = None,
    to: Annotated[
        Literal["grammar", "projections", "features", "classes", "scores", "wugd"],
        typer.Option(help="One of the UCLA learner's files, or a wugd grammar file."),
    ] = "grammar",
    features: Chart = None,
    projections: Projections = None,
    output: options.FileOutput = None,
    as_json: options.Json = False,
) -> None:
    """Write a grammar as the UCLA learner's files, or one of that learner's as wugd's."""
    from wugd.library.calls import call
    from wugd.library.phonotactic_files import fields
    from wugd.operations.induction.phonotactics.export import export_phonotactics

    data = None if data_file is None else open_file(data_file)
    given = fields(model, data, to=to, features=features, projections=projections)
    with progress_bar() as control:
        found = call(export_phonotactics, control=control, **given)
    printing.file(found, as_json, found.text.encode(), output)
