"""`wugd drop-one`, `stepwise`, `compare` and `varbrul`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from wugd.cli import options, tables
from wugd.cli.assumptions import Assumptions, takes_assumptions
from wugd.cli.background import long
from wugd.cli.data import Data, reads_data
from wugd.cli.pictures import pictured
from wugd.cli.running import run_and_print
from wugd.cli.tables import optional

if TYPE_CHECKING:
    from wugd.operations.inference.compare import CompareResult
    from wugd.operations.inference.selection import Change, DropOneResult, StepwiseResult
    from wugd.operations.inference.subsets import Criteria
    from wugd.operations.inference.varbrul import Factor, VarbrulResult
    from wugd.statistics.likelihood_ratio import LikelihoodRatio

app = typer.Typer()

Criterion = Literal["aic", "aicc", "bic"]
_CRITERIA = ["Log likelihood", "AIC", "AICc", "BIC"]


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
def drop_one(
    data: Data,
    *,
    assumptions: Assumptions,
    per_input: options.PerInput = False,
    allow_negative: options.AllowNegative = False,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Refit MaxEnt without each constraint, and test what is lost by likelihood ratio."""
    from wugd.operations.inference.selection import drop_one

    fields = {"per_input": per_input, "allow_negative": allow_negative, "seed": seed}
    run_and_print(drop_one, _show_drops, as_json, output, data=data, **assumptions, **fields)


def _show_drops(result: "DropOneResult") -> str:
    return _show_changes("(none dropped)", result, result.tests)


def _show_changes(label: str, start: "Criteria", changes: "Sequence[Change]") -> str:
    header = _test_header(changes)
    rows = [[label, *_criteria(start), *[""] * len(header)]]
    rows += [
        [f"{it.action} {it.constraint}", *_criteria(it), *_test(it)[: len(header)]]
        for it in changes
    ]
    return tables.table(["Model", *_CRITERIA, *header], rows)


def _criteria(model: Any) -> list[str]:
    return list(map(optional, (model.log_likelihood, model.aic, model.aicc, model.bic)))


def _test_header(tests: "Sequence[LikelihoodRatio]") -> list[str]:
    is_bounded = any(test.boundary_p is not None for test in tests)
    return ["χ²", "df", "p", *["p at the boundary"] * is_bounded]


def _test(test: "LikelihoodRatio") -> list[str]:
    p_values = ("" if p is None else tables.p_value(p) for p in (test.p, test.boundary_p))
    return [tables.number(test.chi_squared), str(test.degrees_of_freedom), *p_values]


def _show_tests(heading: str, tests: "dict[str, LikelihoodRatio]") -> list[str]:
    header = [heading, *_test_header(list(tests.values()))]
    rows = ([label, *_test(test)][: len(header)] for label, test in tests.items())
    return [tables.table(header, rows)] if tests else []


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
def stepwise(
    data: Data,
    *,
    criterion: Annotated[Criterion | None, typer.Option(help="By default aic.")] = None,
    direction: Annotated[
        Literal["both", "backward", "forward"] | None,
        typer.Option(help="By default both, which starts from all the constraints."),
    ] = None,
    always: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A constraint that stays in. Repeat it for more."),
    ] = None,
    assumptions: Assumptions,
    per_input: options.PerInput = False,
    allow_negative: options.AllowNegative = False,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Drop or add one constraint at a time, for as long as an information criterion falls."""
    from wugd.operations.inference.selection import stepwise

    search = {"criterion": criterion, "direction": direction, "always": always}
    fields = {"per_input": per_input, "allow_negative": allow_negative, "seed": seed, **search}
    run_and_print(stepwise, _show_steps, as_json, output, data=data, **assumptions, **fields)


def _show_steps(result: "StepwiseResult") -> str:
    steps = _show_changes("(start)", result.start, result.steps)
    dropped = tables.facts({"Left out": ", ".join(result.dropped) or "none"})
    return "\n\n".join([steps, tables.weights(result.weights), dropped])


@app.command()
@long
@pictured
@reads_data
@takes_assumptions
def compare(
    data: Data,
    models: Annotated[
        list[str],
        typer.Argument(
            metavar="MODEL...",
            help="A framework to fit, as noisy-hg, 'maxent with A, B' or 'maxent without C'; or "
            "a model's file or saved name.",
        ),
    ],
    *,
    trials: Annotated[
        int | None, typer.Option(help="For frameworks that learn online; by default 200,000.")
    ] = None,
    assumptions: Assumptions,
    per_input: options.PerInput = False,
    allow_negative: options.AllowNegative = False,
    seed: options.Seed = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Compare models of the same data by information criteria, and test those that are nested."""
    from wugd.operations.inference.compare import compare

    fields = {"per_input": per_input, "allow_negative": allow_negative, "seed": seed, **assumptions}
    run_and_print(
        compare, _show_models, as_json, output, data=data, models=models, trials=trials, **fields
    )


