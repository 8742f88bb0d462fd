"""An experiment that is ready to run."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING

from pydantic_core import from_json

from wugd.errors import TooLarge, at
from wugd.experiments import trials
from wugd.experiments.bundle import Bundle
from wugd.experiments.file import MAX_TRIALS, Item
from wugd.experiments.item_selection import ItemSelector
from wugd.experiments.trials import Kind, Planned
from wugd.experiments.words import Wug, WugDesign

if TYPE_CHECKING:
    from wugd.store.experiments import Experiments


class Experiment:
    """Threads share it. Whatever is wrong with a design is refused here."""

    def __init__(self, bundle: Bundle) -> None:
        self.file = file = bundle.file()
        self.model = bundle.model("model")
        self._audio = {name.removeprefix("audio/"): key for name, key in bundle.audio.items()}
        batch = from_json(bundle.files.get("batch", b"[]"))
        listed = [*file.items, *_items(map(Wug.checked, batch))]
        items = self._prepared(listed, "item")
        self.shares: list[list[Planned | None]] = [
            [items[k] for k in own] for own in trials.share_out(listed, file.shares)
        ]
        """The items of each. None holds the place of one that is chosen when its turn comes."""
        self.item_selector = None
        if file.adaptive:
            rivals = [bundle.model(f"rival {number}") for number in range(len(file.rivals))]
            with at("adaptive"):
                self.item_selector = ItemSelector(file.adaptive, [self.model, *rivals], items)
            self.shares = [[None] * file.adaptive.trials]
        self.others = self._prepared(file.fillers, "filler") + self._prepared(file.checks, "check")
        design = WugDesign.from_json(bundle.files["words"]) if "words" in bundle.files else None
        self._maker = bundle.maker(self.model, design) if design else None
        self.warnings = list(self._maker.warnings) if self._maker else []
        if design and not design.lexicon:
            self.warnings.append(
                "Some of the fresh words may be real; give a lexicon to keep them out."
            )
        self.trials = max(map(len, self.shares)) + len(self.fresh(Random(0))) + len(self.others)
        """The most that one participant gets."""
        if self.trials > MAX_TRIALS:
            raise TooLarge(
                f"a participant would get {self.trials:,} trials, and the limit is "
                f"{MAX_TRIALS:,}; divide the items with `shares`"
            )

    def fresh(self, random: Random) -> list[Planned]:
        """A batch of words for one participant, if the design has such."""
        wugs = self._maker.batch(random.getrandbits(63)) if self._maker else []
        return self._prepared(_items(wugs), "item")

    def _prepared(self, items: Sequence[Item], kind: Kind) -> list[Planned]:
        return trials.prepare(items, kind, self.file.task, self.model, self._audio)


def _items(wugs: Iterable[Wug]) -> list[Item]:
    return [Item(input=wug.word, condition=wug.cell) for wug in wugs]


@lru_cache(maxsize=32)
def load(store: "Experiments", experiment: str) -> Experiment:
    """By its id, which never comes to mean another."""
    return Experiment(Bundle(*store.files(experiment)))
