"""All that an experiment needs, copied when it is created, so that nothing can change under it."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Self

from pydantic_core import from_json, to_json

from wugd import examples, formats
from wugd.errors import InvalidInput, TooLarge, at
from wugd.experiments.audio import check_recording
from wugd.experiments.file import MAX_ITEMS, ExperimentFile, Words
from wugd.experiments.items import read_items
from wugd.experiments.words import WugDesign, WugMaker, read_ngrams
from wugd.formats import Source
from wugd.models import Model

BUNDLED = {path.stem: path for path in Path(examples.__file__).parent.glob("experiments/*.toml")}


class Attached:
    """The files that came with an experiment's. A browser sends them without their folders."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources = {source.name: source for source in sources}
        self._named: dict[str, str] = {}

    def find(self, name: str) -> Source | None:
        sent = name if name in self._sources else PureWindowsPath(name).name
        if sent in self._sources and (other := self._named.setdefault(sent, name)) != name:
            raise InvalidInput(f"'{other}' and '{name}' were both sent as '{sent}'; rename one")
        return self._sources.get(sent)

    def __getitem__(self, name: str) -> Source:
        if (source := self.find(name)) is None:
            raise InvalidInput(f"it names the file '{name:.200}', which was not sent with it")
        return source


@dataclass
class Bundle:
    files: dict[str, bytes]
    """By role: "experiment", "model", "words" and so on, and "audio/NAME" for each recording."""
    audio: dict[str, str] = field(default_factory=dict)
    """The id of each recording."""

    def text(self, role: str) -> str:
        return self.files[role].decode()

    def file(self) -> ExperimentFile:
        return ExperimentFile.parse(
            self.text("experiment"), lambda name: from_json(self.files[f"items/{name}"])
        )

    def model(self, role: str) -> Model:
        return Model.parse(self.text(role), role)

    def maker(self, model: Model, design: WugDesign) -> WugMaker:
        phonotactics = self.model("phonotactics") if design.phonotactics else None
        with at("words"):
            return WugMaker(model.grammar, design, phonotactics)

    @classmethod
    def gather(
        cls,
        text: str,
        attached: Attached,
        find: Callable[[str], Model],
        model: Model | None,
        lexicon: Source | None,
    ) -> tuple[Self, str]:
        """With its model's name and version. `model` and `lexicon` replace those of the file."""
        bundle = cls({"experiment": text.encode()})

        def items_in(name: str) -> object:
            rows = read_items(attached[name])
            bundle.files[f"items/{name}"] = to_json(rows)
            return rows

        def pinned(role: str, named: str | Model) -> Model:
            if isinstance(named, str):
                own = attached.find(named)
                named = Model.parse(own.text(), named) if own else find(named)
            bundle.files[role] = named.export().encode()
            return named

        file = ExperimentFile.parse(text, items_in)
        model = pinned("model", model or file.model)
        for number, rival in enumerate(file.rivals):
            pinned(f"rival {number}", rival)
        for name in file.recordings:
            bundle._add_recording(name, attached[name].content)
        if file.words:
            if file.words.phonotactics:
                pinned("phonotactics", file.words.phonotactics)
            bundle._add_words(file.words, attached, model, lexicon)
        elif lexicon:
            raise InvalidInput("a lexicon keeps real words out of [words], which it does not have")
        return bundle, model.label

    def _add_recording(self, name: str, content: bytes | str) -> None:
        content = content if isinstance(content, bytes) else content.encode()
        with at(name):
            check_recording(content)
        self.files[f"audio/{name}"] = content
        # A file's name could give its condition away.
        self.audio[f"audio/{name}"] = hashlib.sha256(content).hexdigest()

    def _add_words(
        self, words: Words, attached: Attached, model: Model, lexicon: Source | None
    ) -> None:
        fields = words.model_dump(include=set(WugDesign.model_fields))
        if lexicon is None and "lexicon" in words.files:
            lexicon = attached[words.files["lexicon"]]
        if lexicon:
            fields["lexicon"] = formats.read_inputs(lexicon, model.grammar.allomorphs)
        if name := words.files.get("ngrams"):
            fields["ngrams"] = read_ngrams(attached[name])
        design = WugDesign.checked(fields).completed()
        if words.fresh:
            self.files["words"] = design.to_json()
            return
        batches = words.batches or 1
        if batches * sum(cell.count for cell in design.cells) > MAX_ITEMS:
            raise TooLarge(f"words: a list has at most {MAX_ITEMS:,} words; ask for fewer batches")
        # As one batch, in which no word comes twice.
        cells = [cell.model_copy(update={"count": cell.count * batches}) for cell in design.cells]
        with at(f"batches = {batches}") if batches > 1 else nullcontext():
            whole = self.maker(model, design.model_copy(update={"cells": cells}))
        self.files["batch"] = to_json(whole.batch(words.seed))