def _show_models(result: "CompareResult") -> str:
    header = ["Model", "Parameters", *_CRITERIA, "ΔAIC", "Akaike weight", "Squared error"]
    rows = (
        [
            *(it.name, str(it.parameters), *_criteria(it), optional(it.delta_aic)),
            *(f"{it.akaike_weight:.4f}", optional(it.squared_error)),
        ]
        for it in result.models
    )
    tests = _show_tests("Test", {f"{it.simpler} against {it.fuller}": it for it in result.tests})
    return "\n\n".join([tables.table(header, rows), *tests, tables.facts({"Best": result.best})])


@app.command()
@long
@pictured
@reads_data
def varbrul(
    data: Annotated[
        Any, typer.Argument(metavar="TOKENS", parser=str, help="A table with a row for each token.")
    ],
    response: Annotated[str, typer.Option(metavar="HEADING", help="The column of variants.")],
    application: Annotated[
        str | None, typer.Option(help="The variant to explain; by default 1, yes or the first.")
    ] = None,
    groups: Annotated[
        list[str] | None,
        typer.Option(
            "--group",
            "--groups",
            metavar="HEADING",
            help="A factor group; by default, all other columns. Repeat it for more.",
        ),
    ] = None,
    count: Annotated[
        str | None, typer.Option(metavar="HEADING", help="A column of counts.")
    ] = None,
    select: Annotated[
        Criterion | None, typer.Option(help="Keep the groups that stepwise selection keeps.")
    ] = None,
    output: options.Output = None,
    as_json: options.Json = False,
) -> None:
    """Give factor weights, as VARBRUL and Goldvarb do, from a table of coded tokens."""
    from wugd.operations.inference.varbrul import varbrul

    columns = {"response": response, "application": application, "groups": groups, "count": count}
    run_and_print(varbrul, _show_factors, as_json, output, data=data, select=select, **columns)


def _show_factors(result: "VarbrulResult") -> str:
    def row(group: str, factor: "Factor") -> list[str]:
        span = "knockout" if factor.knockout else tables.interval(factor.low, factor.high)
        counts = [f"{factor.rate:.1%}", f"{factor.tokens:.10g}"]
        return [group, factor.name, optional(factor.weight), span, *counts]

    rows = [row("", result.input)]
    for group in result.groups:
        rows += map(row, tables.once(group.name), group.factors)
        rows.append(["", "(range)", optional(group.range), "", "", ""])
    header = ["Group", "Factor", "Weight", "95% interval", result.application, "Tokens"]
    tests = _show_tests("Without", {it.name: it.test for it in result.groups if it.test})
    summary = dict(zip(_CRITERIA, _criteria(result), strict=True))
    facts = tables.facts(summary | {"Left out": ", ".join(result.dropped) or None})
    return "\n\n".join([tables.table(header, rows, text_columns=2), *tests, facts])
