"""VARBRUL (Cedergren & Sankoff 1974): logit p = logit p₀ + Σ logit(factor weight)."""

import math
from collections.abc import Callable, Mapping
from itertools import repeat
from typing import Annotated, Any

from pydantic import Field

from wugd import plots
from wugd.errors import InvalidInput, TooLarge, at
from wugd.formats import Source
from wugd.formats.tokens import Tokens, read_tokens
from wugd.messages import Message, Option, listing, sent_as
from wugd.operations.base import Context, operation
from wugd.operations.inference.subsets import Criteria, Criterion, Subset, Subsets, Subsetting
from wugd.operations.inputs.data import File, Noting, source_of
from wugd.presentation import Analysis, Column, Facts, Parts, Pictures, Row, Shown, Table, cells
from wugd.presentation.statistics import CRITERIA, LIKELIHOOD_RATIO, ends
from wugd.statistics.factors import Cells, Coding, Contrast, totals, without_knockouts
from wugd.statistics.likelihood_ratio import LikelihoodRatio
from wugd.statistics.wald import interval

_MAX_FACTORS = 1000
_AFFIRMATIVE = ("1", "y", "yes", "true", "applied")


class VarbrulRequest(Noting):
    data: Annotated[File | Source, sent_as(File, Source)]
    """A table with a header, and a row for each token or for each combination with its count."""
    response: str
    """The heading of the column of variants."""
    application: str | None = None
    """The variant to explain, against all others. Of two, by default 1, yes or else the first."""
    groups: Annotated[list[str], Option("--group --groups", value="HEADING")] = Field(
        [], max_length=100
    )
    """The headings of the factor groups. By default, every other column of categories."""
    count: str | None = None
    """The heading of a column of counts; by default `count` or `tokens`, if there is one."""
    select: Criterion | None = None
    """Keep only the groups that stepwise selection by this criterion keeps."""


class Factor(Message):
    name: str
    weight: float | None = None
    """Above 0.5 it favours the application. Absent if the data do not determine it."""
    low: float | None = None
    """The 95% interval."""
    high: float | None = None
    log_odds: float | None = None
    standard_error: float | None = None
    """Of the log odds."""
    tokens: float
    rate: float
    """The share of its tokens that are applications."""
    knockout: bool = False
    """Whether the rule always or never applies with it, which makes its weight 1 or 0."""


class FactorGroup(Message):
    name: str
    factors: list[Factor]
    """The most favourable first."""
    range: float | None = None
    """Its highest weight less its lowest."""
    test: LikelihoodRatio | None = None
    """Against the model without this group."""


class VarbrulResult(Criteria, Analysis):
    response: str
    application: str
    input: Factor
    """p₀, the corrected mean."""
    groups: list[FactorGroup]
    dropped: list[str]
    """The groups that `select` left out."""
    warnings: list[str]

    def summary(self) -> str:
        count = cells.plural(self.input.tokens, "token")
        return f"Factor weights from {count}. Above 0.5, a factor favours '{self.application}'."

    def present(self) -> Parts:
        rows: list[Row] = [{"group": "", **vars(self.input)}]
        for group in self.groups:
            for row, factor in enumerate(group.factors):
                rows.append(
                    {"group": group.name, **vars(factor), "_group": "" if row else group.name}
                )
            rows.append({"_range": group.range})
        shown: Shown = {
            "Group": "_group",
            "Factor": lambda row: row.get("name", "(range)"),
            "Weight": lambda row: row.get("weight", row.get("_range")),
            "95% interval": lambda row: "knockout" if row.get("knockout") else ends(row),
        }
        counts: list[tuple[str, Column]] = [
            (self.application, ("rate", cells.percent)),
            ("Tokens", ("tokens", cells.exact)),
        ]
        yield Table("Factors", rows, [*shown.items(), *counts], keeps_blanks=True)
        if tests := [{"group": it.name, **vars(it.test)} for it in self.groups if it.test]:
            yield Table("Tests", tests, {"Without": "group", **LIKELIHOOD_RATIO})
        criteria = {heading: getattr(self, field) for heading, field in CRITERIA.items()}
        yield Facts(criteria | {"Left out": self.dropped})

    def illustrate(self) -> Pictures:
        rows = [
            {
                "label": f"{group.name}: {it.name}",
                "value": it.weight,
                "low": it.low,
                "high": it.high,
            }
            for group in self.groups
            for it in group.factors
        ]
        caption = f"With 95% intervals. Above 0.5, a factor favours '{self.application}'."
        yield from plots.listed(
            rows, 0.5, title="Factor weights", x_label="Factor weight", caption=caption
        )


@operation(
    VarbrulRequest,
    VarbrulResult,
    rpc="InferenceService/Varbrul",
    route="POST /v1/varbrul",
    command="varbrul DATA",
    positional="data response groups",
    long=True,
)
def varbrul(request: VarbrulRequest, context: Context) -> VarbrulResult:
    """Give factor weights, as VARBRUL and Goldvarb do, from a table of coded tokens."""
    source = source_of(request.data)
    tokens = read_tokens(source, request.response, request.groups, request.count)
    request._notes = tokens.notes
    with at(source.name):
        application = _application(tokens, request.application)
        kept = list(range(len(tokens.groups)))
        cells = _cells(tokens, application, kept)
        coding, subsets = model = _model(cells, len(kept), context)
        terms, chosen = list(map(Subset, coding.terms)), subsets.all
        if criterion := request.select:
            costs = subsets.descend(chosen, list(filter(None, terms)), "both", criterion)
            chosen = [chosen, *costs][-1]
            kept = [group for group in kept if terms[group] and terms[group] <= chosen]
            cells = _cells(tokens, application, kept)
        varying, knockouts = without_knockouts(cells, len(kept))
        if not varying:
            raise InvalidInput(
                "the factors predict every token's variant, which leaves nothing to weigh"
            )
        if knockouts or criterion:
            model = _model(varying, len(kept), context)
        whole, by_group = _factors(cells, knockouts, *model)
    groups = [
        FactorGroup(
            name=tokens.groups[group],
            factors=factors,
            range=_range(factors),
            test=subsets.test(chosen, chosen - terms[group]) if terms[group] else None,
        )
        for group, factors in zip(kept, by_group, strict=True)
    ]
    return VarbrulResult(
        **subsets.criteria(chosen),
        response=tokens.response,
        application=application,
        input=whole,
        groups=groups,
        dropped=[name for group, name in enumerate(tokens.groups) if group not in kept],
        warnings=_warnings(groups),
        notes=tokens.notes,
    )


