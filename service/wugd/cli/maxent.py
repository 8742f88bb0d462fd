"""`wugd tableau`, `fit`, `evaluate` and `predict`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from wugd.cli import options, tables
from wugd.cli.assumptions import Assumptions, takes_assumptions
from wugd.cli.background import long
from wugd.cli.data import Data, OpenFile, reads_data
from wugd.cli.options import constraint_values, per_constraint
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print
from wugd.errors import InvalidInput

if TYPE_CHECKING:
    from wugd.operations.grammars.evaluate import EvaluateResult
    from wugd.operations.grammars.tableau import TableauResult
    from wugd.operations.learning.fit import FitResult

app = typer.Typer()


@app.command()
@reads_data
def tableau(
    open_file: OpenFile,
    grammar: Annotated[
        str, typer.Argument(help="A grammar file, a saved model or a bundled name.")
    ],
    inputs: options.Inputs = None,
    words: options.InputFile = None,
    candidates: options.Candidates = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show where each mark falls.")] = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Generate each input's candidates and count their violations."""
    from wugd.operations.grammars.tableau import tableau

    fields = options.input_fields(inputs, words, open_file, candidates)
    run_and_print(
        tableau, _show_tableaux, as_json, output, grammar=grammar, explain=explain, **fields
    )


def _show_tableaux(result: "TableauResult") -> str:
    shown = tables.columns_to_show([c.violations for t in result.tableaux for c in t.candidates])
    rows = (
        [label, c.parse or c.output, *tables.marks(shown(c.violations))]
        for tableau in result.tableaux
        for label, c in zip(tables.once(tableau.input), tableau.candidates, strict=False)
    )
    table = tables.table(["Input", "Candidate", *shown(result.constraints)], rows, text_columns=2)
    return "\n\n".join([table, *_show_marks(result)]) if result.explanations else table


