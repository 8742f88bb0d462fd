"""Cross-validation: how well a learner predicts what it has not seen."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from wugd import _core, plots
from wugd.messages import Message, Names, Prediction, building_many, finite
from wugd.operations.base import Context, chunked_operation
from wugd.operations.inference import folds
from wugd.operations.inference.folds import CrossValidateRequest, Part, Plan
from wugd.operations.inputs.units import Unit
from wugd.operations.learning.fit import fit_warnings
from wugd.presentation import Analysis, Facts, Parts, Pictures, Shown, Table, cells
from wugd.presentation.grammars import prediction_table
from wugd.statistics.replicates import Values


class Scored(Message):
    log_likelihood: float | None = None
    """Absent if an observed output has probability 0."""
    mean_probability: float
    """Of the observed output, over tokens."""


class Fold(Scored):
    held_out: str | None = None
    """In leave-one-out: the input or participant, or a token's input and output."""
    copies: int
    """How many folds are just the same, as those of an output's tokens are."""
    tokens: float
    weights: dict[str, float]
    """Learned without it."""


class Tuning(Scored):
    sigma: float


class CrossValidateResult(Scored, Analysis):
    """The scores are those of all the folds, each when it was held out."""

    unit: Unit
    units: int
    learner: str
    tokens: float
    training: Scored
    """For comparison, the scores of the data under `weights`."""
    weights: dict[str, float]
    """Learned from all the data."""
    sigma: float | None = None
    """The best of `sigmas`, which the rest of the result uses."""
    tuning: list[Tuning] = []
    folds: list[Fold]
    seed: int
    warnings: list[str]
    predictions: list[Prediction] | None = None

    def summary(self) -> str:
        mean = cells.number(self.mean_probability)
        return f"Held out by {self.unit}, the observed outputs have a mean probability of {mean}."

    def present(self) -> Parts:
        yield from prediction_table(self)
        folds = (
            {"fold": number, **vars(fold), "held_out": fold.held_out or ""}
            | {f"weight of {name}": weight for name, weight in fold.weights.items()}
            for number, fold in enumerate(self.folds, 1)
        )
        yield Table("Folds", folds, keeps_blanks=True)
        heading, listed = "Held out", list(enumerate(self.folds, 1))
        if len(listed) > _MAX_FOLDS_SHOWN:
            heading = f"Held out (the worst {_MAX_FOLDS_SHOWN})"
            listed = sorted(listed, key=lambda it: it[1].mean_probability)[:_MAX_FOLDS_SHOWN]
        labelled = [
            (f"{it.held_out or f'fold {n}'}{f' (each of {it.copies:,})' * (it.copies > 1)}", it)
            for n, it in listed
        ]
        totals = ("(all, held out)", self), ("(all, seen)", self.training)
        yield _score_table("Scores", heading, [*labelled, *totals])
        if self.tuning:
            yield _score_table("Tuning", "σ", [(f"{it.sigma:g}", it) for it in self.tuning])
        yield Facts(
            {
                "Unit": f"{self.unit} ({self.units:,})",
                "Folds": sum(fold.copies for fold in self.folds),
                "Learner": self.learner,
                "Best σ": cells.exact(self.sigma),
            }
        )

    def illustrate(self) -> Pictures:
        tried = sorted((it.sigma, it.log_likelihood) for it in self.tuning if it.log_likelihood)
        if len(tried) > 1:
            line = plots.Curve(x=[math.log10(x) for x, _ in tried], y=[y for _, y in tried])
            yield plots.curves(
                [line], title="Tuning σ", x_label="log₁₀ σ", y_label="Held-out log likelihood"
            )
        yield from plots.against_data(self.predictions or [])
        title, unit, mean = f"Held out by {self.unit}", "Mean probability", self.mean_probability
        if len(self.folds) <= _MAX_FOLDS_SHOWN:
            rows = [
                {"label": it.held_out or f"Fold {number}", "value": it.mean_probability}
                for number, it in enumerate(self.folds, 1)
            ]
            caption = "The line is the mean over all that was held out."
            yield from plots.listed(rows, mean, title=title, x_label=unit, caption=caption)
        else:
            scores = [fold.mean_probability for fold in self.folds]
            marks, copies = {"All folds": mean}, [it.copies for it in self.folds]
            yield plots.histogram(scores, marks, copies, title=title, x_label=unit, y_label="Folds")


