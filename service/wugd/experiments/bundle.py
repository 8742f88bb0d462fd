"""All that an experiment needs, copied when it is created, so that nothing can change under it."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from wugd import examples
from wugd.errors import InvalidInput, at
from wugd.experiments.audio import media_type
from wugd.experiments.file import ExperimentFile
from wugd.formats import Source
from wugd.models import Model, Reference

BUNDLED = {path.stem: path for path in Path(examples.__file__).parent.glob("experiments/*.toml")}


@dataclass
class Bundle:
    files: dict[str, bytes]
    """By role: "experiment", "model", "words" and so on, and "audio/NAME" for each recording."""
    audio: dict[str, str] = field(default_factory=dict)
    """The id of each recording."""

    def text(self, role: str) -> str:
        return self.files[role].decode()

    def model(self, role: str) -> Model | None:
        return Model.parse(self.text(role), role) if role in self.files else None

    @classmethod
    def gather(
        cls,
        text: str,
        attached: Mapping[str, Source],
        find: Callable[[str], Model],
        model: Model | None,
        lexicon: Source | None,
    ) -> tuple[Self, str]:
        """With its model's name and version. `model` and `lexicon` replace those of the file."""
        file, bundle = ExperimentFile.parse(text), cls({"experiment": text.encode()})
        if missing := [name for name in file.attachments if name not in attached]:
            raise InvalidInput(f"it names the file '{missing[0]}', which was not sent with it")

        def pinned(role: str, named: str | Model) -> Model:
            if isinstance(named, str):
                own = attached.get(named)
                named = Model.parse(own.text(), named) if own else find(named)
            bundle.files[role] = named.export().encode()
            return named

        model = pinned("model", model or file.model)
        for name in file.recordings:
            bundle._add_recording(name, attached[name].content)
        if lexicon:
            raise InvalidInput("a lexicon keeps real words out of [words], which it does not have")
        return bundle, str(Reference(model.name, model.version))

    def _add_recording(self, name: str, content: bytes | str) -> None:
        content = content if isinstance(content, bytes) else content.encode()
        with at(name):
            media_type(content)
        self.files[f"audio/{name}"] = content
        # A file's name could give its condition away.
        self.audio[f"audio/{name}"] = hashlib.sha256(content).hexdigest()
