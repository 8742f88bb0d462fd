"""The columns that many tables of statistics share."""

from typing import TYPE_CHECKING

from wugd.presentation.cells import estimate, interval, p_value
from wugd.presentation.parts import Row, Shown

if TYPE_CHECKING:
    from wugd.statistics.correlation import Coefficient

CRITERIA = {"Log likelihood": "log_likelihood", "AIC": "aic", "AICc": "aicc", "BIC": "bic"}
LIKELIHOOD_RATIO: Shown = {
    "χ²": "chi_squared",
    "df": "degrees_of_freedom",
    "p": ("p", p_value),
    "p at the boundary": ("boundary_p", p_value),
}


def ends(row: Row) -> str:
    return interval(row.get("low"), row.get("high"))


def coefficient(found: "Coefficient") -> str:
    return estimate(found.value, found.low, found.high)


CORRELATIONS: Shown = {
    "Pearson's r": ("pearson", coefficient),
    "Spearman's ρ": ("spearman", coefficient),
    "Kendall's τ": ("kendall", coefficient),
}
