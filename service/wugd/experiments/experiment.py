"""An experiment that is ready to run."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING

from wugd.errors import TooLarge
from wugd.experiments import trials
from wugd.experiments.bundle import Bundle
from wugd.experiments.file import MAX_TRIALS, ExperimentFile, Item
from wugd.experiments.trials import Kind, Planned
from wugd.models import Model

if TYPE_CHECKING:
    from wugd.store.experiments import Experiments


class Experiment:
    """Immutable, so threads share it. Whatever is wrong with a design is refused here."""

    def __init__(self, bundle: Bundle) -> None:
        self.file = file = ExperimentFile.parse(bundle.text("experiment"))
        self.model = Model.parse(bundle.text("model"), "model")
        self._audio = {name.removeprefix("audio/"): key for name, key in bundle.audio.items()}
        listed = file.items
        items = self._prepared(listed, "item")
        self.shares = [[items[k] for k in own] for own in trials.share_out(listed, file.shares)]
        self.others = self._prepared(file.fillers, "filler") + self._prepared(file.checks, "check")
        self.warnings = list[str]()
        self.trials = max(map(len, self.shares)) + len(self.fresh(Random(0))) + len(self.others)
        """The most that one participant gets."""
        if self.trials > MAX_TRIALS:
            raise TooLarge(
                f"a participant would get {self.trials:,} trials, and the limit is "
                f"{MAX_TRIALS:,}; divide the items with `shares`"
            )

    def fresh(self, random: Random) -> list[Planned]:
        """A batch of words for one participant, if the design has such."""
        return []

    def _prepared(self, items: Sequence[Item], kind: Kind) -> list[Planned]:
        return trials.prepare(items, kind, self.file.task, self.model, self._audio)


@lru_cache(maxsize=32)
def load(store: "Experiments", experiment: str) -> Experiment:
    """By its id, which never comes to mean another."""
    return Experiment(Bundle(*store.files(experiment)))
