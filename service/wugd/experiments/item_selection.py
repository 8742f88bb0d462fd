"""A running adaptive experiment: its pool, and everyone's answers so far."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING

from pydantic_core import from_json

from wugd.errors import InvalidInput
from wugd.experiments import choices
from wugd.experiments.adaptive import Adviser
from wugd.experiments.file import Adaptive
from wugd.experiments.trials import Planned
from wugd.models import Model

if TYPE_CHECKING:
    from wugd.store.participants import StoredTrial

Answers = Iterable[tuple[str, "StoredTrial"]]
"""Trials, each with its participant's id."""

_FRESH_SECONDS = 1.0
_READING_SHARE = 0.05


class ItemSelector:
    """Threads share it.

    A participant's own answers count at once. To learn of other processes' it reads them all again,
    every second or as often as takes a twentieth of the time.
    """

    def __init__(self, settings: Adaptive, models: Sequence[Model], pool: list[Planned]) -> None:
        self._pool = {item.input: item for item in pool}
        if len(self._pool) < len(pool):
            repeated = Counter(item.input for item in pool).most_common(1)[0][0]
            raise InvalidInput(f"'{repeated:.60}' is in the pool twice")
        if any(item.task != "choice" for item in pool):
            raise InvalidInput('its items need task = "choice"')
        if settings.trials > len(pool):
            raise InvalidInput(f"trials is {settings.trials}, but there are {len(pool)} items")
        rows = [(item.input, item.options) for item in pool]
        offered = [choices.tableaux(model.source, rows) for model in models]
        on_pool = [model.on(tableaux) for model, tableaux in zip(models, offered, strict=True)]
        self._adviser = Adviser(on_pool, list(self._pool), settings.sigma)
        outputs = iter(offered[0].outputs)
        self._outputs = {
            item.input: dict(zip(item.options, islice(outputs, len(item.options)), strict=True))
            for item in pool
        }
        self._lock = threading.Lock()
        self._counted: set[tuple[str, int]] = set()
        self._counts = Counter[tuple[str, str]]()
        self._fresh_until = 0.0

    def choose(
        self, who: str, own: Sequence["StoredTrial"], everyone: Callable[[], Answers], seed: int
    ) -> Planned:
        with self._lock:
            if (started := monotonic()) >= self._fresh_until:
                answers = everyone()
                self._counted.clear()
                self._counts.clear()
                self._count(answers)
                took = monotonic() - started
                self._fresh_until = started + max(_FRESH_SECONDS, took / _READING_SHARE)
            self._count((who, trial) for trial in own)
            counts = self._counts.copy()
        plans = (from_json(trial.plan) for trial in own)
        seen = [plan["input"] for plan in plans if plan["kind"] == "item"]
        (word,) = self._adviser.next(counts, seen, seed=seed)
        return self._pool[word]

    def _count(self, answers: Answers) -> None:
        for who, trial in answers:
            if trial.response and (who, trial.trial) not in self._counted:
                self._counted.add((who, trial.trial))
                if (plan := from_json(trial.plan))["kind"] == "item":
                    word, choice = plan["input"], from_json(trial.response)["choice"]
                    self._counts[word, self._outputs[word][choice]] += 1
