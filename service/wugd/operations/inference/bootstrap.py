"""The bootstrap: how the weights vary when tokens, inputs or participants are drawn anew."""

import numpy as np

from wugd import plots
from wugd.errors import InvalidInput
from wugd.messages import Names
from wugd.operations.base import Context, chunked_operation
from wugd.operations.inference import replicates
from wugd.operations.inference.replicates import Part, Plan
from wugd.operations.inputs.units import Resampling, Unit
from wugd.presentation import Facts, Parts, Pictures, Shown, Table, cells


class BootstrapRequest(Resampling, replicates.Replicating):
    unit: Unit | None = None
    """By default the participant, if there are several. Otherwise the token or, with `per_input`,
    the input."""

    def make_plan(self, context: Context) -> Plan:
        unit = self.chosen_unit(context)
        tableaux, pool, _ = self.pool(unit, context)
        if pool.units < 2:
            raise InvalidInput(f"{self.data_name}: there is only one {unit} to draw")
        names = Names.of(tableaux)
        return Plan(names, pool, self.fit_settings(names, context))


class Resampled(replicates.Distribution):
    standard_error: float | None = None
    """The replicates' standard deviation. Absent if any was unbounded."""


class BootstrapResult(replicates.Replicated):
    unit: Unit
    units: int
    """How many the data have, and so each replicate."""
    constraints: list[Resampled]

    def summary(self) -> str:
        count = cells.plural(self.replicates, "replicate")
        return f"Percentile intervals from {count}, drawn by {self.unit}."

    def present(self) -> Parts:
        shown: Shown = {"Constraint": "constraint", "Weight": "weight"}
        shown |= replicates.spread_columns("Median", f"{100 * self.level:g}% interval")
        shown["Std. error"] = "standard_error"
        yield Table("Weights", self.constraints, shown, keeps_blanks=True)
        yield Facts({"Unit": f"{self.unit} ({self.units:,})", "Replicates": self.replicates})

    def illustrate(self) -> Pictures:
        rows = [
            {"label": it.constraint, "value": it.weight, "low": it.low, "high": it.high}
            for it in self.constraints
        ]
        caption = f"With {100 * self.level:g}% intervals from the bootstrap by {self.unit}."
        yield from plots.listed(rows, title="Weights", x_label="Weight", caption=caption)


@chunked_operation(
    BootstrapRequest,
    BootstrapResult,
    Part,
    count=replicates.count,
    part=replicates.part,
    rpc="InferenceService/Bootstrap",
    route="POST /v1/bootstrap",
    command="bootstrap DATA",
    positional="data grammar",
)
def bootstrap(request: BootstrapRequest, context: Context, parts: list[Part]) -> BootstrapResult:
    """Refit MaxEnt weights to data drawn with replacement, and give percentile intervals."""
    columns = replicates.columns(request, context, parts)
    return BootstrapResult(
        unit=request.chosen_unit(context),
        units=request.plan(context).pool.units,
        constraints=[Resampled(**it.summary(request), standard_error=_error(it)) for it in columns],
        **replicates.common_fields(request, columns),
    )


def _error(column: replicates.Column) -> float | None:
    is_finite = len(column.rising) > 1 and np.isfinite(column.rising).all()
    return float(column.rising.std(ddof=1)) if is_finite else None