@chunked_operation(
    CrossValidateRequest,
    CrossValidateResult,
    Part,
    count=folds.count,
    part=folds.part,
    rpc="InferenceService/CrossValidate",
    route="POST /v1/cross-validate",
    command="cross-validate DATA",
    positional="data grammar",
)
def cross_validate(
    request: CrossValidateRequest, context: Context, parts: list[Part]
) -> CrossValidateResult:
    """Learn without each fold of tokens, inputs or participants, and score it. It can tune σ."""
    plan = request.plan(context)
    held, by_setting = _HeldOut(plan), list(zip(*(part.attempts for part in parts), strict=True))
    logs = [np.frombuffer(b"".join(it.log_probabilities for it in own)) for own in by_setting]
    scores = list(map(held.total, logs))
    best = max(range(len(scores)), key=lambda n: _or_least(scores[n]["log_likelihood"]))
    weights = np.frombuffer(b"".join(it.weights for it in by_setting[best]))
    learned, seen, warnings = _from_all(request, plan, best, context)
    result = CrossValidateResult(
        **scores[best],
        unit=request.chosen_unit(context),
        units=plan.pool.units,
        learner=request.learner_name,
        tokens=held.tokens,
        training=Scored(**held.total(seen)),
        weights=learned,
        sigma=request.sigmas[best] if request.sigmas else None,
        tuning=[Tuning(sigma=s, **it) for s, it in zip(request.sigmas, scores, strict=False)],
        folds=held.folds(request.chosen_unit(context), logs[best], weights),
        seed=request.seed or 0,
        warnings=warnings,
        notes=request.notes,
        predictions=held.predictions(logs[best]) if request.predictions else None,
    )
    result.warnings += _warnings(result, sum(it.unsettled for it in by_setting[best]))
    return result


def _or_least(log_likelihood: float | None) -> float:
    return -np.inf if log_likelihood is None else log_likelihood


def _from_all(
    request: CrossValidateRequest, plan: Plan, best: int, context: Context
) -> tuple[dict[str, float], Values, list[str]]:
    """The weights from all the data, each response's log probability under them, and warnings."""
    tableaux = plan.tableaux
    if not plan.fits:
        _, outputs, shares = plan.folds.responses()
        if request.per_input:
            counts = np.bincount(outputs.astype(np.intp), shares, len(tableaux.frequencies))
            tableaux = tableaux.with_frequencies(counts.tolist())
        model, warnings = request.train(tableaux, False, context.control)
        with np.errstate(divide="ignore"):
            logs = np.log(model.evaluate(tableaux, None, context.control).probabilities[outputs])
        return dict(model.weights), logs, warnings
    settings = plan.fits[best].copy()
    settings["per_input"] = request.per_input
    found, names = _core.fit(tableaux, settings, context.control), Names(tableaux.constraints)
    logs = plan.folds.log_probabilities(_core.MaxEnt(found["weights"], request.temperature))
    return dict(zip(names.full, found["weights"], strict=True)), logs, fit_warnings(found, names)


def _warnings(result: CrossValidateResult, unsettled: int) -> list[str]:
    told = []
    if unsettled:
        where = f"In {unsettled:,} of the {len(result.folds):,} folds listed"
        told.append(
            f"{where} the training data are separable, or the fit stopped short, so their scores "
            "rest on arbitrary weights; a prior (sigma) gives definite ones."
            if result.learner.endswith("batch")
            else f"{where} the learner did not settle on one grammar."
        )
    if result.log_likelihood is None:
        told.append("A held-out output has probability 0; go by the mean probability.")
    sigmas = {it.sigma for it in result.tuning}
    if len(sigmas) > 1 and result.sigma in (min(sigmas), max(sigmas)):
        told.append(
            f"The best σ, {result.sigma:g}, is at an end of those tried; try more beyond it."
        )
    return told


