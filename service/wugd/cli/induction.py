"""`wugd induce neighbours`, `templates` and `contexts`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wugd.cli import historical, options, tables
from wugd.cli.background import long
from wugd.cli.data import reads_data
from wugd.cli.running import run_and_print

if TYPE_CHECKING:
    from wugd.operations.induction.induced import InductionResult

app = typer.Typer(no_args_is_help=True, help="Induce constraints, by seven published methods.")
app.add_typer(historical.app)

_SHOWN = 30

Words = Annotated[Any, typer.Argument(metavar="WORDS", parser=str, help="A word list.")]
Grammar = Annotated[str, typer.Option(help="A grammar with a chart, which gives the candidates.")]
Passes = Annotated[int | None, typer.Option(help="The most through the data; by default 100.")]


def _number(help: str) -> Any:
    return typer.Option(help=help)


Rate = Annotated[float | None, _number("The perceptron's step; by default 1.")]


@app.command()
@long
@reads_data
def neighbours(
    data: Words,
    features: Annotated[str, typer.Option(metavar="CHART", help="The feature chart.")],
    ratings: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rated words, for the curve.")
    ] = None,
    trials: Annotated[int | None, _number("By default 100,000.")] = None,
    by_frequency: Annotated[
        bool, typer.Option("--by-frequency", help="Hear words as often as their counts say.")
    ] = False,
    closeness: Annotated[float | None, _number("Of neighbours; by default 0.5.")] = None,
    memory: Annotated[int | None, _number("In words heard; by default 3000.")] = None,
    per_error: Annotated[int | None, _number("New constraints; by default 3.")] = None,
    max_constraints: Annotated[int | None, _number("By default 2000.")] = None,
    initial: Annotated[float | None, _number("A new constraint's weight; by default 1.")] = None,
    rate: Annotated[float | None, _number("The perceptron's step; by default 0.02.")] = None,
    seed: options.Seed = None,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Induce phonotactics from errors on near neighbours (Naradowsky, Pater & Smith)."""
    from wugd.operations.induction.neighbours import induce_from_neighbours

    given = {"data": data, "features": features, "ratings": ratings, "trials": trials, "seed": seed}
    given |= {"by_frequency": by_frequency, "closeness": closeness, "memory": memory, "rate": rate}
    given |= {"per_error": per_error, "max_constraints": max_constraints, "initial": initial}
    run_and_print(induce_from_neighbours, _show, as_json, output, save=save, public=public, **given)


@app.command()
@long
@reads_data
def templates(
    data: Words,
    grammar: Grammar,
    own_candidates: options.OwnCandidates = False,
    passes: Passes = None,
    rate: Rate = None,
    tries: Annotated[int | None, _number("Draws on each error; by default 10.")] = None,
    faithfulness: Annotated[float | None, _number("Its chance; by default 0.5.")] = None,
    tagged: Annotated[float | None, _number("Its chance of having a tag; by default 0.5.")] = None,
    tiers: Annotated[
        list[str] | None,
        typer.Option("--tier", metavar="TERM", help="By default the vowels. Repeat it for more."),
    ] = None,
    on_tier: Annotated[float | None, _number("The chance of a tier; by default 0.5.")] = None,
    width: Annotated[int | None, _number("The most terms in a rule; by default 2.")] = None,
    keep: Annotated[float | None, _number("The chance of each feature; by default 0.5.")] = None,
    seed: options.Seed = None,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """On each error, write a random constraint against the wrong winner (Pizzo)."""
    from wugd.operations.induction.alternations import induce_from_templates

    given = {"data": data, "grammar": grammar, "own_candidates": own_candidates, "passes": passes}
    given |= {"rate": rate, "tries": tries, "faithfulness": faithfulness, "tagged": tagged}
    given |= {"tiers": tiers, "on_tier": on_tier, "width": width, "keep": keep, "seed": seed}
    run_and_print(induce_from_templates, _show, as_json, output, save=save, public=public, **given)


@app.command()
@long
@reads_data
def contexts(
    data: Words,
    grammar: Grammar,
    own_candidates: options.OwnCandidates = False,
    marks: Annotated[
        Literal["penalties", "rewards"] | None,
        typer.Option(help="Penalise the other value (the default), or reward the observed one."),
    ] = None,
    alternating: Annotated[
        list[str] | None,
        typer.Option(metavar="FEATURE", help="By default those of gen.change. Repeat it for more."),
    ] = None,
    contexts: Annotated[
        list[str] | None,
        typer.Option("--context", help="As '_ C'; by default the next segment's features."),
    ] = None,
    passes: Passes = None,
    rate: Rate = None,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Construct a constraint for each context in which a value is observed (Boersma & Pater)."""
    from wugd.operations.induction.alternations import induce_from_contexts

    given = {"data": data, "grammar": grammar, "own_candidates": own_candidates, "passes": passes}
    given |= {"rate": rate, "marks": marks, "alternating": alternating, "contexts": contexts}
    run_and_print(induce_from_contexts, _show, as_json, output, save=save, public=public, **given)


def _show(result: "InductionResult") -> str:
    from wugd.models.phonotactics import is_length

    names = [name for name in result.weights if not is_length(name)]
    heaviest = sorted(names, key=lambda name: -result.weights[name])[:_SHOWN]
    weights = tables.weights({name: result.weights[name] for name in heaviest})
    is_rated = any(stage.correlation is not None for stage in result.curve)
    header = ["Trials", "Errors", "Constraints", *["r"] * is_rated]
    rows = (
        [f"{it.trials:,}", f"{it.errors:,}", f"{it.constraints:,}"]
        + ["" if it.correlation is None else f"{it.correlation:.3f}"] * is_rated
        for it in result.curve[-_SHOWN:]
    )
    summary = {
        "Constraints": f"{len(names):,}" + f", of which {_SHOWN} are shown" * (len(names) > _SHOWN),
        "Error-free": None if result.converged is None else "yes" if result.converged else "no",
        "Saved as": result.saved,
    }
    return f"{weights}\n\n{tables.table(header, rows, 0)}\n\n{tables.facts(summary)}"