def _show_marks(result: "TableauResult") -> Iterator[str]:
    """For each candidate, its positions as columns and the constraints that it violates as rows."""
    labels = (f"{t.input} → {c.output}" for t in result.tableaux for c in t.candidates)
    for label, explanation in zip(labels, result.explanations, strict=True):
        rows: dict[str, list[float]] = {}
        for mark in explanation.marks:
            row = rows.setdefault(mark.constraint, [0.0] * len(explanation.positions))
            row[mark.position] = mark.count
        violated = (
            [name, *tables.marks(rows[name])] for name in result.constraints if name in rows
        )
        yield tables.table([label, *explanation.positions], violated)


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
def fit(
    data: Data,
    *,
    assumptions: Assumptions,
    per_input: options.PerInput = False,
    start: Annotated[list[str] | None, per_constraint("Weights to start from.")] = None,
    allow_negative: options.AllowNegative = False,
    temperature: options.Temperature = None,
    method: Annotated[
        Literal["lbfgs", "cg", "newton"] | None,
        typer.Option(help="The optimiser; by default, the one that suits the problem."),
    ] = None,
    max_iterations: Annotated[
        int | None, typer.Option(help="The optimiser's limit; by default 10,000.")
    ] = None,
    restarts: Annotated[
        int | None,
        typer.Option(
            help="With hidden structure, further fits from random weights; by default 10."
        ),
    ] = None,
    seed: options.Seed = None,
    bias: Annotated[
        list[str] | None, per_constraint("A cost per unit of weight; X alone, for faithfulness.")
    ] = None,
    listed: Annotated[
        Literal["one-stage", "two-stage"] | None,
        typer.Option(help="Store the known words, and fit UseListed with the rest or after them."),
    ] = None,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Also give the fitted probabilities.")
    ] = False,
    save: options.Save = None,
    public: options.Public = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Fit MaxEnt weights to tableaux, or to a word list with its grammar."""
    from wugd.operations.learning.fit import fit

    run_and_print(
        fit,
        show_fit,
        as_json,
        output,
        data=data,
        **assumptions,
        per_input=per_input,
        start=constraint_values("--start", start),
        allow_negative=allow_negative,
        temperature=temperature,
        method=method,
        max_iterations=max_iterations,
        restarts=restarts,
        seed=seed,
        bias=constraint_values("--bias", bias),
        listed=listed,
        predictions=predictions,
        save=save,
        public=public,
    )


def show_fit(result: "FitResult") -> str:
    verdict = "yes" if result.converged else f"no: {result.stopped.replace('_', ' ')}"
    summary = {
        "Log likelihood": tables.number(result.log_likelihood),
        "Objective": tables.number(result.objective),
        "AIC": tables.number(result.aic),
        "AICc": tables.optional(result.aicc) or None,
        "BIC": tables.number(result.bic),
        "Converged": f"{verdict} ({result.method}, {result.iterations} iterations)",
        "Starts": len(result.objectives) or None,
        "Saved as": result.saved,
    }
    predictions = [tables.predictions(result.predictions)] if result.predictions else []
    return "\n\n".join([*predictions, _show_weights(result), tables.facts(summary)])


def _show_weights(result: "FitResult") -> str:
    if not result.standard_errors:
        return tables.weights(result.weights)
    rows = []
    for name, weight in result.weights.items():
        more = ["", "", ""]
        if test := result.wald.get(name):
            error, span = result.standard_errors[name], result.intervals[name]
            p = test.p if test.boundary_p is None else test.boundary_p
            more = [tables.number(error), tables.interval(span.low, span.high), tables.p_value(p)]
        rows.append([name, tables.number(weight), *more])
    sides = "one" if any(test.boundary_p is not None for test in result.wald.values()) else "two"
    header = ["Constraint", "Weight", "Std. error", "95% interval", f"p ({sides}-sided)"]
    return tables.table(header, rows)


@app.command()
@pictured
@reads_data
def evaluate(
    data: Data,
    weights: options.Weights = None,
    grammar: options.GrammarName = None,
    framework: Annotated[str | None, options.framework("maxent")] = None,
    noise: options.Noise = None,
    a_priori: options.APriori = None,
    samples: options.Samples = None,
    seed: options.Seed = None,
    temperature: options.Temperature = None,
    per_input: options.PerInput = False,
    own_candidates: options.OwnCandidates = False,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Give the data's probabilities and log likelihood under given weights."""
    from wugd.operations.grammars.evaluate import evaluate

    run_and_print(
        evaluate,
        _show_evaluation,
        as_json,
        output,
        data=data,
        weights=options.weights(weights),
        grammar=grammar,
        framework=framework,
        noise=noise,
        a_priori=a_priori,
        samples=samples,
        seed=seed,
        temperature=temperature,
        per_input=per_input,
        own_candidates=own_candidates,
    )


def _show_evaluation(result: "EvaluateResult") -> str:
    likelihood = "-inf" if result.log_likelihood is None else tables.number(result.log_likelihood)
    summary = tables.facts({"Log likelihood": likelihood, "Samples per input": result.samples})
    return f"{tables.predictions(result.predictions)}\n\n{summary}"


@app.command()
@pictured
@reads_data
def predict(
    open_file: OpenFile,
    model: options.ModelName,
    inputs: options.Inputs = None,
    words: options.InputFile = None,
    candidates: options.Candidates = None,
    tableaux: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Predict these tableaux, from their own violations."),
    ] = None,
    top: Annotated[
        int | None, typer.Option(help="Outputs per input: by default all, or 10 if very many.")
    ] = None,
    temperature: options.Temperature = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Give each input's candidates and their probabilities."""
    from wugd.formats import read_tableaux
    from wugd.operations.grammars.predict import predict

    if tableaux is None:
        fields = options.input_fields(inputs, words, open_file, candidates)
    elif inputs or words or candidates:
        raise InvalidInput("give --tableaux or inputs, not both")
    else:
        fields = {"tableaux": read_tableaux(open_file(tableaux))}
    run_and_print(
        predict,
        lambda result: tables.predictions(result.predictions),
        as_json,
        output,
        model=model,
        top=top,
        temperature=temperature,
        **fields,
    )