class _HeldOut:
    """All that was held out, fold after fold."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.copies = plan, np.array(plan.folds.copies)
        self.tableaux = _core.outline(plan.tableaux)
        numbers, self.outputs, self.frequencies = plan.folds.responses()
        self.numbers = numbers.astype(np.intp)
        self.sizes = self._by_fold(np.ones(len(numbers)))
        self.tokens = float(self.copies @ self.sizes)

    def total(self, logs: Values) -> dict[str, Any]:
        return {
            "log_likelihood": finite(self.copies @ self._by_fold(logs)),
            "mean_probability": self.copies @ self._by_fold(np.exp(logs)) / self.tokens,
        }

    @building_many()
    def folds(self, unit: Unit, logs: Values, weights: Values) -> list[Fold]:
        names, count = self.plan.tableaux.constraints, len(self.copies)
        columns = zip(
            self._labels(unit) if self.plan.is_leave_one_out else [None] * count,
            self.copies.tolist(),
            self.sizes.tolist(),
            self._by_fold(logs).tolist(),
            (self._by_fold(np.exp(logs)) / self.sizes).tolist(),
            weights.reshape(count, -1).tolist(),
            strict=True,
        )
        return [
            Fold(
                held_out=label,
                copies=copies,
                tokens=tokens,
                log_likelihood=finite(log_likelihood),
                mean_probability=probability,
                weights=dict(zip(names, own, strict=True)),
            )
            for label, copies, tokens, log_likelihood, probability, own in columns
        ]

    @building_many()
    def predictions(self, logs: Values) -> list[Prediction]:
        """In the data's order. An input that has no tokens was never held out."""
        tableaux = self.tableaux
        probabilities = np.full(len(tableaux.frequencies), np.nan)
        probabilities[self.outputs] = np.exp(logs)
        rows = zip(tableaux.outputs, probabilities.tolist(), tableaux.frequencies, strict=True)
        outcomes = ({"output": o, "probability": p, "frequency": f} for o, p, f in rows)
        found = (
            (label, list(islice(outcomes, size)))
            for label, size in zip(tableaux.inputs, tableaux.outputs_per_input, strict=True)
        )
        return [
            Prediction.checked({"input": label, "candidates": own})
            for label, own in found
            if any(outcome["frequency"] for outcome in own)
        ]

    def _by_fold(self, values: Values) -> Values:
        weighted = self.frequencies * np.where(self.frequencies > 0, values, 0)
        return np.asarray(np.bincount(self.numbers, weighted), np.float64)

    def _labels(self, unit: Unit) -> list[str]:
        if unit == "participant":
            return list(self.plan.participants)
        tableaux = self.tableaux
        firsts = self.outputs[np.searchsorted(self.numbers, np.arange(len(self.copies)))]
        owners = np.searchsorted(np.cumsum(tableaux.outputs_per_input), firsts, "right")
        inputs, outputs = tableaux.inputs, tableaux.outputs
        if unit == "input":
            return [inputs[owner] for owner in owners]
        return [f"{inputs[owner]} → {outputs[k]}" for owner, k in zip(owners, firsts, strict=True)]


_MAX_FOLDS_SHOWN = 20


def _score_table(title: str, heading: str, labelled: Sequence[tuple[str, Scored]]) -> Table:
    rows = (
        {"label": label, **{key: getattr(it, key) for key in Scored.model_fields}}
        for label, it in labelled
    )
    shown: Shown = {
        heading: "label",
        "Log likelihood": lambda row: cells.number(row["log_likelihood"]) or "-inf",
        "Mean probability": "mean_probability",
    }
    return Table(title, rows, shown)
