"""From a filled form to an operation's request, and to the command that repeats it.

The library's openers take text for a path, so nothing that was typed may reach them.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from wugd import formats
from wugd.errors import InvalidInput, at
from wugd.experiments.file import DesignFile
from wugd.experiments.words import WugDesign, design_from_options
from wugd.formats import Source
from wugd.grammar import Grammar
from wugd.library import values
from wugd.library.calls import with_columns
from wugd.library.opening import as_other_file
from wugd.messages.toml_advice import advising
from wugd.models.model import Model, is_model_file
from wugd.operations import Operation
from wugd.operations.parameters import MAIN_FILES
from wugd.server.web.forms import DESIGN_PARTS, Field, fields_of


@dataclass
class Submission:
    operation: Operation[Any, Any]
    texts: Mapping[str, str]
    """By field, without the blank ones."""
    files: Mapping[str, list[Source]]

    def request(self) -> dict[str, Any]:
        fields = fields_of(self.operation)
        typed = {name: self._typed(fields[name]) for name in self.texts if name in fields}
        reading = {
            name: typed.pop(name)
            for name, field in fields.items()
            if field.group == "reading" and name in typed and name != "columns"
        }
        if frequencies := self.files.get("distribution"):
            reading["distribution"] = frequencies[0]
        for name, sources in self.files.items():
            if sources and fields[name].group != "reading":
                own = [replace(it, **reading) if name in MAIN_FILES else it for it in sources]
                typed |= self._opened(fields[name], own, typed.get(name))
        if self.operation.name == "wugs":
            typed["design"] = _wug_design(typed)
        return with_columns(typed)

    def command(self) -> str:
        fields = fields_of(self.operation)
        names = self.operation.arguments
        # Two kinds of command take either of two fields as their argument.
        if self.operation.name == "fit_responses":
            names = ["experiment", "files"]
        elif names[:1] == ["data"] and "grammar" in fields and not self.files.get("data"):
            names = ["grammar", *names[1:]]
        arguments = [word for name in names for word in self._words(fields[name])]
        options = [word for it in fields.values() if it.name not in names for word in self._as(it)]
        is_ambiguous = any(word.startswith("-") for word in arguments)
        rest = [*options, "--", *arguments] if is_ambiguous else [*arguments, *options]
        return shlex.join(["wugd", *self.operation.words, *rest])

    def _pieces(self, field: Field) -> list[str]:
        """Each is what one use of its option would take."""
        text = self.texts.get(field.name, "")
        if field.parameter.kind == "values":
            pieces = text.split(";")
        else:
            pieces = text.splitlines() if field.control == "lines" else [text]
        return [piece.strip() for piece in pieces if piece.strip()]

    def _words(self, field: Field) -> list[str]:
        return self._pieces(field) + [it.name for it in self.files.get(field.name, [])]

    def _as(self, field: Field) -> Iterator[str]:
        """As options."""
        for word in self._words(field):
            if field.parameter.kind == "flag":
                yield values.flags(field.parameter)[0].split("/")[-(word == "no")]
            else:
                yield from (field.flag, word)

    def _typed(self, field: Field) -> Any:
        pieces = self._pieces(field)
        if field.control is None:
            raise InvalidInput(f"{field.name}: choose a file")
        if not pieces:
            raise InvalidInput(f"{field.name}: give a value, or leave it blank")
        if field.parameter.kind == "values" and re.fullmatch(r"-?\d+,\d+", pieces[0]):
            raise InvalidInput(
                f"{field.name}: write {pieces[0].replace(',', '.')}, with a point; or, for two "
                "values, put a space after the comma"
            )
        if field.name == "design":
            return {"bundled": pieces[0]}
        if field.name == "classes":
            rows = "\n".join("\t".join(piece.rsplit("=", 1)) for piece in pieces)
            return formats.read_classes(Source(rows, field.name))
        given = pieces if values.is_repeated(field.parameter) else pieces[0]
        return values.parsed(field.parameter, given, may_be_path=False)

    def _opened(self, field: Field, sources: list[Source], typed: Any) -> dict[str, Any]:
        """A field's files, beside anything that was typed in it."""
        name, kind, first = field.name, field.parameter.kind, sources[0]
        own = self.operation.request.model_fields
        is_many = field.parameter.shape == "list"
        if typed is not None and not is_many:
            raise InvalidInput(f"{name}: it has both a file and a choice; remove one of them")
        if name == "weights":
            return {"weights_file": first}
        if name == "model" and "ucla_grammar" in own and as_other_file(first):
            return {"ucla_grammar": first}
        if name == "classes":
            return {name: formats.read_classes(first)}
        if name == "design":
            return {name: _design(first, self.files)}
        found: list[Any] = sources
        if kind in ("grammar", "model"):
            found = [_grammar(it) if kind == "grammar" else read_model(it) for it in sources]
        elif name == "languages":
            found = [{"data": it} for it in sources]
        elif name == "items":
            found = formats.read_inputs(first)
        elif name in ("a_priori", "specificity"):
            found = [pair for it in sources for pair in formats.read_rankings(it)]
        return {name: [*(typed or []), *found] if is_many else found[0]}


def utf8(source: Source) -> str:
    """TOML and JSON are UTF-8. To guess another encoding would change letters in silence."""
    try:
        return replace(source, encoding="utf-8").text()
    except InvalidInput:
        raise InvalidInput(
            f"{source.name}: it is not UTF-8, but perhaps Windows-1250 or Windows-1252. "
            "Save it as UTF-8, and choose it again"
        ) from None


def read_model(source: Source) -> Model:
    with advising(text := utf8(source)):
        return Model.parse(text, source.name)


def _grammar(source: Source) -> Grammar | Model:
    with advising(text := utf8(source)):
        return read_model(source) if is_model_file(text) else Grammar(text, source.name).checked()


def _wug_design(typed: dict[str, Any]) -> WugDesign:
    """Takes its parts out of the typed fields."""
    parts = {name: typed.pop(name) for name in (*DESIGN_PARTS, "count") if name in typed}
    design = WugDesign.checked(typed["design"]) if "design" in typed else None
    return design_from_options(design, **parts)


def _design(source: Source, files: Mapping[str, list[Source]]) -> dict[str, Any]:
    """The files that it names are chosen in the form."""
    text = utf8(source)
    with at(source.name):
        written = DesignFile.from_toml(text)
        for key, name in written.files.items():
            if not files.get(key):
                raise InvalidInput(f"{key}: it names the file '{name:.80}'; choose that file too")
        return written.model_dump(exclude={"files"}, exclude_unset=True)
