"""`wugd score`, `scale` and `environments`."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wugd.cli import options, tables
from wugd.cli.background import long
from wugd.cli.data import reads_data
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.experiments.scale import ScaleResult
    from wugd.operations.experiments.score import ScoreResult
    from wugd.operations.induction.environments import Environment, EnvironmentsResult
    from wugd.statistics.correlation import Coefficient, Correlations

app = typer.Typer()


def _column(help: str) -> Any:
    return typer.Option(metavar="HEADING", help=help, rich_help_panel="Columns of a table")


Responses = Annotated[
    Any,
    typer.Argument(metavar="DATA", parser=str, help="Choices, ratings, tableaux or counted words."),
]
Item = Annotated[str | None, _column("The inputs.")]
Choice = Annotated[str | None, _column("The choices: whole outputs, or allomorphs.")]
Rating = Annotated[str | None, _column("The ratings.")]
Versus = Annotated[str | None, _column("A rival's ratings, subtracted to give a preference.")]
Rated = Annotated[str | None, _column("The outputs that were rated.")]
Target = Annotated[
    str | None,
    typer.Option(help="The allomorph or output to score; by default the first of two, or all."),
]


@app.command()
@pictured
@reads_data
def score(
    model: options.ModelName,
    data: Responses,
    item: Item = None,
    choice: Choice = None,
    rating: Rating = None,
    versus: Versus = None,
    rated: Rated = None,
    group: Annotated[str | None, _column("Groups, such as conditions or participants.")] = None,
    where: options.Where = None,
    target: Target = None,
    rating_scale: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH", help="Put the ratings between 0 and 1.")
    ] = None,
    temperature: options.Temperature = None,
    per_input: options.PerInput = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Correlate a model's probabilities with wug choices or ratings, by item and by group."""
    from wugd.operations.experiments.score import score

    run_and_print(
        score,
        _show_score,
        as_json,
        output,
        model=model,
        data=data,
        item=item,
        choice=choice,
        rating=rating,
        versus=versus,
        rated=rated,
        group=group,
        where=options.pairs("--where", where, "HEADING=CELL"),
        target=target,
        rating_scale=rating_scale.split(",") if rating_scale else None,
        temperature=temperature,
        per_input=per_input,
    )


def _estimate(found: "Coefficient | None") -> str:
    if found is None:
        return ""
    ends = "" if found.low is None else f" [{found.low:.3f}, {found.high:.3f}]"
    return f"{found.value:.3f}{ends}"


def _coefficients(found: "Correlations") -> list[str]:
    return [f"{found.count:,}", *map(_estimate, (found.pearson, found.spearman, found.kendall))]


def _show_score(result: "ScoreResult") -> str:
    kinds = ["Pearson's r", "Spearman's ρ", "Kendall's τ"]
    levels = {"response": result.by_response, "item": result.by_item, "group": result.by_group}
    rows = ([level, *_coefficients(found)] for level, found in levels.items() if found)
    shown = [tables.table([f"{result.measure.capitalize()}, by", "Count", *kinds], rows)]
    if result.groups:
        groups = (
            [it.name, *map(tables.number, (it.observed, it.predicted)), *_coefficients(it.by_item)]
            for it in result.groups
        )
        shown.insert(0, tables.table(["Group", "Observed", "Predicted", "Items", *kinds], groups))
    line, likelihood = result.line, result.log_likelihood
    summary = {
        "Slope, by item": line and _estimate(line.slope),
        "Intercept": line and f"{line.intercept:.3f}",
        "Log likelihood": None if likelihood is None else tables.number(likelihood),
    }
    return "\n\n".join([*shown, tables.facts(summary)]).rstrip()