def _application(tokens: Tokens, given: str | None) -> str:
    variants = list(dict.fromkeys(row[0] for row in tokens.counts))
    known = listing([f"'{variant:.40}'" for variant in variants])
    if len(variants) < 2:
        raise InvalidInput(f"{tokens.response} does not vary: every token is {known}")
    if given is None and len(variants) > 2:
        raise InvalidInput(f"application: choose one of {known}, to be set against the others")
    if given is None:
        return next((it for it in variants if it.lower() in _AFFIRMATIVE), variants[0])
    close = [it for it in variants if it.casefold() == given.casefold()]
    if given not in variants and len(close) != 1:
        raise InvalidInput(f"application: no token is '{given:.60}'; {tokens.response} has {known}")
    return given if given in variants else close[0]


def _cells(tokens: Tokens, application: str, groups: list[int]) -> Cells:
    cells: dict[tuple[str, ...], tuple[float, float]] = {}
    variants, *factors = zip(*tokens.counts, strict=True)
    keys = zip(*(factors[group] for group in groups), strict=True) if groups else repeat(())
    for key, variant, count in zip(keys, variants, tokens.counts.values(), strict=False):
        applied, others = cells.get(key, (0.0, 0.0))
        cells[key] = (
            (applied + count, others) if variant == application else (applied, others + count)
        )
    return cells


def _model(cells: Cells, groups: int, context: Context) -> tuple[Coding, Subsets]:
    coding = Coding(cells, groups)
    if coding.width > _MAX_FACTORS:
        raise TooLarge(f"the groups have over {_MAX_FACTORS:,} factors in all")
    request = Subsetting(data=coding.tableaux(), allow_negative=True)
    return coding, request.subsets(context)


def _factors(
    cells: Cells, knockouts: Mapping[tuple[int, str], float], coding: Coding, subsets: Subsets
) -> tuple[Factor, list[list[Factor]]]:
    """The input, and each group's factors. The model is that of the cells without knockouts."""
    estimate = _estimator(subsets)

    def factor(name: str, counts: tuple[float, float], fields: dict[str, Any]) -> Factor:
        return Factor(name=name, tokens=sum(counts), rate=counts[0] / sum(counts), **fields)

    def of_group(group: int) -> list[Factor]:
        factors = [
            factor(name, counts, {"weight": knockouts[group, name], "knockout": True})
            if (group, name) in knockouts
            else factor(name, counts, estimate(coding.contrasts[group].get(name)))
            for name, counts in totals(cells, group).items()
        ]
        return sorted(factors, key=lambda it: 1 if it.weight is None else -it.weight)

    applied, others = map(sum, zip(*cells.values(), strict=True))
    return factor("input", (applied, others), estimate({0: 1.0})), list(
        map(of_group, range(len(coding.terms)))
    )


def _estimator(subsets: Subsets) -> Callable[[Contrast | None], dict[str, Any]]:
    """A factor's fields, from its contrast. It has none if that is not determined."""
    weights = subsets.fit(subsets.all)["weights"]
    spread = subsets.spread(subsets.all, weights, sorted(subsets.all))
    covariances = spread["covariances"] if spread else []

    def estimate(contrast: Contrast | None) -> dict[str, Any]:
        if contrast == {}:
            # It is alone in its group, so there is nothing to weigh it against.
            return {"weight": 0.5, "log_odds": 0.0}
        if contrast is None or any(covariances[k][k] is None for k in contrast):
            return {}
        log_odds = sum(sign * weights[k] for k, sign in contrast.items())
        # All the signs of one contrast are the same, so their products are 1.
        error = math.sqrt(sum(covariances[a][b] or 0 for a in contrast for b in contrast))
        span = interval(log_odds, error, allow_negative=True)
        ends = {"weight": log_odds, "low": span.low, "high": span.high}
        shares = {key: (1 + math.tanh(value / 2)) / 2 for key, value in ends.items()}
        return shares | {"log_odds": log_odds, "standard_error": error}

    return estimate


def _range(factors: list[Factor]) -> float | None:
    weights = [factor.weight for factor in factors if factor.weight is not None]
    return max(weights) - min(weights) if weights and len(weights) == len(factors) else None


def _warnings(groups: list[FactorGroup]) -> list[str]:
    def named(is_meant: Callable[[Factor], bool]) -> str:
        return listing(
            [f"{it.name} {one.name}" for it in groups for one in it.factors if is_meant(one)]
        )

    told = []
    if knockouts := named(lambda factor: factor.knockout):
        told.append(
            f"Knockouts, with which the rule always or never applies: {knockouts}. The other "
            "weights come from the remaining tokens."
        )
    if unknown := named(lambda factor: factor.weight is None):
        told.append(
            f"The data do not determine the weight of {unknown}: groups overlap, as when one is "
            "nested in another, or together they predict some tokens perfectly."
        )
    return told
