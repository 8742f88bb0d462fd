"""Adaptive experiments: the item whose answer will say the most."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from wugd import _core
from wugd._core import Control
from wugd.errors import InvalidInput, at
from wugd.messages import Tableau
from wugd.models import Model

SIGMA = 2.0


class Adviser:
    """Chooses among a pool's items. It holds no responses, so keep it; threads may share it.

    With one MaxEnt model it seeks that model's weights, from a prior with SD `sigma` about them.
    With several, of any framework, it seeks which is right. An item of the pool is a word, or a
    word with the options that are offered for it. `truth` is for simulations.
    """

    def __init__(
        self,
        models: Sequence[Model],
        pool: Sequence[str | Tableau],
        sigma: float = SIGMA,
        control: Control | None = None,
        truth: list[float] | None = None,
    ) -> None:
        if not pool:
            raise InvalidInput("pool: it has no items")
        words = [item for item in pool if isinstance(item, str)]
        own = [item for item in pool if not isinstance(item, str)]
        with at("pool"):
            tableaux = [model.tableaux(words, own, control) for model in models]
        if len(models) > 1:
            pairs = zip(models, tableaux, strict=True)
            predictions = [model.evaluate(its, None, control) for model, its in pairs]
            self.compiled = _core.Adviser.for_rivals(predictions, control)
            return
        (model,) = models
        if model.maxent() is None:
            raise InvalidInput(
                f"{model.name}: only the weights of MaxEnt without noise can be sought; "
                "name a rival to tell it from"
            )
        self.compiled = _core.Adviser.for_weights(
            tableaux[0], list(model.weights.values()), model.temperature, sigma, truth, control
        )

    def next(
        self,
        responses: Iterable[tuple[str, str]] | Counter[tuple[str, str]],
        seen: Collection[str] = (),
        count: int = 1,
        seed: int = 0,
        control: Control | None = None,
    ) -> list[str]:
        """The next `count` items, or fewer if the pool runs out.

        `responses` are everyone's (input, choice) so far, or their counts; those that are not
        among the pool's items and their outputs are passed over. `seen` is what this participant
        must not get again. `seed` picks among items that are equally informative.
        """
        counts = list(Counter(responses).items())
        return self.compiled.next(counts, list(seen), count, seed, control)