@app.command()
@long
@pictured
@reads_data
def scale(
    model: options.ModelName,
    data: Responses,
    multiplier: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B,…", help="A group of constraints. Repeat it for more."),
    ] = None,
    by: Annotated[
        Literal["likelihood", "correlation"] | None,
        typer.Option(help="By default likelihood for choices, and correlation for ratings."),
    ] = None,
    keep_temperature: Annotated[
        bool, typer.Option("--keep-temperature", help="Fit only the multipliers.")
    ] = False,
    item: Item = None,
    choice: Choice = None,
    rating: Rating = None,
    versus: Versus = None,
    rated: Rated = None,
    where: options.Where = None,
    target: Target = None,
    per_input: options.PerInput = False,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Fit a temperature, and multipliers for groups of constraints, to choices or ratings."""
    from wugd.operations.experiments.scale import scale

    run_and_print(
        scale,
        _show_scale,
        as_json,
        output,
        model=model,
        data=data,
        multipliers=list(map(_constraint_group, multiplier or [])),
        by=by,
        keep_temperature=keep_temperature,
        item=item,
        choice=choice,
        rating=rating,
        versus=versus,
        rated=rated,
        where=options.pairs("--where", where, "HEADING=CELL"),
        target=target,
        per_input=per_input,
        save=save,
        public=public,
    )


def _constraint_group(text: str) -> dict[str, object]:
    name, _, members = text.partition("=")
    if not (name and members):
        raise InvalidInput(f"--multiplier: write '{text}' as NAME=CONSTRAINT,CONSTRAINT")
    # A comma inside brackets is part of a name, as in Agree(back,local).
    names = re.split(r",(?![^(\[]*[)\]])", members)
    return {"name": name.strip(), "constraints": [member.strip() for member in names]}


def _show_scale(result: "ScaleResult") -> str:
    fitted = [("(all constraints)", result.overall), *result.multipliers.items()]
    rows = ([name, _estimate(it), "" if it.p is None else f"{it.p:.2g}"] for name, it in fitted)
    summary: dict[str, object] = {"Temperature": tables.number(result.temperature)}
    for label, field in ("Log likelihood", "log_likelihood"), ("Pearson's r", "correlation"):
        before, after = getattr(result.before, field), getattr(result.after, field)
        if None not in (before, after):
            summary[label] = f"{tables.number(after)}, from {tables.number(before)}"
    multipliers = tables.table(["Group", f"Multiplier, by {result.by}", "p, against 1"], rows)
    facts = tables.facts(summary | {"Saved as": result.saved})
    return "\n\n".join([tables.weights(result.weights), multipliers, facts])


@app.command()
@long
@pictured
@reads_data
def environments(
    data: Annotated[Any, typer.Argument(metavar="WORDS", parser=str, help="The lexicon.")],
    grammar: options.GrammarName = None,
    features: Annotated[
        str | None, typer.Option(metavar="CHART", help="Features, beside the grammar's own.")
    ] = None,
    frame: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="A rule with one or two holes, {}. Repeat it for more."),
    ] = None,
    tier: Annotated[str | None, typer.Option(help="The segments that the frames see.")] = None,
    max_features: Annotated[int | None, typer.Option(help="In one class; by default 3.")] = None,
    permutations: Annotated[int | None, typer.Option(help="By default 999.")] = None,
    seed: options.Seed = None,
    top: Annotated[int | None, typer.Option(help="Contexts to list; by default 10.")] = None,
    steps: Annotated[
        int | None, typer.Option(help="The most contexts to add in turn; by default 5.")
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(help="The greatest p at which one is added; by default 0.05.")
    ] = None,
    sigma: Annotated[
        float | None, typer.Option(help="The prior's standard deviation; by default, no prior.")
    ] = None,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Rank new contexts by their gain in likelihood, with a permutation test for trying so many."""
    from wugd.operations.induction.environments import environments

    run_and_print(
        environments,
        _show_environments,
        as_json,
        output,
        data=data,
        grammar=grammar,
        features=features,
        frames=frame,
        tier=tier,
        max_features=max_features,
        permutations=permutations,
        seed=seed,
        top=top,
        steps=steps,
        alpha=alpha,
        sigma=sigma,
        own_candidates=own_candidates,
    )


def _contexts(title: str, contexts: "list[Environment]") -> str:
    rows = (
        [it.features, f"{it.gain:.2f}", f"{it.weight:.2f}", f"{it.inputs:,}", f"{it.p:.3g}"]
        for it in contexts
    )
    table = tables.table([title, "Gain", "Weight", "Inputs", "Corrected p"], rows)
    return "\n".join([table, "", "To paste under [constraints]:", *(it.line for it in contexts)])


def _show_environments(result: "EnvironmentsResult") -> str:
    lists = {"Best as the one addition": result.contexts, "Added in turn": result.added}
    summary = {
        "Log likelihood before": tables.number(result.log_likelihood),
        "Contexts tried": f"{result.tried:,}",
        "Permutations": f"{result.permutations:,}",
        "Contexts added": len(result.added),
    }
    shown = [_contexts(title, contexts) for title, contexts in lists.items() if contexts]
    return "\n\n".join([*shown, tables.facts(summary)])
