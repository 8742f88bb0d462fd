"""Tableaux, fits and predictions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from wugd._core import Control, Tableaux
from wugd.library.calls import (
    DataLike,
    GrammarLike,
    ModelLike,
    PathOrName,
    call,
    request,
)
from wugd.messages import decoded
from wugd.operations import Context
from wugd.operations.grammars import evaluate as _evaluate
from wugd.operations.grammars import predict as _predict
from wugd.operations.grammars import tableau as _tableau
from wugd.operations.learning import fit as _fit

Values: TypeAlias = float | Sequence[float] | Mapping[str, float]
"""One number for all constraints, one each in order, or numbers by name."""


def tableau(
    grammar: GrammarLike,
    inputs: str | Iterable[str] = (),
    *,
    candidates: Mapping[str, Sequence[str]] | None = None,
    control: Control | None = None,
) -> Tableaux:
    """Generate and count for `inputs`, and then for inputs that bring their own `candidates`."""
    fields = {"grammar": grammar, **input_fields(inputs, candidates)}
    return request(_tableau.tableau, **fields).generate(Context(control))


def fit(
    data: DataLike,
    grammar: GrammarLike | None = None,
    *,
    sigma: Values | None = None,
    per_input: bool = False,
    save: str | None = None,
    **settings: Any,
) -> _fit.FitResult:
    """Fit MaxEnt weights to tableaux, or to a word list with its grammar.

    The other settings are `mu`, `prior`, `prior_spread`, `fixed`, `start`, `allow_negative`,
    `temperature`, `method`, `max_iterations`, `restarts`, `seed`, `bias`, `listed`,
    `own_candidates`, `predictions`, `public` and `control`.
    """
    context = Context(settings.pop("control", None))
    asked = request(
        _fit.fit,
        data=data,
        grammar=grammar,
        sigma=sigma,
        per_input=per_input,
        save=save,
        **settings,
    )
    return decoded(_fit.fitted(asked, context, lazily=True))


def evaluate(
    data: DataLike,
    weights: Values | PathOrName | None = None,
    *,
    grammar: GrammarLike | None = None,
    **settings: Any,
) -> _evaluate.EvaluateResult:
    """Give the data's probabilities and log likelihood under these weights.

    The other settings are `framework`, `noise`, `samples`, `seed`, `a_priori`, `temperature`,
    `per_input`, `own_candidates` and `control`.
    """
    return call(_evaluate.evaluate, data=data, weights=weights, grammar=grammar, **settings)


def predict(
    model: ModelLike,
    inputs: str | Iterable[str] | Tableaux = (),
    *,
    candidates: Mapping[str, Sequence[Any]] | None = None,
    **settings: Any,
) -> _predict.PredictResult:
    """Predict words, labels or tableaux, and then inputs that bring their own `candidates`.

    The other settings are `top`, `temperature` and `control`.
    """
    if isinstance(inputs, Tableaux):
        settings["tableaux"] = inputs
    else:
        settings |= input_fields(inputs, candidates)
    return call(_predict.predict, model=model, **settings)


def input_fields(
    inputs: str | Iterable[str], candidates: Mapping[str, Sequence[Any]] | None
) -> dict[str, Any]:
    """A request's `inputs`, and its `tableaux` for those that bring their own candidates."""
    own = [{"input": word, "candidates": own} for word, own in (candidates or {}).items()]
    return {"inputs": [inputs] if isinstance(inputs, str) else inputs, "tableaux": own}
